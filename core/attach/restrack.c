// SPDX-License-Identifier: GPL-2.0
/* Finding QPs, MRs and counters in ib_core's resource tracker. */
#include <compat/counter.h>
#include <compat/ib_core.h>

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

static struct rdma_restrack_entry *get(struct rdmastat_device *dev,
				       enum rdma_restrack_type type, u32 id)
{
	struct rdma_restrack_entry *res = rdma_restrack_get_byid(dev->ibdev, type, id);

	return IS_ERR(res) ? NULL : res;
}

/* The first at or after *@id, which is updated. Only ids come from the root. */
static struct rdma_restrack_entry *get_next(struct rdmastat_device *dev,
					    enum rdma_restrack_type type,
					    unsigned long *id)
{
	struct rdma_restrack_entry *res;

	for (; xa_find(&roots(dev->ibdev)[type].xa, id, U32_MAX, XA_PRESENT); ++*id) {
		res = get(dev, type, *id);
		if (res)
			return res;
	}
	return NULL;
}

static struct ib_qp *to_qp(struct rdma_restrack_entry *res)
{
	return res ? container_of(res, struct ib_qp, res) : NULL;
}

static struct ib_mr *to_mr(struct rdma_restrack_entry *res)
{
	return res ? container_of(res, struct ib_mr, res) : NULL;
}

/* For a request of the current task, which may not know of raw packet QPs. */
struct ib_qp *rdmastat_restrack_get_qp(struct rdmastat_device *dev, u32 qpn)
{
	struct ib_qp *qp = to_qp(get(dev, RDMA_RESTRACK_QP, qpn));

	if (qp && qp->qp_type == IB_QPT_RAW_PACKET && !compat_has_raw_cap(dev->ibdev)) {
		rdma_restrack_put(&qp->res);
		return NULL;
	}
	return qp;
}

struct ib_qp *rdmastat_restrack_next_qp(struct rdmastat_device *dev,
					unsigned long *id)
{
	return to_qp(get_next(dev, RDMA_RESTRACK_QP, id));
}

struct ib_mr *rdmastat_restrack_get_mr(struct rdmastat_device *dev, u32 id)
{
	return to_mr(get(dev, RDMA_RESTRACK_MR, id));
}

struct ib_mr *rdmastat_restrack_next_mr(struct rdmastat_device *dev,
					unsigned long *id)
{
	return to_mr(get_next(dev, RDMA_RESTRACK_MR, id));
}

struct rdma_counter *rdmastat_restrack_next_counter(struct rdmastat_device *dev,
						    unsigned long *id)
{
	struct rdma_restrack_entry *res = get_next(dev, RDMA_RESTRACK_COUNTER, id);

	return res ? container_of(res, struct rdma_counter, res) : NULL;
}
