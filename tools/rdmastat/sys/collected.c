// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the reports of many nodes. pdsh and clush put a node's name before each line, and
 * mix the lines of different nodes. dshbak and "clush -b" put it between two rules instead.
 */
#include <err.h>
#include <json.h>

#include "model/failures.h"
#include "sys/collected.h"
#include "util/text.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define REPORT_START	"{\"" REPORT_FORMAT_KEY "\""
#define NOT_OURS	"this is not from \"rdmastat -j failures\""
#define BLANKS		" \t\r\n"
#define MAX_COMPLAINTS	20
#define MAX_QUOTE	60

/* A node may have been asked twice. */
struct known_failure {
	UT_hash_handle hh;
};

/* The lines of one node. */
struct stream {
	const char *prefix;
	struct json_tokener *tokener;
	/* The last line so far of the report that is being read, or 0. */
	unsigned int open_at;
	/* It has been complained of, and is passed over until another report starts. */
	bool spoilt;
	UT_hash_handle hh;
};

struct reader {
	struct collected *collected;
	const char *path;
	unsigned int line, complaints;
	struct stream *streams;
	bool in_header, has_text;
};

static void complain(struct reader *reader, unsigned int line, const char *what, const char *quote)
{
	reader->collected->bad = true;
	if (reader->complaints++ >= MAX_COMPLAINTS)
		return;

	fprintf(stderr, "rdmastat: %s:%u: %s", reader->path, line, what);
	if (*quote) {
		fputs(": ", stderr);
		text_put_harmless(arena_printf(reader->collected->endpoints.arena, "%.*s",
					       MAX_QUOTE, quote), stderr);
	}
	fputc('\n', stderr);
}

static const char *text_of(struct json_object *object, const char *key)
{
	struct json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static int64_t number_of(struct json_object *object, const char *key)
{
	return json_object_get_int64(json_object_object_get(object, key));
}

static struct json_object *array_of(struct json_object *object, const char *key)
{
	struct json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, json_type_array) ? value : NULL;
}

static bool is_known(struct collected *collected, const char *node, struct json_object *failure)
{
	struct obstack *arena = collected->endpoints.arena;
	struct known_failure *known;
	const char *key;

	key = arena_printf(arena, "%jd %jd %.3f %s", number_of(failure, "ifindex"),
			   number_of(failure, "serial"),
			   json_object_get_double(json_object_object_get(failure, "time")), node);
	HASH_FIND_STR(collected->known, key, known);
	if (known)
		return true;

	known = arena_new(arena, struct known_failure);
	HASH_ADD_KEYPTR(hh, collected->known, key, strlen(key), known);
	return false;
}

static void take_failure(struct collected *collected, const char *node, struct json_object *failure)
{
	const char *local = text_of(failure, "local"), *peer = text_of(failure, "peer");
	struct endpoints *endpoints = &collected->endpoints;
	const char *job = text_of(failure, "owner") ?: "";

	collected->failures++;
	if (!peer) {
		endpoints->peerless++;
		return;
	}

	if (local)
		endpoints_add(endpoints, local, job, peer)->node = node;
	if (!local || strcmp(local, peer))
		endpoints_add(endpoints, peer, job, local ?: node);
}

/* Returns what is wrong with @report, if anything. */
static const char *take_report(struct collected *collected, struct json_object *report)
{
	struct json_object *failures = array_of(report, "failures");
	struct json_object *caveats = array_of(report, "incomplete");
	const char *node = text_of(report, "node");

	if (number_of(report, REPORT_FORMAT_KEY) > REPORT_FORMAT)
		return "this report is of a newer rdmastat";
	if (number_of(report, REPORT_FORMAT_KEY) != REPORT_FORMAT || !failures || !node)
		return NOT_OURS;
	for (size_t i = 0; i < json_object_array_length(failures); i++)
		if (!text_of(json_object_array_get_idx(failures, i), "cause"))
			return NOT_OURS;

	node = text_copy_valid(collected->endpoints.arena, node);
	collected->reports++;
	collected->incomplete += caveats && json_object_array_length(caveats);
	for (size_t i = 0; i < json_object_array_length(failures); i++)
		if (!is_known(collected, node, json_object_array_get_idx(failures, i)))
			take_failure(collected, node, json_object_array_get_idx(failures, i));
	return NULL;
}

