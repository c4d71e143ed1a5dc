/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_CONFIG_H
#define _RDMASTAT_CONFIG_H

#include "rdmastat.h"
#include "selector.h"

enum setting { SETTING_AUTO, SETTING_LIFESPAN, SETTING_OPTIONAL, NUM_SETTINGS };

extern const char * const setting_names[NUM_SETTINGS];

/* One line. An auto mode or a lifespan is a @number, and counters are @names. */
struct rule {
	unsigned int line;
	struct selector selector;
	enum setting setting;
	unsigned int number;
	struct json_object *names;
};

struct config {
	struct rule *rules;
	size_t num_rules;
	bool bad;
};

void config_read(struct config *config, FILE *file);
__printf(3, 4) void config_complain(struct config *config, unsigned int line,
				    const char *format, ...);
const char *config_spell_auto(unsigned int mode);

#endif
