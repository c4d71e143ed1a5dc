// SPDX-License-Identifier: GPL-2.0
/* What the self-test has found. */
#include <stdarg.h>

#include "model/trial.h"

const char * const result_names[] = {
	[RESULT_PASS] = "pass",
	[RESULT_FAIL] = "fail",
	[RESULT_SKIPPED] = "skipped",
};

void trial_note(struct trial *trial, const char *name, enum result result, const char *format, ...)
{
	struct check *check = arena_new(trial->arena, struct check);
	va_list arguments;

	va_start(arguments, format);
	obstack_vprintf(trial->arena, format, arguments);
	va_end(arguments);
	check->detail = arena_finish_text(trial->arena);
	check->name = name;
	check->result = result;
	LL_APPEND(trial->checks, check);
}

bool trial_has_failed(const struct trial *trial)
{
	for_each(const struct check, check, trial->checks)
		if (check->result == RESULT_FAIL)
			return true;
	return false;
}

static const struct value *namesake(const struct sample *sample, const struct record *port,
				    const struct value *value)
{
	const struct record *other = sample_find(sample, RECORD_PORT, &port->key);

	return other ? record_value(other, value->counter->name, value - port->values) : NULL;
}

/* A counter may move meanwhile, and one of 32 bits may wrap. */
static bool lies_between(uint64_t first, uint64_t middle, uint64_t last)
{
	if (first <= last)
		return first <= middle && middle <= last;
	return (uint32_t)(middle - first) <= (uint32_t)(last - first) &&
	       (uint32_t)(last - first) < UINT32_MAX / 2;
}

/* The three have raw values: the driver's, and the provider's on either side of those. */
void trial_compare(struct trial *trial, const struct sample *before, const struct sample *driver,
		   const struct sample *after)
{
	unsigned int compared = 0, moved = 0;

	for_each(const struct record, port, before->records[RECORD_PORT]) {
		for_each_value(first, port) {
			const struct value *middle = namesake(driver, port, first);
			const struct value *last = namesake(after, port, first);

			if (counter_is(first->counter, KIND_GAUGE))
				continue;
			if (!middle || !last) {
				trial_note(trial, "driver", RESULT_FAIL, "%s could not be read",
					   first->counter->name);
				return;
			}
			if (!lies_between(first->total, middle->total, last->total)) {
				trial_note(trial, "driver", RESULT_FAIL,
					   "%s is %ju to the driver, and %ju and then %ju to us",
					   first->counter->name, middle->total, first->total,
					   last->total);
				return;
			}
			compared++;
			moved += !!middle->total;
		}
	}
	if (compared)
		trial_note(trial, "driver", RESULT_PASS,
			   "%u counters agree with the driver's, with %u above zero", compared,
			   moved);
	else
		trial_note(trial, "driver", RESULT_SKIPPED,
			   "no counter is read by both the provider and the driver");
}
