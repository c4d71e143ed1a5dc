// SPDX-License-Identifier: GPL-2.0
/* Every command of our family is a dump, with one message for each record. */
#include <linux/nospec.h>
#include <linux/nsproxy.h>

#include "../model/index.h"
#include "../model/snapshot.h"
#include "dump.h"

/* Room for all of a record but its counters. */
#define HEAD_SIZE	(1024 + sizeof(struct rdmastat_identity))

/**
 * struct position - where a dump goes on
 * @began: When it did. The rest starts afresh at each device.
 * @dev_index: The device.
 * @cursor: The record.
 * @refreshed: The device has been asked, so that a long dump does that once.
 */
struct position {
	ktime_t began;
	unsigned long dev_index;
	struct rdmastat_cursor cursor;
	bool refreshed;
};

static_assert(sizeof(struct position) <= sizeof_field(struct netlink_callback, ctx));

/* One call of a dump. */
struct dump {
	struct sk_buff *msg;
	struct netlink_callback *cb;
	const struct genl_family *family;
	const struct rdmastat_genl_handler *handler;
	struct position *at;
};

static int put_record(struct dump *dump, const struct ib_device *ibdev,
		      const struct rdmastat_record *record)
{
	struct netlink_callback *cb = dump->cb;
	struct sk_buff *msg = dump->msg;
	void *header;

	header = genlmsg_put(msg, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, dump->family,
			     NLM_F_MULTI, rdmastat_genl_command(cb));
	if (!header)
		return -EMSGSIZE;

	if (rdmastat_genl_put_head(msg, ibdev, record) || dump->handler->fill(msg, record)) {
		genlmsg_cancel(msg, header);
		return -EMSGSIZE;
	}
	genlmsg_end(msg, header);
	return 0;
}

/* Returns -EMSGSIZE if the device has more. */
static int put_records(struct dump *dump, struct rdmastat_view *view)
{
	struct position *at = dump->at;
	int err;

	if (!at->refreshed && dump->handler->refresh)
		dump->handler->refresh(view);
	at->refreshed = true;

	for (;; at->cursor.id++) {
		struct rdmastat_record record = {};

		err = dump->handler->prepare(view, &at->cursor, &record);
		if (!err)
			err = put_record(dump, view->ibdev, &record);
		rdmastat_record_release(&record);
		if (err)
			return err == -ENOENT ? 0 : err;
	}
}

static int start_device(struct dump *dump, struct rdmastat_view *view)
{
	size_t size = HEAD_SIZE + rdmastat_snapshot_size(view);

	if (size > dump->cb->min_dump_alloc)
		dump->cb->min_dump_alloc = size;

	/* All devices work at once, so that silent ones do not add up. */
	view->no_wait = true;
	if (dump->handler->refresh)
		dump->handler->refresh(view);
	return 0;
}

/* The family's policy has checked the attributes. */
static bool wanted(const struct netlink_callback *cb, const struct rdmastat_view *view)
{
	const struct nlattr *attr;
	bool all = true;
	int rest;

	if (!net_eq(view->net, &init_net) && !rdma_dev_access_netns(view->ibdev, view->net))
		return false;

	nlmsg_for_each_attr(attr, cb->nlh, GENL_HDRLEN, rest) {
		if (nla_type(attr) != RDMASTAT_A_DEV_INDEX)
			continue;
		if (nla_get_u32(attr) == view->ibdev->index)
			return true;
		all = false;
	}
	return all;
}

static const struct nlattr *find_attr(const struct netlink_callback *cb, int type)
{
	return nlmsg_find_attr(cb->nlh, GENL_HDRLEN, type);
}

static struct rdmastat_owner_filter owner_filter(const struct netlink_callback *cb)
{
	const struct nlattr *kind = find_attr(cb, RDMASTAT_A_OWNER_KIND);
	const struct nlattr *since = find_attr(cb, RDMASTAT_A_SINCE);
	const struct nlattr *id = find_attr(cb, RDMASTAT_A_OWNER_ID);

	return (struct rdmastat_owner_filter){
		.one = kind,
		.kind = kind ? array_index_nospec(nla_get_u32(kind), RDMASTAT_OWNER_MAX + 1) : 0,
		.id = id ? nla_get_u64(id) : 0,
		.since_ms = since ? nla_get_u64(since) : 0,
		.no_counters = find_attr(cb, RDMASTAT_A_NO_COUNTERS),
	};
}

static void identify_reader(const struct netlink_callback *cb, struct rdmastat_view *view)
{
	struct rdmastat_creator reader;

	reader = rdmastat_creator_of_task(rdmastat_host_of(view->ibdev), current);
	rdmastat_creator_put(&reader);
	/* On a device that is exclusive to a namespace, anyone is taken for that one. */
	if (reader.owner.kind != RDMASTAT_OWNER_NETNS ||
	    reader.owner.cookie == current->nsproxy->net_ns->net_cookie)
		view->own = reader.owner;
	view->admin = netlink_capable(cb->skb, CAP_NET_ADMIN);
}

/* Go on through the devices that the request wants, until @visit fails. */
static int visit_devices(struct dump *dump,
			 int (*visit)(struct dump *dump, struct rdmastat_view *view))
{
	const struct nlattr *max_age = find_attr(dump->cb, RDMASTAT_A_MAX_AGE);
	struct position *at = dump->at;
	unsigned long index = at->dev_index;
	struct rdmastat_view view;
	struct rdmastat_ref ref;
	int err = 0;

	for (; !err && rdmastat_device_get_next(&ref, &index); index++) {
		if (index != at->dev_index)
			*at = (struct position){ .began = at->began, .dev_index = index };

		view = rdmastat_device_view(ref.dev, sock_net(dump->cb->skb->sk));
		view.owners = owner_filter(dump->cb);
		view.ask_driver = find_attr(dump->cb, RDMASTAT_A_ASK_DRIVER);
		view.asked_at = at->began;
		view.as_of = ktime_sub_ms(at->began, max_age ? nla_get_u32(max_age) : 0);
		if (rdmastat_serves(&ref.dev->base, false) && wanted(dump->cb, &view)) {
			if (dump->handler->has_peers)
				identify_reader(dump->cb, &view);
			down_read(&ref.dev->base.provider.rwsem);
			err = visit(dump, &view);
			up_read(&ref.dev->base.provider.rwsem);
		}
		rdmastat_device_put(&ref);
	}
	return err;
}

int rdmastat_genl_start(struct netlink_callback *cb, const struct rdmastat_genl_handler *handler)
{
	struct dump dump = { .cb = cb, .handler = handler, .at = (void *)cb->ctx };

	rdmastat_index_wait_providers();
	dump.at->began = ktime_get();
	visit_devices(&dump, start_device);
	dump.at->dev_index = 0;
	return 0;
}

int rdmastat_genl_dump(struct sk_buff *msg, struct netlink_callback *cb,
		       const struct genl_family *family,
		       const struct rdmastat_genl_handler *handler)
{
	struct dump dump = { msg, cb, family, handler, (void *)cb->ctx };
	int err = visit_devices(&dump, put_records);

	return err == -EMSGSIZE && msg->len ? msg->len : err;
}
