/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_CONFIG_H
#define _RDMASTAT_MODEL_CONFIG_H

#include "model/selector.h"

/* Beside RDMA_COUNTER_MASK_*, in an auto mode. */
#define AUTO_OPTIONAL_COUNTERS	0x10000

enum setting {
	SETTING_AUTO,
	SETTING_LIFESPAN,
	SETTING_OPTIONAL,
	SETTING_OWNER_BYTES,
	NUM_SETTINGS
};

extern const char * const setting_names[NUM_SETTINGS];

struct word {
	const char *text;
	struct word *next;
};

/* One line. Counters are @names, and any other value is a @number. */
struct rule {
	unsigned int line;
	struct selector selector;
	enum setting setting;
	unsigned int number;
	struct word *names;
	/* Of the ports that it decides, some have its setting, and some lack it. */
	bool offered, skipped;
	struct rule *next;
};

struct config {
	struct obstack arena;
	const char *path;
	struct rule *rules;
	/* A line has been complained of. */
	bool bad;
};

struct port_id {
	uint32_t ifindex;
	const char *ifname;
	uint32_t port;
};

struct optional_counter {
	const char *name;
	uint32_t index;
	struct optional_counter *next;
};

/* What a port has, or is to have, of one setting. */
struct setting_value {
	unsigned int number;
	struct optional_counter *counters;
};

/* What one rule does to one port. */
struct change {
	const struct rule *rule;
	struct port_id id;
	struct setting_value from, to;
	bool skipped, made;
	struct change *next;
};

const char *config_parse_line(struct config *config, unsigned int line, const char *text);
struct rule *config_rule_for(const struct config *config, struct port_id id, enum setting setting);

void optional_add(struct obstack *arena, struct optional_counter **list, const char *name,
		  uint32_t index);
const struct optional_counter *optional_find(const struct optional_counter *list,
					     const char *name);
bool setting_equal(const struct setting_value *a, const struct setting_value *b);
const char *setting_spell(struct obstack *arena, enum setting setting,
			  const struct setting_value *value);

#endif
