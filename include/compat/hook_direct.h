/* SPDX-License-Identifier: GPL-2.0 */
/* The wrapper that only newer kernels have an op for. It calls what the includer defines. */
#ifndef _RDMASTAT_COMPAT_HOOK_DIRECT_H
#define _RDMASTAT_COMPAT_HOOK_DIRECT_H

#include <compat/config.h>

#ifdef HAVE_UFILE_HW_CLEANUP
static void begin_cleanup(struct rdmastat_call *call, struct ib_uverbs_file *file);

static void ufile_hw_cleanup(struct ib_uverbs_file *file)
{
	struct rdmastat_call call;

	begin_cleanup(&call, file);
	call.driver->ufile_hw_cleanup(file);
	rdmastat_call_leave(&call, 0);
}

#define compat_hook_cleanup(dev)	hook(dev, ufile_hw_cleanup)
#define compat_unhook_cleanup(dev)	unhook(dev, ufile_hw_cleanup)
#else
#define compat_hook_cleanup(dev)	((void)(dev), (void)begin_cleanup)
#define compat_unhook_cleanup(dev)	((void)(dev))
#endif

#endif
