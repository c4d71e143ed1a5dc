// SPDX-License-Identifier: GPL-2.0
/* The state and the counters of a port's link, and the queries that fill them. */
#include "link.h"

/* Drivers log each refusal. After this many, only a reader of that very file asks again. */
#define MAX_REFUSALS	3

#define ETHERNET_DESC(index, name) \
	[RDMASTAT_NUM_PMA + RDMASTAT_##index] = { name }

const struct rdma_stat_desc rdmastat_link_descs[RDMASTAT_LINK_COUNTERS] = {
#define PMA_COUNTER(name, ...)	{ #name },
#include "../ib/pma.def"
	ETHERNET_DESC(RX_PAUSE, "rx_pause_frames"),
	ETHERNET_DESC(TX_PAUSE, "tx_pause_frames"),
	ETHERNET_DESC(RX_PAUSE_US, "rx_pause_duration"),
	ETHERNET_DESC(TX_PAUSE_US, "tx_pause_duration"),
	ETHERNET_DESC(RX_DISCARDS, "rx_discards_phy"),
	ETHERNET_DESC(TX_DISCARDS, "tx_discards_phy"),
	ETHERNET_DESC(RX_CRC_ERRORS, "rx_crc_errors_phy"),
	ETHERNET_DESC(FEC_CORRECTED, "fec_corrected_blocks"),
	ETHERNET_DESC(FEC_UNCORRECTABLE, "fec_uncorrectable_blocks"),
	ETHERNET_DESC(LINK_DOWN_EVENTS, "link_down_events_phy"),
};

/* A mask of them is returned in an int. */
static_assert(ARRAY_SIZE(rdmastat_link_descs) < BITS_PER_TYPE(int));

const char * const rdmastat_link_part_names[RDMASTAT_LINK_PARTS] = {
	[RDMASTAT_LINK_STATE] = "link-state",
	[RDMASTAT_LINK_ERRORS] = "link-errors",
	[RDMASTAT_LINK_TRAFFIC] = "link-data",
	[RDMASTAT_LINK_ETHERNET] = "link-eth",
};

/* As in ib_core, a speed that is not known is taken for the lowest. @name may be NULL. */
unsigned int rdmastat_link_lane_mbps(u16 speed, const char **name)
{
	/* By the bit of enum ib_port_speed. */
	static const struct {
		const char *name;
		unsigned int mbps;
	} lanes[] = {
		{ "SDR", 2500 }, { "DDR", 5000 }, { "QDR", 10000 }, { "FDR10", 10000 },
		{ "FDR", 14000 }, { "EDR", 25000 }, { "HDR", 50000 }, { "NDR", 100000 },
		{ "XDR", 200000 },
	};
	unsigned int bit = 0;

	if (is_power_of_2(speed) && speed < BIT(ARRAY_SIZE(lanes)))
		bit = ilog2(speed);
	if (name)
		*name = lanes[bit].name;
	return lanes[bit].mbps;
}

static const struct rdmastat_attachment *attachment_of(const struct rdmastat_link *link)
{
	static const struct rdmastat_attachment none;

	return link->base->provider.ops ? &link->base->provider.attachment : &none;
}

static bool is_active(const struct rdmastat_link *link)
{
	return link->state.state >= IB_PORT_ACTIVE;
}

static int read_state(struct rdmastat_link *link, ktime_t began)
{
	const struct rdmastat_attachment *att = attachment_of(link);
	struct ib_port_attr attr = {};
	int err = -EOPNOTSUPP;

	if (att->link)
		err = att->link->query_state(att->priv, link->port, &attr);
	if (err == -EOPNOTSUPP)
		err = ib_query_port(link->base->ibdev, link->port, &attr);
	if (err)
		return err;

	mutex_lock(&link->base->lock);
	link->state = (struct rdmastat_link_state){
		attr.state, attr.phys_state, attr.active_width, attr.active_speed
	};
	if (is_active(link)) {
		link->history.was_active = true;
		link->history.dismissed = false;
		/* A driver sends no event for a link that comes up while it is registering. */
		if (ktime_after(began, link->changed_at))
			rdmastat_link_note_up(link);
	}
	mutex_unlock(&link->base->lock);
	return 0;
}

/* Returns a mask of the @values that it has stored, or a negative errno. */
static int fetch(struct rdmastat_link *link, enum rdmastat_link_part part, u64 *values,
		 u32 *saturated)
{
	const struct rdmastat_attachment *att = attachment_of(link);
	int err;

	if (part == RDMASTAT_LINK_ERRORS)
		return rdmastat_pma_read_errors(link->base->ibdev, link->port, values, saturated);
	if (part == RDMASTAT_LINK_TRAFFIC)
		return rdmastat_pma_read_traffic(link->base->ibdev, link->port,
						 &link->pma_capabilities, values, saturated);

	err = att->link->query_ethernet(att->priv, link->port, values + RDMASTAT_NUM_PMA);
	return err ?: GENMASK(RDMASTAT_LINK_COUNTERS - 1, RDMASTAT_NUM_PMA);
}

/* None of them wraps, so one that falls has been cleared, as a subnet manager may do. */
static int read_counters(struct rdmastat_link *link, enum rdmastat_link_part part)
{
	struct rdmastat_link_history *history = &link->history;
	u64 values[RDMASTAT_LINK_COUNTERS] = {};
	u32 saturated = 0;
	unsigned int i;
	int stored;

	stored = fetch(link, part, values, &saturated);
	if (stored < 0)
		return stored;

	mutex_lock(&link->base->lock);
	for (i = 0; i < RDMASTAT_LINK_COUNTERS; i++) {
		if (!(stored & BIT(i)))
			continue;
		if (values[i] < history->raw[i])
			history->cleared[i] += history->raw[i];
		history->raw[i] = values[i];
	}
	history->known |= stored;
	link->saturated = (link->saturated & ~stored) | saturated;
	mutex_unlock(&link->base->lock);
	return 0;
}

static void run_query(struct rdmastat_query *query)
{
	struct rdmastat_link_query *of_link = container_of(query, typeof(*of_link), query);
	struct rdmastat_link *link = of_link->link;
	enum rdmastat_link_part part = of_link - link->queries;
	ktime_t began = rdmastat_query_begin(query);
	int err = rdmastat_admit(link->base);

	if (!err)
		err = part == RDMASTAT_LINK_STATE ? read_state(link, began) :
						    read_counters(link, part);

	mutex_lock(&link->base->lock);
	of_link->answered |= !err;
	/* What a port has never had is no fault. A virtual function has no error counters. */
	if (!of_link->answered && part != RDMASTAT_LINK_STATE && err != -EBUSY &&
	    err != -ETIMEDOUT) {
		of_link->refusals++;
		err = 0;
	}
	rdmastat_query_end(query, rdmastat_link_part_names[part], began, err);
	mutex_unlock(&link->base->lock);
}

void rdmastat_link_init(struct rdmastat_link *link, struct rdmastat_base *base, u32 port)
{
	struct rdmastat_link_query *query;

	link->base = base;
	link->port = port;
	mutex_init(&link->files_lock);
	for (query = link->queries; query < link->queries + RDMASTAT_LINK_PARTS; query++) {
		query->link = link;
		rdmastat_query_init(&query->query, &base->scheduler, run_query, &query->stats);
	}
}

/* The parts that are worth asking for. Neither the device nor a representor has any. */
unsigned long rdmastat_link_parts(const struct rdmastat_link *link)
{
	const struct rdmastat_attachment *att = attachment_of(link);
	unsigned long parts = BIT(RDMASTAT_LINK_STATE);
	struct ib_device *ibdev = link->base->ibdev;
	unsigned int i;

	lockdep_assert_held(&link->base->lock);

	if (!link->port || (att->uplink && att->uplink != link->port))
		return 0;

	if (ibdev->ops.process_mad)
		parts |= BIT(RDMASTAT_LINK_TRAFFIC);
	if (ibdev->ops.process_mad && !att->no_link_errors)
		parts |= BIT(RDMASTAT_LINK_ERRORS);
	if (att->link && rdma_port_get_link_layer(ibdev, link->port) == IB_LINK_LAYER_ETHERNET)
		parts |= BIT(RDMASTAT_LINK_ETHERNET);
	for (i = 0; i < RDMASTAT_LINK_PARTS; i++)
		if (!link->queries[i].answered && link->queries[i].refusals >= MAX_REFUSALS)
			parts &= ~BIT(i);
	return parts;
}

void rdmastat_link_add_queries(struct rdmastat_link *link, unsigned long parts,
			       struct rdmastat_refresh *refresh)
{
	unsigned int i;

	for_each_set_bit(i, &parts, RDMASTAT_LINK_PARTS)
		rdmastat_refresh_add(refresh, &link->queries[i].query);
}

/* Have its files read once, so that they have last values when firmware falls silent. */
void rdmastat_link_prime(struct rdmastat_link *link)
{
	struct rdmastat_refresh ever = { .since = KTIME_MIN + 1 };

	rdmastat_link_add_queries(link, rdmastat_link_parts(link) & ~BIT(RDMASTAT_LINK_ETHERNET),
				  &ever);
}

void rdmastat_link_note_up(struct rdmastat_link *link)
{
	lockdep_assert_held(&link->base->lock);

	if (link->up)
		return;

	link->up = true;
	link->changed_at = ktime_get();
	if (link->history.dropped_at && !link->history.returned_at)
		link->history.returned_at = ktime_get_real();
}

/* A port reports an error on its way up too, when it begins to wait for a subnet manager. */
void rdmastat_link_note_down(struct rdmastat_link *link)
{
	lockdep_assert_held(&link->base->lock);

	if (!link->up)
		return;

	link->up = false;
	link->changed_at = ktime_get();
	link->history.dropped_at = ktime_get_real();
	link->history.returned_at = 0;
}

/* A port that has never been up may just have no cable. */
bool rdmastat_link_is_lost(const struct rdmastat_link *link)
{
	return link->queries[RDMASTAT_LINK_STATE].answered && !is_active(link) &&
	       !link->history.dismissed &&
	       (link->history.was_active || rdmastat_link_total(link, RDMASTAT_PMA_link_downed));
}
