/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_RDMASTAT_H
#define _RDMASTAT_RDMASTAT_H

#include <json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uapi/rdmastat.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BIT(number)		(1U << (number))
#define __printf(text, first)	__attribute((format(printf, text, first)))
#define __noreturn		__attribute((noreturn))

#define for_each(item, array)							\
	for (struct json_object *(item), **at = json_items(array),		\
	     **end = at + json_length(array); at < end && ((item) = *at); at++)

enum {
	EXIT_USAGE = 2,
	EXIT_NOT_LOADED = 3,
	EXIT_UNHEALTHY = 4,
};

#define DEFAULT_CONFIG		"/etc/rdmastat.conf"
#define NOT_LOADED_MESSAGE	"the module is not loaded, try \"modprobe rdmastat\""

struct options {
	bool json;
	bool all;
	bool dry_run;
	const char *output;
	const char *config;
};

extern struct options options;

/*
 * A command gathers an array of JSON objects. With -j that is the output, and
 * otherwise the command prints each object as text. One that does more has run(),
 * which returns the exit status.
 */
struct command {
	const char *name;
	const char *arguments;
	const char *summary;
	/* The short options that it takes, besides -j and -d. */
	const char *options;
	int (*run)(const struct command *command, char **words);
	struct json_object *(*gather)(void);
	void (*print)(struct json_object *record);
	const char *if_empty;
};

extern const struct command show_command, netns_command, mr_command, flow_command, top_command;
extern const struct command status_command, explain_command, metrics_command, apply_command;

/* main.c */
void expect_no_more(char **words);
void present(const struct command *command, struct json_object *records);

/* output.c */
extern void (*before_failing)(void);
__noreturn __printf(2, 3) void fail(int status, const char *format, ...);
void *need(void *allocated);
void print_json(struct json_object *value);
void output_begin(void);
void output_end(void);

/* filter.c */
void filter_add_devices(char *patterns);
void filter_add_counters(char *patterns);
bool filter_has_devices(void);
bool filter_has_counters(void);
bool filter_wants_port(const char *device, unsigned int port);
bool filter_wants_counter(const char *name);
void filter_counters(struct json_object *records);

/* genl.c */
bool genl_try_sample(void);
void genl_begin_sample(void);
struct json_object *genl_dump(uint8_t cmd);
double genl_sample_time(void);

/* health.c */
struct json_object *health_gather(void);
struct json_object *health_dump(uint8_t cmd);
bool health_is_stale(struct json_object *family);

/* namespaces.c */
#define NETNS_NAME_SIZE	32
void describe_namespace(struct json_object *record, uint32_t inode, bool with_process);
void describe_process(struct json_object *record, int pid);
void forget_descriptions(void);
const char *namespace_name(char text[NETNS_NAME_SIZE], struct json_object *record);

/* record.c */
struct json_object *new_object(void);
struct json_object *new_array(void);
struct json_object **json_items(struct json_object *array);
size_t json_length(struct json_object *array);
struct json_object *append(struct json_object *array, struct json_object *value);
struct json_object *add(struct json_object *object, const char *key, struct json_object *value);
void add_number(struct json_object *object, const char *key, uint64_t number);
void add_real(struct json_object *object, const char *key, double number);
void add_text(struct json_object *object, const char *key, const char *text);
__printf(3, 4) void add_printed(struct json_object *object, const char *key,
				const char *format, ...);
void copy_fields(struct json_object *to, struct json_object *from, const char * const *keys);
struct json_object *get(struct json_object *object, const char *key);
uint64_t get_number(struct json_object *object, const char *key);
double get_real(struct json_object *object, const char *key);
const char *get_text(struct json_object *object, const char *key);
struct json_object *get_counters(struct json_object *record);
bool is_counter(struct json_object *record, const char *key);

/* print.c */
void print_text(const char *text);
void print_field(struct json_object *record, const char *key);
void print_fields(struct json_object *record, const char * const *keys);
void print_link(struct json_object *record);
void print_owner(struct json_object *record);
void print_stale(struct json_object *record);
void print_counters(struct json_object *counters);

/* text.c */
#define HUMAN_SIZE	24
char *text_make_valid(const char *text);
char *text_make_harmless(const char *text);
int text_next_line(const char **text, int width);
const char *text_human(char text[HUMAN_SIZE], double number, const char *unit);

/* rates.c */
struct meter {
	struct json_object *previous;
	double sampled;
};

struct schedule {
	double interval;
	long left;
	double due;
};

double now(void);
bool meter_update(struct meter *meter, struct json_object *records);
void meter_reset(struct meter *meter);
struct schedule schedule_parse(char **words);
void schedule_advance(struct schedule *schedule);
void schedule_sleep(const struct schedule *schedule);

/* watch.c */
int show_or_watch(const struct command *command, char **words);

#endif
