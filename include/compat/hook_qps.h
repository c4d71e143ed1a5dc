/* SPDX-License-Identifier: GPL-2.0 */
/* The wrapper whose signature differs. It calls one that the includer defines. */
#ifndef _RDMASTAT_COMPAT_HOOK_QPS_H
#define _RDMASTAT_COMPAT_HOOK_QPS_H

#include <compat/config.h>
#include <rdma/ib_verbs.h>

static int unbind_qp(struct ib_qp *qp, u32 port);

#ifdef HAVE_COUNTER_BIND_PORT
static int counter_unbind_qp(struct ib_qp *qp, u32 port)
{
	return unbind_qp(qp, port);
}
#else
static int counter_unbind_qp(struct ib_qp *qp)
{
	return unbind_qp(qp, qp->port);
}
#endif

#endif
