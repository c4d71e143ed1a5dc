// SPDX-License-Identifier: GPL-2.0
/* Arming probes when they are needed, and disarming them when they are not. */
#include <compat/symbols.h>

#include "rxe.h"

/* Both take far longer than a verb, so probes outlast a short gap between users. */
#define IDLE_DELAY	HZ

const struct module *rxe_stat_driver;

int rxe_stat_probes_get(struct rxe_stat_probes *probes)
{
	int err;

	mutex_lock(&probes->lock);
	err = probes->armed ? 0 : probes->error ?: probes->arm();
	if (err != -ENOMEM)
		probes->error = err;
	if (!err) {
		probes->armed = true;
		probes->users++;
	}
	mutex_unlock(&probes->lock);
	return err;
}

void rxe_stat_probes_put(struct rxe_stat_probes *probes)
{
	mutex_lock(&probes->lock);
	if (!--probes->users)
		mod_delayed_work(system_long_wq, &probes->idle, IDLE_DELAY);
	mutex_unlock(&probes->lock);
}

void rxe_stat_probes_idle(struct work_struct *work)
{
	struct rxe_stat_probes *probes =
		container_of(to_delayed_work(work), struct rxe_stat_probes, idle);

	mutex_lock(&probes->lock);
	if (probes->armed && !probes->users) {
		probes->disarm();
		probes->armed = false;
	}
	mutex_unlock(&probes->lock);
}

/* If they have no users, disarm them now. */
void rxe_stat_probes_flush(struct rxe_stat_probes *probes)
{
	flush_delayed_work(&probes->idle);
}

/* ftrace finds a name by looking up each function of the kernel, and a verb waits. */
static int add_to_filter(struct ftrace_ops *tracer, const char *function)
{
	const struct module *driver = READ_ONCE(rxe_stat_driver);
	const struct elf64_sym *symbol = driver ? compat_module_symbol(driver, function) : NULL;
	char name[64];

	if (symbol && !ftrace_set_filter_ip(tracer, symbol->st_value, 0, 0))
		return 0;

	strscpy(name, function, sizeof(name));
	return ftrace_set_filter(tracer, name, strlen(name), 0);
}

/* Call @func at the start of the functions in @names, which ends with NULL. */
int rxe_stat_trace(struct ftrace_ops *tracer, ftrace_func_t func, const char * const *names)
{
	int err = 0;

	/* PERMANENT keeps the ftrace_enabled sysctl from stopping the counts. */
	*tracer = (struct ftrace_ops){
		.func = func,
		.flags = FTRACE_OPS_FL_PERMANENT | COMPAT_FTRACE_ARGUMENTS,
	};
	for (; !err && *names; names++)
		err = add_to_filter(tracer, *names);

	err = err ?: register_ftrace_function(tracer);
	if (err)
		ftrace_free_filter(tracer);
	return err;
}

void rxe_stat_untrace(struct ftrace_ops *tracer)
{
	unregister_ftrace_function(tracer);
	ftrace_free_filter(tracer);
}
