// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>

static inline struct ib_mr *probe(struct ib_pd *pd, struct uverbs_attr_bundle *attrs)
{
	return pd->device->ops.reg_user_mr_dmabuf(pd, 0, 0, 0, 0, 0, attrs);
}
