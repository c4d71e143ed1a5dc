// SPDX-License-Identifier: GPL-2.0
/*
 * Probes on rxe's packet path, armed only while there is a set. Netfilter would
 * miss the packets between two QPs of one device. Kprobes would miss those that
 * an interrupt brings in while a probe on a send is running.
 */
#include <compat/ftrace.h>

#include "rxe.h"

/* In all three, the first argument is a struct rxe_qp, which starts with its ib_qp. */
static const char * const functions[][2] = {
	[RXE_STAT_SENT] = { "rxe_xmit_packet" },
	[RXE_STAT_RCVD] = { "rxe_resp_queue_pkt", "rxe_comp_queue_pkt" },
};

static struct ftrace_ops probes[ARRAY_SIZE(functions)];
static DEFINE_MUTEX(probes_lock);
static unsigned int users;

static void on_packet(unsigned long ip, unsigned long parent_ip,
		      struct ftrace_ops *probe, struct ftrace_regs *fregs)
{
	enum rxe_stat_direction direction = probe - probes;
	unsigned int skb = direction == RXE_STAT_SENT ? 2 : 1;
	struct rxe_stat_set *set;

	rcu_read_lock();
	set = rdmastat_qp_set_state((void *)compat_ftrace_argument(fregs, 0));
	if (set)
		rxe_stat_count_packet(set, (void *)compat_ftrace_argument(fregs, skb), direction);
	rcu_read_unlock();
}

static int arm(enum rxe_stat_direction direction)
{
	const char * const *names = functions[direction];
	struct ftrace_ops *probe = &probes[direction];
	char name[32];
	int i, err = 0;

	/* PERMANENT keeps the ftrace_enabled sysctl from stopping the counts. */
	*probe = (struct ftrace_ops){
		.func = on_packet,
		.flags = FTRACE_OPS_FL_PERMANENT | COMPAT_FTRACE_ARGUMENTS,
	};
	for (i = 0; !err && i < ARRAY_SIZE(functions[0]) && names[i]; i++) {
		strscpy(name, names[i], sizeof(name));
		err = ftrace_set_filter(probe, name, strlen(name), 0);
	}

	err = err ?: register_ftrace_function(probe);
	if (err)
		ftrace_free_filter(probe);
	return err;
}

static void disarm(enum rxe_stat_direction direction)
{
	unregister_ftrace_function(&probes[direction]);
	ftrace_free_filter(&probes[direction]);
}

static int arm_both(void)
{
	int err = arm(RXE_STAT_SENT);

	if (err)
		return err;
	err = arm(RXE_STAT_RCVD);
	if (err)
		disarm(RXE_STAT_SENT);
	return err;
}

int rxe_stat_probes_get(void)
{
	int err;

	mutex_lock(&probes_lock);
	err = users ? 0 : arm_both();
	if (!err)
		users++;
	mutex_unlock(&probes_lock);
	return err;
}

void rxe_stat_probes_put(void)
{
	mutex_lock(&probes_lock);
	if (!--users) {
		disarm(RXE_STAT_SENT);
		disarm(RXE_STAT_RCVD);
	}
	mutex_unlock(&probes_lock);
}
