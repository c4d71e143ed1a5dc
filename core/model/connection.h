/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_CONNECTION_H
#define _RDMASTAT_MODEL_CONNECTION_H

#include <rdma/ib_verbs.h>

#define RDMASTAT_QPS_UNKNOWN	(IB_QPS_ERR + 1)

/**
 * struct rdmastat_peer - where a QP's packets go
 * @known: It has one. A datagram QP never does.
 * @has_gids: The packets have a GRH, and so @sgid, @sgid_index and @dgid.
 * @roce: Those are IP addresses, and there is no @dlid.
 * @sgid_index: Of @sgid, in its port's table.
 * @dlid: The peer's LID.
 * @qpn: The number of the peer's QP.
 * @sgid: The local address, or zeros if that is not known.
 * @dgid: The peer's.
 */
struct rdmastat_peer {
	bool known;
	bool has_gids;
	bool roce;
	u8 sgid_index;
	u32 dlid;
	u32 qpn;
	union ib_gid sgid;
	union ib_gid dgid;
};

/**
 * struct rdmastat_connection - what users know a QP by
 * @pid: A reference on the process that made it, or NULL.
 * @comm: The name of that.
 * @created: When, or 0 if that was before the load.
 * @type: An &enum ib_qp_type.
 * @state: The last that it was asked for or seen in, or RDMASTAT_QPS_UNKNOWN.
 * @has_first_psn: @first_psn is known.
 * @first_psn: Of its first request.
 * @peer: The other end.
 */
struct rdmastat_connection {
	struct pid *pid;
	char comm[TASK_COMM_LEN];
	ktime_t created;
	u8 type;
	u8 state;
	bool has_first_psn;
	u32 first_psn;
	struct rdmastat_peer peer;
};

static inline bool rdmastat_is_error_state(enum ib_qp_state state)
{
	return state == IB_QPS_ERR || state == IB_QPS_SQE;
}

static inline bool rdmastat_is_reliable(const struct rdmastat_connection *connection)
{
	return connection->type == IB_QPT_RC || connection->type == IB_QPT_XRC_INI ||
	       connection->type == IB_QPT_XRC_TGT;
}

static inline bool rdmastat_has_peer(const struct rdmastat_connection *connection)
{
	return rdmastat_is_reliable(connection) || connection->type == IB_QPT_UC;
}

void rdmastat_connection_init(struct rdmastat_connection *connection, enum ib_qp_type type,
			      struct task_struct *creator);
void rdmastat_connection_modified(struct rdmastat_connection *connection,
				  const struct ib_qp_attr *attr, int mask);
void rdmastat_connection_queried(struct rdmastat_connection *connection, const struct ib_qp *ibqp,
				 const struct ib_qp_attr *attr);

#endif
