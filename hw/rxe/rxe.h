/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_RXE_RXE_H
#define _RDMASTAT_RXE_RXE_H

#include <linux/skbuff.h>
#include <rdmastat/provider.h>

/* Each counter that is sent has its received twin right after it. */
enum rxe_stat_direction { RXE_STAT_SENT, RXE_STAT_RCVD };

enum rxe_stat_counter {
	RXE_STAT_PKTS		= 0,
	RXE_STAT_BYTES		= 2,
	RXE_STAT_SENDS		= 4,
	RXE_STAT_WRITES		= 6,
	RXE_STAT_READS		= 8,
	RXE_STAT_ATOMICS	= 10,
	RXE_STAT_NAKS		= 12,
	RXE_STAT_RNR_NAKS	= 14,
	RXE_STAT_NUM_COUNTERS	= 16,
};

struct rxe_stat_counts {
	u64 value[RXE_STAT_NUM_COUNTERS];
};

struct rxe_stat_set {
	struct rxe_stat_counts __percpu *counts;
};

void rxe_stat_count_packet(struct rxe_stat_set *set, const struct sk_buff *skb,
			   enum rxe_stat_direction direction);
int rxe_stat_probes_get(void);
void rxe_stat_probes_put(void);

#endif
