// SPDX-License-Identifier: GPL-2.0
/* Finding QPs in ib_core's resource tracker. */
#include <compat/counter.h>
#include <compat/ib_core.h>
#include <linux/uaccess.h>

#include "restrack.h"

static struct compat_restrack_root *roots(const struct ib_device *ibdev)
{
	return (struct compat_restrack_root *)ibdev->res;
}

/* With the wrong size of root, the flags would not be at every step. */
bool rdmastat_restrack_usable(const struct ib_device *ibdev)
{
	size_t size = ksize(ibdev->res);
	int type;

	if (size < RDMA_RESTRACK_MAX * sizeof(struct compat_restrack_root))
		return false;

	for (type = 0; type < RDMA_RESTRACK_MAX; type++) {
		gfp_t flags = READ_ONCE(roots(ibdev)[type].xa.xa_flags);

		if (!(flags & XA_FLAGS_TRACK_FREE))
			return false;
	}
	return true;
}

static struct ib_qp *get_qp(struct rdmastat_device *dev, u32 id)
{
	struct rdma_restrack_entry *res;

	res = rdma_restrack_get_byid(dev->ibdev, RDMA_RESTRACK_QP, id);
	return IS_ERR(res) ? NULL : container_of(res, struct ib_qp, res);
}

/* For a request of the current task, which may not know of raw packet QPs. */
struct ib_qp *rdmastat_restrack_get_qp(struct rdmastat_device *dev, u32 qpn)
{
	struct ib_qp *qp = get_qp(dev, qpn);

	if (qp && qp->qp_type == IB_QPT_RAW_PACKET && !compat_has_raw_cap(dev->ibdev)) {
		rdma_restrack_put(&qp->res);
		return NULL;
	}
	return qp;
}

/* The first QP at or after *@id, which is updated. Only ids come from the root. */
struct ib_qp *rdmastat_restrack_next_qp(struct rdmastat_device *dev,
					unsigned long *id)
{
	struct xarray *xa = &roots(dev->ibdev)[RDMA_RESTRACK_QP].xa;
	struct ib_qp *qp;

	for (; xa_find(xa, id, U32_MAX - 1, XA_PRESENT); ++*id) {
		qp = get_qp(dev, *id);
		if (qp)
			return qp;
	}
	return NULL;
}
