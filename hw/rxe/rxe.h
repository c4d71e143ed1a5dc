/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_RXE_RXE_H
#define _RDMASTAT_RXE_RXE_H

#include <compat/ftrace.h>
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
	/* These have no twin. */
	RXE_STAT_RETRIES	= 16,
	RXE_STAT_RETRIES_EXCEEDED,
	RXE_STAT_RNR_RETRIES_EXCEEDED,
	RXE_STAT_NUM_COUNTERS
};

struct rxe_stat_counts {
	u64 value[RXE_STAT_NUM_COUNTERS];
};

struct rxe_stat_set {
	struct rxe_stat_counts __percpu *counts;
};

u8 rxe_stat_count_packet(struct rxe_stat_set *set, u32 *sequence, const struct sk_buff *skb,
			 enum rxe_stat_direction direction);
u8 rxe_stat_acked(u32 sequence);

/* Probes that are armed only while something needs them. */
struct rxe_stat_probes {
	int (*arm)(void);
	void (*disarm)(void);
	struct mutex lock; /* protects what follows */
	unsigned int users;
	bool armed;
	/* Why they cannot be armed on this kernel. Trying is slow. */
	int error;
	struct delayed_work idle;
};

#define RXE_STAT_PROBES(name, arm_fn, disarm_fn) {				\
	.arm = arm_fn,								\
	.disarm = disarm_fn,							\
	.lock = __MUTEX_INITIALIZER((name).lock),				\
	.idle = __DELAYED_WORK_INITIALIZER((name).idle, rxe_stat_probes_idle, 0), \
}

/* NULL if it is built in. It stays for as long as a device is attached. */
extern const struct module *rxe_stat_driver;

int rxe_stat_probes_get(struct rxe_stat_probes *probes);
void rxe_stat_probes_put(struct rxe_stat_probes *probes);
void rxe_stat_probes_flush(struct rxe_stat_probes *probes);
void rxe_stat_probes_idle(struct work_struct *work);
int rxe_stat_trace(struct ftrace_ops *tracer, ftrace_func_t func, const char * const *names);
void rxe_stat_untrace(struct ftrace_ops *tracer);

extern struct rxe_stat_probes rxe_stat_packet_probes, rxe_stat_odp_probes, rxe_stat_error_probes;
extern const struct rdmastat_set_ops rxe_stat_set_ops;
extern const struct rdmastat_mr_ops rxe_stat_mr_ops;

int rxe_stat_odp_init(void);
void rxe_stat_odp_exit(void);

#endif
