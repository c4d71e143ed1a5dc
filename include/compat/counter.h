/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in ib_core's counter objects and the driver ops that use them. */
#ifndef _RDMASTAT_COMPAT_COUNTER_H
#define _RDMASTAT_COMPAT_COUNTER_H

#include <compat/config.h>
#include <linux/slab.h>
#include <rdma/ib_verbs.h>

static inline int compat_bind_qp(const struct ib_device_ops *ops,
				 struct rdma_counter *counter, struct ib_qp *qp)
{
#ifdef HAVE_COUNTER_BIND_PORT
	return ops->counter_bind_qp(counter, qp, counter->port);
#else
	return ops->counter_bind_qp(counter, qp);
#endif
}

static inline int compat_unbind_qp(const struct ib_device_ops *ops, struct ib_qp *qp, u32 port)
{
#ifdef HAVE_COUNTER_BIND_PORT
	return ops->counter_unbind_qp(qp, port);
#else
	return ops->counter_unbind_qp(qp);
#endif
}

static inline struct rdma_counter *compat_counter_zalloc(struct ib_device *ibdev)
{
#ifdef HAVE_COUNTER_DRIVER_OBJECT
	return rdma_zalloc_drv_obj(ibdev, rdma_counter);
#else
	return kzalloc(sizeof(struct rdma_counter), GFP_KERNEL);
#endif
}

static inline void compat_counter_init(struct rdma_counter *counter)
{
#ifdef HAVE_COUNTER_DRIVER_OBJECT
	if (counter->device->ops.counter_init)
		counter->device->ops.counter_init(counter);
#endif
}

/* "opcnt": the driver's optional counters are also counted for each set. */
static inline bool compat_get_opcnt(const struct rdma_counter_mode *mode)
{
#ifdef HAVE_COUNTER_BIND_OPCNT
	return mode->bind_opcnt;
#else
	return false;
#endif
}

static inline void compat_set_opcnt(struct rdma_counter_mode *mode, bool on)
{
#ifdef HAVE_COUNTER_BIND_OPCNT
	mode->bind_opcnt = on;
#endif
}

/* Most kernels destroy a QP first, and wait for restrack references after. */
#ifdef HAVE_RESTRACK_BEGIN_DEL
#define COMPAT_RESTRACK_PINS_QP		true
#else
#define COMPAT_RESTRACK_PINS_QP		false
#endif

static inline bool compat_has_raw_cap(const struct ib_device *ibdev)
{
#ifdef HAVE_DEV_HAS_RAW_CAP
	return rdma_dev_has_raw_cap(ibdev);
#else
	return capable(CAP_NET_RAW);
#endif
}

#endif
