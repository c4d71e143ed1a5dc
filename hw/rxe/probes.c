// SPDX-License-Identifier: GPL-2.0
/*
 * Probes on rxe's packet path, armed only while there is a set. Netfilter would
 * miss the packets between two QPs of one device.
 */
#include <linux/kprobes.h>

#include "rxe.h"

/* In all three, the first argument is a struct rxe_qp, which starts with its ib_qp. */
static void count(struct pt_regs *regs, unsigned int skb_argument,
		  enum rxe_stat_direction direction)
{
	void *set = rdmastat_qp_set_state((void *)regs_get_kernel_argument(regs, 0));

	if (set)
		rxe_stat_count_packet(set, (void *)regs_get_kernel_argument(regs, skb_argument),
				      direction);
}

static int on_transmit(struct kprobe *probe, struct pt_regs *regs)
{
	count(regs, 2, RXE_STAT_SENT);
	return 0;
}

static int on_receive(struct kprobe *probe, struct pt_regs *regs)
{
	count(regs, 1, RXE_STAT_RCVD);
	return 0;
}

static const struct kprobe templates[] = {
	{ .symbol_name = "rdma_rxe:rxe_xmit_packet", .pre_handler = on_transmit },
	{ .symbol_name = "rdma_rxe:rxe_resp_queue_pkt", .pre_handler = on_receive },
	{ .symbol_name = "rdma_rxe:rxe_comp_queue_pkt", .pre_handler = on_receive },
};

static struct kprobe probes[ARRAY_SIZE(templates)];
static struct kprobe *probe_list[] = { &probes[0], &probes[1], &probes[2] };
static DEFINE_MUTEX(probes_lock);
static unsigned int users;

int rxe_stat_probes_get(void)
{
	int err = 0;

	mutex_lock(&probes_lock);
	if (!users) {
		memcpy(probes, templates, sizeof(probes));
		err = register_kprobes(probe_list, ARRAY_SIZE(probe_list));
	}
	if (!err)
		users++;
	mutex_unlock(&probes_lock);
	return err;
}

void rxe_stat_probes_put(void)
{
	mutex_lock(&probes_lock);
	if (!--users)
		unregister_kprobes(probe_list, ARRAY_SIZE(probe_list));
	mutex_unlock(&probes_lock);
}
