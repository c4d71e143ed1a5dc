// SPDX-License-Identifier: GPL-2.0
/* The dump of the devices that have gone. */
#include "../model/owner.h"
#include "../model/vanished.h"
#include "vanished.h"

static int fill(struct sk_buff *msg, const struct rdmastat_absentee *gone)
{
	if (nla_put_u32(msg, RDMASTAT_A_DEV_INDEX, gone->index) ||
	    nla_put_string(msg, RDMASTAT_A_DEV_NAME, gone->name) ||
	    nla_put_u32(msg, RDMASTAT_A_DRIVER, gone->driver_id) ||
	    nla_put_string(msg, RDMASTAT_A_FUNCTION, gone->function))
		return -EMSGSIZE;
	return nla_put_u64_64bit(msg, RDMASTAT_A_ENDED, ktime_to_ms(gone->date), RDMASTAT_A_PAD);
}

int rdmastat_genl_vanished(struct sk_buff *msg, struct netlink_callback *cb,
			   const struct genl_family *family)
{
	struct rdmastat_absentee gone;
	long *next = &cb->args[0];
	void *header;

	if (!rdmastat_sees_node(sock_net(cb->skb->sk)))
		return 0;

	for (; rdmastat_vanished_get(*next, &gone); *next = gone.index + 1) {
		header = genlmsg_put(msg, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, family,
				     NLM_F_MULTI, RDMASTAT_CMD_VANISHED_GET);
		if (!header || fill(msg, &gone)) {
			genlmsg_cancel(msg, header);
			return msg->len ?: -EMSGSIZE;
		}
		genlmsg_end(msg, header);
	}
	return 0;
}
