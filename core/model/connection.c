// SPDX-License-Identifier: GPL-2.0
/* Noting a QP's process and peer from its verbs, at no cost in commands. */
#include <linux/sched/signal.h>
#include <rdma/ib_cache.h>

#include "connection.h"

/* @creator may be NULL. The caller puts @connection->pid in the end. */
void rdmastat_connection_init(struct rdmastat_connection *connection, enum ib_qp_type type,
			      struct task_struct *creator)
{
	struct task_struct *leader;

	connection->type = type;
	connection->state = RDMASTAT_QPS_UNKNOWN;
	if (!creator)
		return;

	/* Libraries name their threads. */
	rcu_read_lock();
	connection->pid = get_pid(task_tgid(creator));
	leader = pid_task(connection->pid, PIDTYPE_TGID) ?: creator;
	get_task_comm(connection->comm, leader);
	rcu_read_unlock();
}

static void copy_path(struct rdmastat_peer *peer, const struct rdma_ah_attr *path)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(path);

	/* An iWARP connection has its addresses in rdma_cm alone. */
	peer->known = path->type != RDMA_AH_ATTR_TYPE_UNDEFINED;
	peer->roce = path->type == RDMA_AH_ATTR_TYPE_ROCE;
	peer->has_gids = rdma_ah_get_ah_flags(path) & IB_AH_GRH;
	peer->dlid = rdma_ah_get_dlid(path);
	peer->dgid = grh->dgid;
	peer->sgid_index = grh->sgid_index;
	if (peer->has_gids && grh->sgid_attr)
		peer->sgid = grh->sgid_attr->gid;
}

/* The driver has accepted @attr. */
void rdmastat_connection_modified(struct rdmastat_connection *connection,
				  const struct ib_qp_attr *attr, int mask)
{
	if (mask & IB_QP_STATE)
		connection->state = attr->qp_state;
	if (connection->state == IB_QPS_RESET) {
		connection->peer = (struct rdmastat_peer){};
		connection->has_first_psn = false;
	}
	if (mask & IB_QP_SQ_PSN) {
		connection->first_psn = attr->sq_psn;
		connection->has_first_psn = true;
	}
	if (mask & IB_QP_DEST_QPN)
		connection->peer.qpn = attr->dest_qp_num;
	if ((mask & IB_QP_AV) && rdmastat_has_peer(connection))
		copy_path(&connection->peer, &attr->ah_attr);
}

/* For a QP that is older than we are, @attr is what ib_query_qp() has said. */
void rdmastat_connection_queried(struct rdmastat_connection *connection, const struct ib_qp *ibqp,
				 const struct ib_qp_attr *attr)
{
	struct rdmastat_peer *peer = &connection->peer;
	struct rdma_ah_attr path = attr->ah_attr;

	connection->state = attr->qp_state;
	if (attr->qp_state < IB_QPS_RTR || !rdmastat_has_peer(connection) || !attr->dest_qp_num ||
	    !rdma_is_port_valid(ibqp->device, ibqp->port))
		return;

	/* Not every driver fills these in. */
	path.type = rdma_ah_find_type(ibqp->device, ibqp->port);
	path.grh.sgid_attr = NULL;
	copy_path(peer, &path);
	peer->qpn = attr->dest_qp_num;
	if (peer->has_gids)
		rdma_query_gid(ibqp->device, ibqp->port, peer->sgid_index, &peer->sgid);
}
