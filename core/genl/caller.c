// SPDX-License-Identifier: GPL-2.0
/* Telling a caller whose its QPs would be, and how much it can see. */
#include <net/sock.h>

#include "caller.h"
#include "fill.h"

/* A dump of one message, which is about no device. */
int rdmastat_genl_caller(struct sk_buff *msg, struct netlink_callback *cb,
			 const struct genl_family *family)
{
	bool sees_node = rdmastat_sees_node(sock_net(cb->skb->sk));
	struct rdmastat_creator caller;
	void *header;

	if (cb->args[0])
		return 0;

	caller = rdmastat_creator_of_task(&init_net, current);
	rdmastat_creator_put(&caller);
	header = genlmsg_put(msg, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, family,
			     NLM_F_MULTI, RDMASTAT_CMD_CALLER_GET);
	if (!header || rdmastat_genl_put_kind(msg, &caller.owner) ||
	    (sees_node && nla_put_flag(msg, RDMASTAT_A_SEES_NODE)) ||
	    (rdmastat_jobs_are_owners() && nla_put_flag(msg, RDMASTAT_A_JOBS_ARE_OWNERS))) {
		genlmsg_cancel(msg, header);
		return -EMSGSIZE;
	}
	genlmsg_end(msg, header);
	cb->args[0] = true;
	return msg->len;
}
