// SPDX-License-Identifier: GPL-2.0
/*
 * Fails rdmastat's allocations, one call path at a time. failslab can pick by task
 * or by chance, but not by who calls: we have work items, and drivers run below us.
 *
 * Write 1 to "armed", and the first path that has not had its turn fails until you
 * write 0. "path" then names it, innermost caller first, and is empty if none was left.
 */
#include <linux/jhash.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/stacktrace.h>

#define PATH_DEPTH	3
#define PATH_SIZE	512
#define MAX_PATHS	2048

static DEFINE_RAW_SPINLOCK(lock);
/* Those that were loaded after this one. */
static struct module *ours[8];
static u32 failed[MAX_PATHS];
static unsigned int num_failed;
static char path[PATH_SIZE];
static bool armed;

module_param(armed, bool, 0600);
module_param_string(path, path, sizeof(path), 0600);

/*
 * The kernel counts on small allocations to succeed in two places below us, and tells
 * us of no failure: execmem would hand a page out twice, and a kprobe would stay armed.
 * And vmalloc fills the log when it fails, so kvmalloc is failed at its entry instead.
 */
static bool must_succeed(const unsigned long *stack, unsigned int count)
{
	char symbol[KSYM_SYMBOL_LEN];

	while (count--) {
		sprint_symbol(symbol, stack[count]);
		if (strstr(symbol, "execmem_") || strstr(symbol, "disarm_kprobe") ||
		    strstr(symbol, "__vmalloc_node_range"))
			return true;
	}
	return false;
}

/* Looking up a symbol takes far longer. */
static bool is_ours(unsigned long address)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(ours); i++)
		if (ours[i] && within_module(address, ours[i]))
			return true;
	return false;
}

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;
	bool coming = state == MODULE_STATE_COMING;
	unsigned int i;

	if (state == MODULE_STATE_LIVE || !str_has_prefix(module->name, "rdmastat"))
		return NOTIFY_DONE;

	raw_spin_lock_irq(&lock);
	for (i = 0; i < ARRAY_SIZE(ours); i++) {
		if (ours[i] == (coming ? NULL : module)) {
			ours[i] = coming ? module : NULL;
			break;
		}
	}
	raw_spin_unlock_irq(&lock);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = on_module };

/* False unless the innermost module on the stack is one of rdmastat's. */
static bool describe_caller(const unsigned long *stack, unsigned int count, char *text)
{
	unsigned int i, length = 0, depth = 0;
	char symbol[KSYM_SYMBOL_LEN];

	for (i = 0; i < count && depth < PATH_DEPTH; i++) {
		if (stack[i] < MODULES_VADDR || within_module(stack[i], THIS_MODULE) ||
		    (i && stack[i] == stack[0]))
			continue;

		sprint_symbol(symbol, stack[i]);
		if (is_ours(stack[i])) {
			length += scnprintf(text + length, PATH_SIZE - length, "%s;", symbol);
			depth++;
		} else if (strchr(symbol, '[')) {
			break;
		}
	}
	return depth;
}

static bool has_path(void)
{
	return path[0] && path[0] != '\n';
}

static bool is_due(const char *text, u32 hash)
{
	unsigned int i;

	if (has_path())
		return !strcmp(path, text);
	for (i = 0; i < num_failed; i++)
		if (failed[i] == hash)
			return false;
	return !WARN_ON(num_failed == MAX_PATHS);
}

static bool take_turn(const unsigned long *stack, unsigned int count)
{
	static char text[PATH_SIZE];
	unsigned int i = 0;
	u32 hash;

	while (i < count && !is_ours(stack[i]))
		i++;
	if (i == count || !describe_caller(stack, count, text))
		return false;

	hash = jhash(text, strlen(text), 0);
	if (!is_due(text, hash) || must_succeed(stack, count))
		return false;

	if (!has_path()) {
		failed[num_failed++] = hash;
		strscpy(path, text);
	}
	return true;
}

static bool must_fail(struct pt_regs *regs)
{
	unsigned long flags, stack[24];
	unsigned int count;
	bool fail;

	if (!READ_ONCE(armed) || !in_task())
		return false;

	/* The probed function has no frame yet, so the unwinder may miss its caller. */
	stack[0] = regs_get_kernel_stack_nth(regs, 0);
	count = 1 + stack_trace_save(stack + 1, ARRAY_SIZE(stack) - 1, 0);

	raw_spin_lock_irqsave(&lock, flags);
	fail = take_turn(stack, count);
	raw_spin_unlock_irqrestore(&lock, flags);
	return fail;
}

static notrace int give_enomem(void)
{
	return -ENOMEM;
}

static notrace void *give_null(void)
{
	return NULL;
}

static int divert(struct pt_regs *regs, void *function)
{
	if (!must_fail(regs))
		return 0;
	instruction_pointer_set(regs, (unsigned long)function);
	return 1;
}

/* The flags are those of what may not fail, and of the checkers' own needs. */
static int on_slab(struct kprobe *probe, struct pt_regs *regs)
{
	gfp_t gfp = regs_get_kernel_argument(regs, 1);

	return gfp & (__GFP_NOFAIL | __GFP_NOMEMALLOC | __GFP_HIGH) ? 0 : divert(regs, give_enomem);
}

/* Only once, since a second try may be one that cannot fail. */
static int on_other(struct kprobe *probe, struct pt_regs *regs)
{
	return has_path() ? 0 : divert(regs, give_null);
}

/* With one of these, a probe may change where its function goes on. */
static void after(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

#define PROBE(function, handler) \
	(&(struct kprobe){ .symbol_name = function, .pre_handler = handler, .post_handler = after })

static struct kprobe *probes[] = {
	PROBE("should_failslab", on_slab),
	PROBE("__kmalloc_large_noprof", on_other),
	PROBE("__kvmalloc_node_noprof", on_other),
	PROBE("pcpu_alloc_noprof", on_other),
	PROBE("__kmem_cache_create_args", on_other),
};

static int __init lab_fail_init(void)
{
	int err = register_kprobes(probes, ARRAY_SIZE(probes));

	return err ?: register_module_notifier(&notifier);
}

static void __exit lab_fail_exit(void)
{
	unregister_module_notifier(&notifier);
	unregister_kprobes(probes, ARRAY_SIZE(probes));
}

module_init(lab_fail_init);
module_exit(lab_fail_exit);
MODULE_DESCRIPTION("Allocation failures for rdmastat's tests");
MODULE_LICENSE("GPL");
