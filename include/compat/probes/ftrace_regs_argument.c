// SPDX-License-Identifier: GPL-2.0
#include <linux/ftrace.h>

static_assert(IS_ENABLED(CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS));

static inline unsigned long probe(struct ftrace_regs *fregs)
{
	return ftrace_regs_get_argument(fregs, 0);
}