static void abandon(struct stream *stream)
{
	json_tokener_reset(stream->tokener);
	stream->open_at = 0;
}

static void close_stream(struct reader *reader, struct stream *stream)
{
	if (stream->open_at)
		complain(reader, stream->open_at, "the report is cut short", stream->prefix);
	abandon(stream);
}

/* Returns the rest of @text, after the end of a report. */
static const char *feed(struct reader *reader, struct stream *stream, const char *text)
{
	struct json_object *report = json_tokener_parse_ex(stream->tokener, text, strlen(text));
	enum json_tokener_error error = json_tokener_get_error(stream->tokener);
	const char *fault, *rest = text + json_tokener_get_parse_end(stream->tokener);

	if (error == json_tokener_continue) {
		stream->open_at = reader->line;
		return "";
	}

	if (error == json_tokener_success)
		fault = take_report(reader->collected, report);
	else
		fault = "the report is cut short or damaged";
	if (fault)
		complain(reader, reader->line, fault, stream->prefix);
	stream->spoilt = error != json_tokener_success;
	json_object_put(report);
	abandon(stream);
	return stream->spoilt ? "" : rest;
}

/* Moves *@text past the node's name, if it starts with one. */
static struct stream *stream_of(struct reader *reader, const char **text)
{
	struct obstack *arena = reader->collected->endpoints.arena;
	size_t length = strcspn(*text, BLANKS "{\"");
	struct stream *stream;

	length = length && (*text)[length - 1] == ':' ? length - 1 : 0;
	HASH_FIND(hh, reader->streams, *text, length, stream);
	if (!stream) {
		stream = arena_new(arena, struct stream);
		stream->prefix = arena_printf(arena, "%.*s", (int)length, *text);
		stream->tokener = need(json_tokener_new());
		HASH_ADD_KEYPTR(hh, reader->streams, stream->prefix, length, stream);
	}
	*text += length + !!length;
	return stream;
}

static void take_line(struct reader *reader, const char *line)
{
	const char *text = line + strspn(line, BLANKS);
	struct stream *stream = stream_of(reader, &text);

	if (*text == '-' && !text[strspn(text, "-" BLANKS)]) {
		reader->in_header = !reader->in_header;
		return;
	}
	while (!reader->in_header && *(text += strspn(text, BLANKS))) {
		reader->has_text = true;
		if (!strncmp(text, REPORT_START, strlen(REPORT_START))) {
			close_stream(reader, stream);
			stream->spoilt = false;
		}
		if (stream->spoilt)
			return;
		if (!stream->open_at && *text != '{') {
			complain(reader, reader->line, NOT_OURS, line);
			stream->spoilt = true;
			return;
		}
		text = feed(reader, stream, text);
	}
}

/* Takes every whole report, and says what is wrong with the rest. */
void collected_read(struct collected *collected, const char *path, FILE *file)
{
	struct reader reader = { .collected = collected, .path = path };
	char *line = NULL;
	ssize_t length;
	size_t size;

	while ((length = getline(&line, &size, file)) >= 0) {
		reader.line++;
		if (memchr(line, '\0', length)) {
			complain(&reader, reader.line,
				 "the file is not text in UTF-8 (is it UTF-16?)", "");
			break;
		}
		while (length && strchr("\r\n", line[length - 1]))
			line[--length] = '\0';
		take_line(&reader, line + (strncmp(line, BYTE_ORDER_MARK, 3) ? 0 : 3));
	}
	free(line);

	for (struct stream *stream = reader.streams; stream; stream = stream->hh.next) {
		close_stream(&reader, stream);
		json_tokener_free(stream->tokener);
	}
	HASH_CLEAR(hh, reader.streams);

	if (ferror(file)) {
		warn("cannot read %s", path);
		collected->bad = true;
	} else if (!reader.has_text && !reader.complaints) {
		complain(&reader, reader.line ?: 1, "the file has no report in it", "");
	} else if (reader.complaints > MAX_COMPLAINTS) {
		warnx("%s: and %u more", path, reader.complaints - MAX_COMPLAINTS);
	}
}

void collected_free(struct collected *collected)
{
	HASH_CLEAR(hh, collected->known);
	endpoints_free(&collected->endpoints);
}
