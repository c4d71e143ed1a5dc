/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_SYMPTOMS_H
#define _RDMASTAT_MODEL_SYMPTOMS_H

#include "model/sample.h"

/* What a counter's rise points to, whatever its driver calls it. */
enum symptom {
	SYMPTOM_NONE,
	/* An error that is none of the following. */
	SYMPTOM_OTHER,
	SYMPTOM_DAMAGE,
	SYMPTOM_FLAP,
	SYMPTOM_PAUSED,
	SYMPTOM_PAUSING,
	SYMPTOM_PAUSED_FRAMES,
	SYMPTOM_PAUSING_FRAMES,
	SYMPTOM_MARKED,
	SYMPTOM_WAITING,
	SYMPTOM_DISCARD,
	SYMPTOM_LOSS,
	SYMPTOM_TIMEOUT,
	SYMPTOM_NO_RECEIVE,
	SYMPTOM_NOT_READY,
	/* Each of these has ended a QP. */
	SYMPTOM_GAVE_UP,
	SYMPTOM_NEVER_READY,
	SYMPTOM_WRONG_KEY,
	NUM_SYMPTOMS
};

enum symptom symptom_named(const char *name);
enum symptom symptom_of(const struct counter *counter);
enum symptom symptom_of_failure(const struct connection *connection);

static inline bool failure_got_no_answer(const struct connection *connection)
{
	return symptom_of_failure(connection) == SYMPTOM_GAVE_UP;
}

#endif
