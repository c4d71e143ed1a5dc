// SPDX-License-Identifier: GPL-2.0
/* Cutting harmless names to fit a column. A tilde stands for what is left out. */
#include "util/shorten.h"
#include "util/text.h"

/* Its start tells the kind, and its end mostly which one. */
const char *shorten(struct obstack *arena, const char *name, int width)
{
	int head = (width - 1) / 2;

	if (text_width(name) <= width)
		return name;
	return arena_printf(arena, "%.*s~%s", text_head(name, head), name,
			    text_tail(name, width - 1 - head));
}

/* Where @name begins to differ from @other, or a little before, at the start of a word. */
static const char *from_difference(const char *name, const char *other, int slack)
{
	size_t same = 0, start;

	while (name[same] && name[same] == other[same])
		same++;
	while (same && (name[same] & 0xc0) == 0x80)
		same--;
	for (start = same; start && same - start < (size_t)slack; start--)
		if (strchr("/-_. ", name[start - 1]))
			return name + start;
	return name + same;
}

struct cut {
	const char *text, *name;
	/* Another name that is cut to the same text. */
	const char *twin;
	UT_hash_handle hh;
};

static struct cut *find_twins(struct obstack *arena, const char **names, const char **texts,
			      size_t count)
{
	struct cut *cut, *cuts = NULL;

	for (size_t i = 0; i < count; i++) {
		HASH_FIND_STR(cuts, texts[i], cut);
		if (!cut) {
			cut = arena_new(arena, struct cut);
			cut->text = texts[i];
			cut->name = names[i];
			HASH_ADD_KEYPTR(hh, cuts, cut->text, strlen(cut->text), cut);
		} else if (strcmp(cut->name, names[i])) {
			cut->twin = names[i];
		}
	}
	return cuts;
}

static const char *show_difference(struct obstack *arena, const char *name, struct cut *cut,
				   int width)
{
	const char *other = strcmp(name, cut->name) ? cut->name : cut->twin;
	const char *rest = from_difference(name, other, width / 3);

	return arena_printf(arena, "%s%.*s", rest == name ? "" : "~", text_head(rest, width - 1),
			    rest);
}

static const char *number(struct obstack *arena, const char *text, int width, unsigned int serial)
{
	const char *mark = arena_printf(arena, "~%u", serial);

	return arena_printf(arena, "%.*s%s", text_head(text, width - strlen(mark)), text, mark);
}

/* Replace each of @names, so that those that differed still do. */
void shorten_all(struct obstack *arena, const char **names, size_t count, int width)
{
	const char **texts = arena_zalloc(arena, count * sizeof(*texts));
	unsigned int serial = 0;

	for (size_t i = 0; i < count; i++)
		texts[i] = shorten(arena, names[i], width);

	for (int pass = 0; pass < 2; pass++) {
		struct cut *cut, *cuts = find_twins(arena, names, texts, count);

		for (size_t i = 0; i < count; i++) {
			HASH_FIND_STR(cuts, texts[i], cut);
			if (!cut->twin || texts[i] == names[i])
				continue;
			texts[i] = pass ? number(arena, cut->text, width, ++serial) :
					  show_difference(arena, names[i], cut, width);
		}
		HASH_CLEAR(hh, cuts);
	}
	memcpy(names, texts, count * sizeof(*texts));
}
