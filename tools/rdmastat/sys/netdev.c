// SPDX-License-Identifier: GPL-2.0
/* What the network stack knows of a link, where the module has no provider to ask. */
#include <dirent.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>

#include "sys/netdev.h"
#include "sys/netlink.h"
#include "sys/sysfs.h"

static const struct {
	const char *counter, *file;
} files[] = {
	{ "rx_discards_phy", "statistics/rx_missed_errors" },
	{ "tx_discards_phy", "statistics/tx_dropped" },
	{ "rx_crc_errors_phy", "statistics/rx_crc_errors" },
	{ "link_down_events_phy", "carrier_down_count" },
};

/* A driver leaves out what it does not count. For FEC, the total comes before the lanes. */
static const struct question {
	uint8_t cmd;
	uint16_t header, stats;
	struct {
		const char *counter;
		uint16_t attr;
	} answers[2];
} questions[] = {
	{ ETHTOOL_MSG_PAUSE_GET, ETHTOOL_A_PAUSE_HEADER, ETHTOOL_A_PAUSE_STATS, {
		{ "rx_pause_frames", ETHTOOL_A_PAUSE_STAT_RX_FRAMES },
		{ "tx_pause_frames", ETHTOOL_A_PAUSE_STAT_TX_FRAMES },
	} },
	{ ETHTOOL_MSG_FEC_GET, ETHTOOL_A_FEC_HEADER, ETHTOOL_A_FEC_STATS, {
		{ "fec_corrected_blocks", ETHTOOL_A_FEC_STAT_CORRECTED },
		{ "fec_uncorrectable_blocks", ETHTOOL_A_FEC_STAT_UNCORR },
	} },
};

struct inquiry {
	struct sample *sample;
	struct record *link;
	const struct question *question;
};

static int on_reply(const struct nlmsghdr *nlh, void *data)
{
	const struct inquiry *inquiry = data;
	const struct question *question = inquiry->question;
	const struct nlattr *value, *stats = netlink_find(nlh, GENL_HDRLEN, question->stats);

	for (size_t i = 0; stats && i < ARRAY_SIZE(question->answers); i++) {
		value = netlink_find_nested(stats, question->answers[i].attr);
		if (value && mnl_attr_get_payload_len(value) >= sizeof(uint64_t))
			sample_add_value(inquiry->sample, inquiry->link,
					 question->answers[i].counter, mnl_attr_get_u64(value),
					 false);
	}
	return MNL_CB_OK;
}

static void ask_ethtool(struct sample *sample, struct record *link)
{
	struct inquiry inquiry = { sample, link, questions };
	struct netlink_family family;
	struct nlattr *header;
	struct nlmsghdr *nlh;

	if (netlink_find_family(ETHTOOL_GENL_NAME, &family))
		return;

	for (; inquiry.question < questions + ARRAY_SIZE(questions); inquiry.question++) {
		nlh = netlink_genl_request(family.id, ETHTOOL_GENL_VERSION, inquiry.question->cmd,
					   NLM_F_ACK);
		header = mnl_attr_nest_start(nlh, inquiry.question->header);
		mnl_attr_put_strz(nlh, ETHTOOL_A_HEADER_DEV_NAME, link->link->netdev);
		mnl_attr_put_u32(nlh, ETHTOOL_A_HEADER_FLAGS, ETHTOOL_FLAG_STATS);
		mnl_attr_nest_end(nlh, header);
		netlink_talk(NETLINK_GENERIC, on_reply, &inquiry);
	}
}

static void read_files(struct sample *sample, struct record *link)
{
	const char *folder = arena_printf(&sample->arena, "/sys/class/net/%s", link->link->netdev);

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const char *text = sysfs_read(&sample->arena, folder, files[i].file);

		if (text)
			sample_add_value(sample, link, files[i].counter, strtoull(text, NULL, 10),
					 false);
	}
}

/* ib_core does not know a port's IPoIB interface. Those for partitions have longer names. */
static const char *find_ipoib(struct obstack *arena, const struct record *link)
{
	const char *folder = arena_printf(arena, RDMA_CLASS "/%s/device/net", link->ifname);
	const char *port, *best = NULL;
	DIR *netdevs = opendir(folder);
	struct dirent *entry;

	if (!netdevs)
		return NULL;
	while ((entry = readdir(netdevs))) {
		port = sysfs_read(arena, folder, arena_printf(arena, "%s/dev_port", entry->d_name));
		if (port && strtoul(port, NULL, 10) + 1 == link->key.port &&
		    (!best || strlen(entry->d_name) < strlen(best)))
			best = arena_printf(arena, "%s", entry->d_name);
	}
	closedir(netdevs);
	return best;
}

void netdev_complete_links(struct sample *sample)
{
	for_each(struct record, link, sample->records[RECORD_LINK]) {
		struct device *device = sample_device(sample, link->key.ifindex, link->ifname);

		if (!link->link->ethernet && !device->elsewhere)
			link->link->netdev = find_ipoib(&sample->arena, link);
		/* mlx5 would ask its firmware, and hold up all networking if that is silent. */
		if (link->link->ethernet && link->link->netdev && sample->caller.sees_node &&
		    device->driver != DRIVER_MLX5) {
			ask_ethtool(sample, link);
			read_files(sample, link);
		}
	}
}
