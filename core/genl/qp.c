// SPDX-License-Identifier: GPL-2.0
/* QPs and their failures as messages, in dumps and by multicast. */
#include <compat/genl.h>

#include "../model/report.h"
#include "../model/snapshot_qp.h"
#include "qp.h"

static const struct genl_family *multicast_family;

static int put_ms(struct sk_buff *msg, int type, ktime_t time)
{
	return nla_put_u64_64bit(msg, type, ktime_to_ms(time), RDMASTAT_A_PAD);
}

static int put_peer(struct sk_buff *msg, const struct rdmastat_peer *peer)
{
	if (nla_put_u32(msg, RDMASTAT_A_DEST_QPN, peer->qpn) ||
	    (peer->roce ? nla_put_flag(msg, RDMASTAT_A_ROCE) :
			  nla_put_u32(msg, RDMASTAT_A_DLID, peer->dlid)))
		return -EMSGSIZE;
	if (!peer->has_gids)
		return 0;

	if (nla_put(msg, RDMASTAT_A_DGID, sizeof(peer->dgid), &peer->dgid) ||
	    nla_put_u32(msg, RDMASTAT_A_SGID_INDEX, peer->sgid_index))
		return -EMSGSIZE;
	if (!memchr_inv(&peer->sgid, 0, sizeof(peer->sgid)))
		return 0;
	return nla_put(msg, RDMASTAT_A_SGID, sizeof(peer->sgid), &peer->sgid);
}

static int put_connection(struct sk_buff *msg, const struct rdmastat_record *record)
{
	const struct rdmastat_connection *connection = &record->qp.connection;

	if (rdmastat_genl_put_names(msg, record) || nla_put_u32(msg, RDMASTAT_A_ID, record->id) ||
	    nla_put_u32(msg, RDMASTAT_A_QP_TYPE, connection->type) ||
	    (record->port && nla_put_u32(msg, RDMASTAT_A_PORT, record->port)) ||
	    (record->pid && nla_put_u32(msg, RDMASTAT_A_PID, record->pid)) ||
	    (connection->comm[0] && nla_put_string(msg, RDMASTAT_A_PROCESS, connection->comm)))
		return -EMSGSIZE;
	if (connection->created &&
	    put_ms(msg, RDMASTAT_A_AGE, record->qp.verdict.time - connection->created))
		return -EMSGSIZE;
	if (record->qp.failed && nla_put_u32(msg, RDMASTAT_A_CAUSE, record->qp.verdict.cause))
		return -EMSGSIZE;
	if (record->qp.peer_hidden)
		return nla_put_flag(msg, RDMASTAT_A_PEER_HIDDEN);
	return connection->peer.known ? put_peer(msg, &connection->peer) : 0;
}

int rdmastat_genl_fill_qp(struct sk_buff *msg, const struct rdmastat_record *record)
{
	u8 state = record->qp.connection.state;

	if (state != RDMASTAT_QPS_UNKNOWN && nla_put_u32(msg, RDMASTAT_A_QP_STATE, state))
		return -EMSGSIZE;
	return put_connection(msg, record);
}

int rdmastat_genl_fill_failure(struct sk_buff *msg, const struct rdmastat_record *record)
{
	const struct rdmastat_qp_record *qp = &record->qp;

	if (nla_put_u64_64bit(msg, RDMASTAT_A_SERIAL, qp->serial, RDMASTAT_A_PAD) ||
	    put_ms(msg, RDMASTAT_A_TIME, qp->date) ||
	    nla_put_u32(msg, RDMASTAT_A_ACKED, qp->verdict.acked))
		return -EMSGSIZE;
	if (qp->verdict.vendor_err &&
	    nla_put_u32(msg, RDMASTAT_A_VENDOR_ERR, qp->verdict.vendor_err))
		return -EMSGSIZE;
	if (qp->rose[0] && nla_put_string(msg, RDMASTAT_A_ROSE, qp->rose))
		return -EMSGSIZE;
	return put_connection(msg, record);
}

/* One can join a group's number while no family has it, and listen from other namespaces. */
static int is_intruder(struct sock *sk, struct sk_buff *msg, void *net)
{
	const struct socket *socket = READ_ONCE(sk->sk_socket);
	const struct file *file = socket ? READ_ONCE(socket->file) : NULL;

	return !net_eq(sock_net(sk), net) || !file ||
	       !file_ns_capable(file, sock_net(sk)->user_ns, CAP_NET_ADMIN);
}

/* Returns false if there is no memory for the message. */
static bool send_to(struct net *net, const struct ib_device *ibdev,
		    const struct rdmastat_record *record)
{
	struct sk_buff *msg = genlmsg_new(NLMSG_DEFAULT_SIZE, GFP_NOIO);
	void *header;

	header = msg ? genlmsg_put(msg, 0, 0, multicast_family, 0, RDMASTAT_CMD_FAILURE_NTF) : NULL;
	if (!header || rdmastat_genl_put_head(msg, ibdev, record) ||
	    rdmastat_genl_fill_failure(msg, record)) {
		nlmsg_free(msg);
		return false;
	}
	genlmsg_end(msg, header);
	compat_genlmsg_multicast(multicast_family, net, msg, 0, GFP_NOIO, is_intruder);
	return true;
}

static void notify(struct net *net, const struct rdmastat_failure_event *event)
{
	struct rdmastat_record record = {};

	if (!genl_has_listeners(multicast_family, net, 0))
		return;

	rdmastat_record_of_failure(event->failure, &record);
	if (net_eq(net, &init_net)) {
		record.pid = pid_nr(event->failure->connection.pid);
		record.qp.peer_hidden = !COMPAT_GENL_FILTERS && record.qp.connection.peer.known;
	}
	if (!send_to(net, event->ibdev, &record))
		genl_set_err(multicast_family, net, 0, 0, -ENOBUFS);
}

static int on_failure(struct notifier_block *listener, unsigned long unused, void *data)
{
	const struct rdmastat_failure_event *event = data;
	const struct rdmastat_owner *owner = &event->failure->owner;
	struct net *net;

	notify(&init_net, event);
	if (owner->kind != RDMASTAT_OWNER_NETNS)
		return NOTIFY_OK;

	net = rdmastat_get_net_by_cookie(owner->cookie);
	if (net) {
		notify(net, event);
		put_net(net);
	}
	return NOTIFY_OK;
}

static struct notifier_block listener = { .notifier_call = on_failure };

/* @family is registered, and its first group is that of failures. */
void rdmastat_genl_start_multicast(const struct genl_family *family)
{
	multicast_family = family;
	rdmastat_failure_listen(&listener);
}

void rdmastat_genl_stop_multicast(void)
{
	rdmastat_failure_unlisten(&listener);
}
