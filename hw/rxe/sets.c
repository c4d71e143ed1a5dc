// SPDX-License-Identifier: GPL-2.0
/*
 * Sets, counted by probes on rxe's packet path. Netfilter would miss the packets
 * between two QPs of one device. Kprobes would miss those that an interrupt brings
 * in while a probe on a send is running.
 */
#include <linux/percpu.h>
#include <linux/slab.h>

#include "rxe.h"

#define COUNTER(name, unit)	{ #name, 0, 0, 64, unit }

/* Where the port has a counter of the same meaning, the name is the port's. */
static const struct rdmastat_counter set_counters[RXE_STAT_NUM_COUNTERS] = {
	[RXE_STAT_PKTS + RXE_STAT_SENT] = COUNTER(sent_pkts, RDMASTAT_PACKETS),
	[RXE_STAT_PKTS + RXE_STAT_RCVD] = COUNTER(rcvd_pkts, RDMASTAT_PACKETS),
	[RXE_STAT_BYTES + RXE_STAT_SENT] = COUNTER(sent_bytes, RDMASTAT_BYTES),
	[RXE_STAT_BYTES + RXE_STAT_RCVD] = COUNTER(rcvd_bytes, RDMASTAT_BYTES),
	[RXE_STAT_SENDS + RXE_STAT_SENT] = COUNTER(sent_sends, RDMASTAT_EVENTS),
	[RXE_STAT_SENDS + RXE_STAT_RCVD] = COUNTER(rcvd_sends, RDMASTAT_EVENTS),
	[RXE_STAT_WRITES + RXE_STAT_SENT] = COUNTER(sent_writes, RDMASTAT_EVENTS),
	[RXE_STAT_WRITES + RXE_STAT_RCVD] = COUNTER(rcvd_writes, RDMASTAT_EVENTS),
	[RXE_STAT_READS + RXE_STAT_SENT] = COUNTER(sent_reads, RDMASTAT_EVENTS),
	[RXE_STAT_READS + RXE_STAT_RCVD] = COUNTER(rcvd_reads, RDMASTAT_EVENTS),
	[RXE_STAT_ATOMICS + RXE_STAT_SENT] = COUNTER(sent_atomics, RDMASTAT_EVENTS),
	[RXE_STAT_ATOMICS + RXE_STAT_RCVD] = COUNTER(rcvd_atomics, RDMASTAT_EVENTS),
	[RXE_STAT_NAKS + RXE_STAT_SENT] = COUNTER(sent_naks, RDMASTAT_PACKETS),
	[RXE_STAT_NAKS + RXE_STAT_RCVD] = COUNTER(rcvd_naks, RDMASTAT_PACKETS),
	[RXE_STAT_RNR_NAKS + RXE_STAT_SENT] = COUNTER(send_rnr_err, RDMASTAT_PACKETS),
	[RXE_STAT_RNR_NAKS + RXE_STAT_RCVD] = COUNTER(rcvd_rnr_err, RDMASTAT_PACKETS),
	[RXE_STAT_RETRIES] = COUNTER(completer_retry_err, RDMASTAT_EVENTS),
	[RXE_STAT_RETRIES_EXCEEDED] = COUNTER(retry_exceeded_err, RDMASTAT_EVENTS),
	[RXE_STAT_RNR_RETRIES_EXCEEDED] = COUNTER(retry_rnr_exceeded_err, RDMASTAT_EVENTS),
};

static const struct rdmastat_family set_family = {
	.name = "packets",
	.counters = set_counters,
	.num_counters = ARRAY_SIZE(set_counters),
};

/* The first argument is a struct rxe_qp, which starts with its ib_qp. */
static const char * const sending[] = { "rxe_xmit_packet", NULL };
static const char * const receiving[] = { "rxe_resp_queue_pkt", "rxe_comp_queue_pkt", NULL };

static struct ftrace_ops tracers[2];

static void on_packet(unsigned long ip, unsigned long parent_ip,
		      struct ftrace_ops *tracer, struct ftrace_regs *fregs)
{
	const struct ib_qp *qp = (void *)compat_ftrace_argument(fregs, 0);
	enum rxe_stat_direction direction = tracer - tracers;
	unsigned int skb = direction == RXE_STAT_SENT ? 2 : 1;
	struct rxe_stat_set *set;
	u32 *sequence;
	u8 cause;

	rcu_read_lock();
	set = rdmastat_qp_state(qp, &sequence);
	if (set) {
		cause = rxe_stat_count_packet(set, sequence,
					      (void *)compat_ftrace_argument(fregs, skb),
					      direction);
		if (cause)
			rdmastat_qp_error(qp, cause, rxe_stat_acked(READ_ONCE(*sequence)));
	}
	rcu_read_unlock();
}

static int arm(void)
{
	int err = rxe_stat_trace(&tracers[RXE_STAT_SENT], on_packet, sending);

	if (err)
		return err;

	err = rxe_stat_trace(&tracers[RXE_STAT_RCVD], on_packet, receiving);
	if (err)
		rxe_stat_untrace(&tracers[RXE_STAT_SENT]);
	return err;
}

static void disarm(void)
{
	rxe_stat_untrace(&tracers[RXE_STAT_RCVD]);
	rxe_stat_untrace(&tracers[RXE_STAT_SENT]);
}

struct rxe_stat_probes rxe_stat_packet_probes =
	RXE_STAT_PROBES(rxe_stat_packet_probes, arm, disarm);

static int get_probes(void)
{
	int err = rxe_stat_probes_get(&rxe_stat_error_probes);

	if (err)
		return err;

	err = rxe_stat_probes_get(&rxe_stat_packet_probes);
	if (err)
		rxe_stat_probes_put(&rxe_stat_error_probes);
	return err;
}

static void *set_create(void *priv)
{
	struct rxe_stat_set *set = kzalloc(sizeof(*set), GFP_KERNEL);
	int err;

	if (!set)
		return ERR_PTR(-ENOMEM);

	set->counts = alloc_percpu(struct rxe_stat_counts);
	err = set->counts ? get_probes() : -ENOMEM;
	if (err) {
		free_percpu(set->counts);
		kfree(set);
		return ERR_PTR(err);
	}
	return set;
}

static void set_destroy(void *priv, void *state)
{
	struct rxe_stat_set *set = state;

	rxe_stat_probes_put(&rxe_stat_packet_probes);
	rxe_stat_probes_put(&rxe_stat_error_probes);
	free_percpu(set->counts);
	kfree(set);
}

static int set_query(void *priv, u32 id, void *state, u64 *values)
{
	struct rxe_stat_set *set = state;
	int cpu, i;

	for (i = 0; i < RXE_STAT_NUM_COUNTERS; i++) {
		values[i] = 0;
		for_each_possible_cpu(cpu)
			values[i] += READ_ONCE(per_cpu_ptr(set->counts, cpu)->value[i]);
	}
	return RXE_STAT_NUM_COUNTERS;
}

const struct rdmastat_set_ops rxe_stat_set_ops = {
	.family = &set_family,
	.create = set_create,
	.destroy = set_destroy,
	.query = set_query,
};
