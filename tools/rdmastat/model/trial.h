/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_TRIAL_H
#define _RDMASTAT_MODEL_TRIAL_H

#include "model/sample.h"

enum result { RESULT_PASS, RESULT_FAIL, RESULT_SKIPPED };

/* @detail may go into a bug report, so it names no address and no job. */
struct check {
	const char *name, *detail;
	enum result result;
	struct check *next;
};

/* The self-test of one device. What is not known is NULL. */
struct trial {
	struct obstack *arena;
	const char *ifname, *provider, *firmware, *board, *link_layer;
	struct check *checks;
	struct trial *next;
};

extern const char * const result_names[];

__printf(4, 5) void trial_note(struct trial *trial, const char *name, enum result result,
			       const char *format, ...);
bool trial_has_failed(const struct trial *trial);
void trial_compare(struct trial *trial, const struct sample *before, const struct sample *driver,
		   const struct sample *after);

static inline enum result pass_if(bool condition)
{
	return condition ? RESULT_PASS : RESULT_FAIL;
}

#endif
