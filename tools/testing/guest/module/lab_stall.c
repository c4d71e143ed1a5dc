// SPDX-License-Identifier: GPL-2.0
/*
 * Stops the next call of a function at its entry, so that a test can order a race.
 * The function must be free to sleep, and take at most four arguments.
 *
 * Write "hold SYMBOL", "release SYMBOL" or "fail SYMBOL" to the parameter "control".
 * The last makes the call return -EIO. Reading lists the functions that hold a task.
 */
#include <linux/completion.h>
#include <linux/kprobes.h>
#include <linux/module.h>

#define SYMBOL_SIZE	64

typedef long (*function_t)(long, long, long, long);

static struct trap {
	struct kprobe probe;
	char symbol[SYMBOL_SIZE];
	bool fail;
	bool sprung;
	struct task_struct *task;
	struct completion released, left;
} traps[4];

#define for_each_trap(trap) for (trap = traps; trap < traps + ARRAY_SIZE(traps); trap++)

static long stand_in(long first, long second, long third, long fourth)
{
	struct trap *trap;
	function_t function;

	for_each_trap(trap)
		if (READ_ONCE(trap->task) == current)
			break;

	function = trap->fail ? NULL : (function_t)trap->probe.addr;
	if (function)
		wait_for_completion(&trap->released);
	WRITE_ONCE(trap->task, NULL);
	complete(&trap->left);
	return function ? function(first, second, third, fourth) : -EIO;
}

static int before(struct kprobe *probe, struct pt_regs *regs)
{
	struct trap *trap = container_of(probe, struct trap, probe);

	if (xchg(&trap->sprung, true))
		return 0;
	WRITE_ONCE(trap->task, current);
	instruction_pointer_set(regs, (unsigned long)stand_in);
	return 1;
}

/* With one of these, a probe may change where its function goes on. */
static void after(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct trap *find(const char *symbol)
{
	struct trap *trap;

	for_each_trap(trap)
		if (!strcmp(trap->symbol, symbol))
			return trap;
	return NULL;
}

static int arm(const char *symbol, bool fail)
{
	struct trap *trap = find("");
	int err;

	if (!trap)
		return -ENOSPC;

	*trap = (struct trap){ .fail = fail };
	trap->probe.symbol_name = trap->symbol;
	trap->probe.pre_handler = before;
	trap->probe.post_handler = after;
	strscpy(trap->symbol, symbol, SYMBOL_SIZE);
	init_completion(&trap->released);
	init_completion(&trap->left);
	err = register_kprobe(&trap->probe);
	if (err)
		trap->symbol[0] = '\0';
	return err;
}

static int release(struct trap *trap)
{
	if (!trap)
		return -ENOENT;

	unregister_kprobe(&trap->probe);
	complete(&trap->released);
	if (trap->sprung)
		wait_for_completion(&trap->left);
	trap->symbol[0] = '\0';
	return 0;
}

static int control_set(const char *text, const struct kernel_param *param)
{
	char verb[8], symbol[SYMBOL_SIZE];

	if (sscanf(text, "%7s %63s", verb, symbol) != 2)
		return -EINVAL;
	if (!strcmp(verb, "release"))
		return release(find(symbol));
	return arm(symbol, !strcmp(verb, "fail"));
}

static int control_get(char *text, const struct kernel_param *param)
{
	struct trap *trap;
	int length = 0;

	for_each_trap(trap)
		if (READ_ONCE(trap->task))
			length += sysfs_emit_at(text, length, "%s\n", trap->symbol);
	return length;
}

static const struct kernel_param_ops control_ops = { .set = control_set, .get = control_get };
module_param_cb(control, &control_ops, NULL, 0600);

MODULE_DESCRIPTION("Forced stalls for rdmastat's tests");
MODULE_LICENSE("GPL");
