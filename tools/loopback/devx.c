// SPDX-License-Identifier: GPL-2.0
/* Taking a QP to INIT as GPU libraries do: with firmware's own command, which names set 0. */
#include <endian.h>
#include <errno.h>
#include <infiniband/mlx5dv.h>

#include "loopback.h"

enum { RST2INIT_QP = 0x502, QUERY_QP = 0x50b };

/* In words. A QP's context is at the same place in both the request and the reply. */
enum { OPCODE, QPN = 2, SERVICE = 6, COUNTER_SET = 9, PORT = 21, LENGTH = 68 };

#define RC_MIGRATED	(3 << 11)

/* Returns the set that firmware then has for @qp. */
unsigned int devx_name_no_set(struct ibv_qp *qp, uint8_t port)
{
	__be32 in[LENGTH] = {
		[OPCODE] = htobe32(RST2INIT_QP << 16),
		[QPN] = htobe32(qp->qp_num),
		[SERVICE] = htobe32(RC_MIGRATED),
		[PORT] = htobe32(port << 16),
	};
	__be32 out[LENGTH] = {};
	int error;

	error = mlx5dv_devx_qp_modify(qp, in, sizeof(in), out, 4 * sizeof(*out));
	if (error == EOPNOTSUPP || error == EPROTONOSUPPORT || error == EINVAL)
		give_up("unable", "DEVX is not offered", error);
	if (error)
		give_up("error", "cannot move a QP through DEVX", error);

	in[OPCODE] = htobe32(QUERY_QP << 16);
	error = mlx5dv_devx_qp_query(qp, in, 4 * sizeof(*in), out, sizeof(out));
	if (error)
		give_up("error", "cannot query a QP through DEVX", error);
	return be32toh(out[COUNTER_SET]) >> 24;
}
