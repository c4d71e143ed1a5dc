/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_RDMASTAT_H
#define _RDMASTAT_RDMASTAT_H

#include <json.h>
#include <libmnl/libmnl.h>
#include <stdbool.h>
#include <stdint.h>
#include <uapi/rdmastat.h>

enum {
	EXIT_USAGE = 2,
	EXIT_NOT_LOADED = 3,
};

/*
 * A command gathers an array of JSON objects. With -j that is the output, and
 * otherwise the command prints each object as text.
 */
struct command {
	const char *name;
	const char *summary;
	struct json_object *(*gather)(void);
	void (*print)(struct json_object *record);
	const char *if_empty;
};

extern const struct command netns_command, mr_command, flow_command;

/* genl.c */
struct json_object *genl_dump(uint8_t cmd);

/* attributes.c */
void parse_record(const struct nlmsghdr *nlh, struct json_object *record);

/* namespaces.c */
void describe_namespace(struct json_object *record, uint32_t inode, bool with_process);
void describe_process(struct json_object *record, int pid);

/* record.c */
void add(struct json_object *object, const char *key, struct json_object *value);
void add_number(struct json_object *object, const char *key, uint64_t number);
void add_text(struct json_object *object, const char *key, const char *text);
struct json_object *get(struct json_object *object, const char *key);
void print_text(struct json_object *value);
void print_field(struct json_object *record, const char *key);
void print_fields(struct json_object *record, const char * const *keys);
void print_owner(struct json_object *record);
void print_counters(struct json_object *counters);

#endif
