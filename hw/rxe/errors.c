// SPDX-License-Identifier: GPL-2.0
/* Errors of QPs. Only a completion tells why a requester has given up. */
#include "rxe.h"

/* The first argument is a struct rxe_cq or rxe_qp, which starts with its ib_cq or ib_qp. */
static const char * const completing[] = { "rxe_cq_post", NULL };
static const char * const failing[] = { "rxe_qp_error", NULL };

static struct ftrace_ops completions, failures;

static void report(const struct ib_qp *qp, u8 cause)
{
	struct rxe_stat_set *set;
	u32 *sequence;

	rcu_read_lock();
	set = rdmastat_qp_state(qp, &sequence);
	if (set && cause == IB_WC_RETRY_EXC_ERR)
		this_cpu_inc(set->counts->value[RXE_STAT_RETRIES_EXCEEDED]);
	if (set && cause == IB_WC_RNR_RETRY_EXC_ERR)
		this_cpu_inc(set->counts->value[RXE_STAT_RNR_RETRIES_EXCEEDED]);
	rdmastat_qp_error(qp, cause,
			  set ? rxe_stat_acked(READ_ONCE(*sequence)) : RDMASTAT_ACKED_UNKNOWN);
	rcu_read_unlock();
}

/* A user's completion has another layout than the kernel's, but for its status. */
static_assert(offsetof(struct ib_wc, status) == offsetof(struct ib_uverbs_wc, status));

static void on_completion(unsigned long ip, unsigned long parent_ip,
			  struct ftrace_ops *tracer, struct ftrace_regs *fregs)
{
	const struct ib_cq *cq = (void *)compat_ftrace_argument(fregs, 0);
	const struct ib_wc *wc = (void *)compat_ftrace_argument(fregs, 1);
	const struct ib_uverbs_wc *user_wc = (const void *)wc;

	if (likely(wc->status == IB_WC_SUCCESS || wc->status == IB_WC_WR_FLUSH_ERR))
		return;

	report(cq->uobject ? rdmastat_qp_by_number(cq->device, user_wc->qp_num) : wc->qp,
	       wc->status);
}

static void on_failure(unsigned long ip, unsigned long parent_ip,
		       struct ftrace_ops *tracer, struct ftrace_regs *fregs)
{
	report((void *)compat_ftrace_argument(fregs, 0), RDMASTAT_CAUSE_UNKNOWN);
}

static int arm(void)
{
	int err = rxe_stat_trace(&completions, on_completion, completing);

	if (err)
		return err;

	err = rxe_stat_trace(&failures, on_failure, failing);
	if (err)
		rxe_stat_untrace(&completions);
	return err;
}

static void disarm(void)
{
	rxe_stat_untrace(&failures);
	rxe_stat_untrace(&completions);
}

struct rxe_stat_probes rxe_stat_error_probes = RXE_STAT_PROBES(rxe_stat_error_probes, arm, disarm);
