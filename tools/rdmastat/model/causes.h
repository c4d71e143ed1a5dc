/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_CAUSES_H
#define _RDMASTAT_MODEL_CAUSES_H

#include <uapi/rdmastat.h>

#include "model/sample.h"

/* As in enum ibv_wc_status. */
enum { LOC_PROT_ERR = 4, LOC_ACCESS_ERR = 8, REM_ACCESS_ERR = 10, RETRY_EXC_ERR = 12, RNR_ERR };

/* Why a QP fails, as verbs say it. */
struct cause {
	/* Its meaning and check are also what "explain" shows. */
	struct counter_info info;
	/* What libibverbs calls it in messages. */
	const char *words;
};

const struct cause *cause_of(uint32_t number);
const char *cause_advice(const struct connection *failure);
const char *acked_name(uint32_t acked);
const char *qp_type_name(uint32_t type);
const char *qp_state_name(uint32_t state);

static inline bool cause_is_status(uint32_t number)
{
	return number != RDMASTAT_CAUSE_UNKNOWN && number < RDMASTAT_CAUSE_QP_FATAL;
}

#endif
