/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The provider API. A provider declares its counters and fetches their raw
 * values. Caching, wrap-around, namespaces, netlink and sysfs are the core's.
 */
#ifndef _RDMASTAT_PROVIDER_H
#define _RDMASTAT_PROVIDER_H

#include <linux/bits.h>
#include <linux/module.h>
#include <linux/stringify.h>
#include <rdma/ib_verbs.h>
#include <uapi/rdmastat.h>

/* The most counters, over all its families, that a provider may declare. */
#define RDMASTAT_MAX_COUNTERS	64
#define RDMASTAT_MAX_FAMILIES	6

/**
 * enum rdmastat_counter_flags - how a counter behaves
 * @RDMASTAT_GAUGE: A level, which may fall. It is shown as read.
 * @RDMASTAT_OPTIONAL: Off until ``rdma stat set`` enables it. It has no sysfs
 *	file.
 * @RDMASTAT_FAILURES: In the family of hardware sets: it rises when a QP of the set
 *	fails. The QPs of that set are then given to ``query_qp``.
 * @RDMASTAT_FLUSHES: In the same: the part of those that an orderly teardown
 *	causes too.
 * @RDMASTAT_RARE: The driver lacks it, and firmware may leave it empty. It is shown
 *	once it is above zero, and has no sysfs file.
 * @RDMASTAT_SUM: A sum whose terms come and go. A fall that is no wrap leaves its
 *	total as it is. It is not polled.
 * @RDMASTAT_LINK_TX: All the bytes or packets that the port has sent. If the driver
 *	has no ``counters`` folder, it fills a standard file there.
 * @RDMASTAT_LINK_RX: The same for those received.
 */
enum rdmastat_counter_flags {
	RDMASTAT_GAUGE		= BIT(0),
	RDMASTAT_OPTIONAL	= BIT(1),
	RDMASTAT_FAILURES	= BIT(2),
	RDMASTAT_FLUSHES	= BIT(3),
	RDMASTAT_RARE		= BIT(4),
	RDMASTAT_SUM		= BIT(5),
	RDMASTAT_LINK_TX	= BIT(6),
	RDMASTAT_LINK_RX	= BIT(7),
};

/**
 * enum rdmastat_unit - what a counter counts
 * @RDMASTAT_EVENTS: Requests, errors and other occurrences.
 * @RDMASTAT_PACKETS: Packets.
 * @RDMASTAT_BYTES: Bytes.
 * @RDMASTAT_PAGES: Pages of the kernel's size.
 * @RDMASTAT_UNITLESS: A number in the firmware's own scale.
 */
enum rdmastat_unit {
	RDMASTAT_EVENTS,
	RDMASTAT_PACKETS,
	RDMASTAT_BYTES,
	RDMASTAT_PAGES,
	RDMASTAT_UNITLESS,
};

/**
 * struct rdmastat_counter - one counter
 * @name: The name that users see.
 * @offset: For the provider's use: where the value is in the reply.
 * @needs: The features, as bits of the provider's choosing, that a device must
 *	have. Without them the counter is absent.
 * @width: Bits in hardware, 1 to 64. When a 64-bit counter falls, it has restarted
 *	from zero. A narrower one has wrapped, unless it cannot have gained that much.
 * @unit: An &enum rdmastat_unit.
 * @flags: Any of &enum rdmastat_counter_flags.
 */
struct rdmastat_counter {
	const char *name;
	u16 offset;
	u16 needs;
	u8 width;
	u8 unit;
	u8 flags;
};

/**
 * enum rdmastat_scope - what a family describes
 * @RDMASTAT_SCOPE_PORT: Each port.
 * @RDMASTAT_SCOPE_DEVICE: The whole device, known as port 0.
 */
enum rdmastat_scope {
	RDMASTAT_SCOPE_PORT,
	RDMASTAT_SCOPE_DEVICE,
};

/**
 * struct rdmastat_family - the counters that one query fills
 * @name: A word for messages.
 * @scope: Ports or the device.
 * @counters: The counters. Where the driver has counters of its own, it decides
 *	names and order: these replace their namesakes, and of the rest only
 *	optional and rare ones are added.
 * @num_counters: The length of @counters.
 * @query: Store the raw value of each ``counters[i]`` in ``values[i]``. Return
 *	how many were stored (later ones become absent), or a negative errno.
 *	Never reset the hardware. Runs on a workqueue and may sleep for as long
 *	as the firmware takes. Calls for one family and port never overlap;
 *	others may. Not called while all of @counters are disabled.
 * @by_driver: There is no @query. The driver fills its namesakes of @counters,
 *	which only say how those behave.
 */
struct rdmastat_family {
	const char *name;
	enum rdmastat_scope scope;
	const struct rdmastat_counter *counters;
	unsigned int num_counters;
	int (*query)(void *priv, u32 port, u64 *values);
	bool by_driver;
};

/**
 * struct rdmastat_set_ops - counting QPs in sets
 * @family: What a set counts.
 * @create: For software sets: return the state of a new, zeroed set, or an
 *	ERR_PTR(). May sleep.
 * @destroy: For software sets: free that state, once no caller of
 *	rdmastat_qp_set_state() can still have it. May sleep.
 * @query: As in &struct rdmastat_family, for one set. @id is a hardware set's
 *	and @state a software set's.
 *
 * Without @create, sets are hardware sets: the driver's own, which partition
 * the port. @family is then one of the provider's port families, and counts the
 * QPs that are in no set. The driver must allow a QP to be rebound or destroyed
 * without being unbound first.
 *
 * With @create, sets are software sets: the provider counts by itself, and the
 * port's counters include theirs already. ``family->query`` is not used. While a
 * port has such sets, the core makes one more for the QPs that are in none. Its
 * id is 0, and its readers call @query themselves.
 */
struct rdmastat_set_ops {
	const struct rdmastat_family *family;
	void *(*create)(void *priv);
	void (*destroy)(void *priv, void *state);
	int (*query)(void *priv, u32 id, void *state, u64 *values);
};

/**
 * struct rdmastat_mr_ops - counting for ODP MRs, where the driver does not
 * @family: What is counted. ``family->query`` is not used.
 * @create: Return the state of an ODP MR that has just been registered, or an
 *	ERR_PTR(); it is then shown without counters. May sleep.
 * @destroy: Free that state. The MR may be gone already. May sleep.
 * @query: Store every counter's value. Must not wait for firmware.
 */
struct rdmastat_mr_ops {
	const struct rdmastat_family *family;
	void *(*create)(void *priv, struct ib_mr *mr);
	void (*destroy)(void *priv, void *state);
	void (*query)(void *priv, void *state, u64 *values);
};

/* A flow counter object that uses a slot from here on is never read. */
#define RDMASTAT_MAX_FLOW_SLOTS	1024

/**
 * struct rdmastat_flow_labels - what read_counters() puts where
 * @num_slots: How many slots it needs, or 0 if it must not be called.
 * @slot: For IB_COUNTER_PACKETS and IB_COUNTER_BYTES, a slot with that alone.
 * @times: How many times the driver adds each to its slot. 0 if it is not there.
 */
struct rdmastat_flow_labels {
	u16 num_slots;
	u16 slot[2];
	u16 times[2];
};

/**
 * enum rdmastat_flow_binding - what a count spec did to its counter object
 * @RDMASTAT_FLOW_IGNORED: The driver took no notice of it.
 * @RDMASTAT_FLOW_JOINED: The flow counts there, and the labels stay.
 * @RDMASTAT_FLOW_LABELLED: The flow counts there, and brought new labels.
 */
enum rdmastat_flow_binding {
	RDMASTAT_FLOW_IGNORED,
	RDMASTAT_FLOW_JOINED,
	RDMASTAT_FLOW_LABELLED,
};

/**
 * struct rdmastat_qp_status - what firmware says of one QP
 * @failed: It is in a state of error. Only then does the rest matter.
 * @cause: An &enum ib_wc_status, or RDMASTAT_CAUSE_UNKNOWN.
 * @vendor_err: As in its completion, or 0.
 * @has_acked_psn: @acked_psn is known.
 * @acked_psn: The last PSN that its peer acknowledged, or else the one before its first.
 */
struct rdmastat_qp_status {
	bool failed;
	u8 cause;
	u8 vendor_err;
	bool has_acked_psn;
	u32 acked_psn;
};

/**
 * struct rdmastat_direct_state - a direct QP, as a command leaves it or as firmware has it
 * @type: Its type, if it is being made or described.
 * @mask: Which of @attr are given: IB_QP_STATE always, and of the others IB_QP_PORT,
 *	IB_QP_AV, IB_QP_DEST_QPN and IB_QP_SQ_PSN.
 * @attr: The core adds the path's type and source GID.
 * @set_id: The set that counts it, if it is being described.
 */
struct rdmastat_direct_state {
	enum ib_qp_type type;
	int mask;
	struct ib_qp_attr attr;
	u8 set_id;
};

/**
 * struct rdmastat_command - an application's own command to firmware, for a QP
 * @uobject: What it is for, which may also be a QP of verbs.
 * @set_id: Where it names a set, in the kernel's copy, or NULL. The core writes there.
 * @state: What it does.
 */
struct rdmastat_command {
	struct ib_uobject *uobject;
	u8 *set_id;
	struct rdmastat_direct_state state;
};

struct uverbs_attr_bundle;

/**
 * struct rdmastat_direct_ops - following QPs that applications drive past the driver
 * @object: The id of the driver's uverbs object that such a QP is.
 * @create: The id of the method that makes one.
 * @modify: The id of the method that moves one. Both have a mandatory object attribute.
 * @decode: Fill in the zeroed command. Return false to have it passed on untouched, as
 *	one must be that is short or not for a QP. Must not sleep for long.
 * @identify: Given a uobject's ``object``, return whether it is a QP, with its number.
 *	``stateless`` is for one that has no state to fail in. Must not sleep.
 * @describe: Fill in the zeroed state of a QP that may be destroyed meanwhile. Return 0 or
 *	a negative errno. May wait for firmware.
 * @alloc_set: Return the id of a new hardware set, which the driver will bind to and
 *	free, or a negative errno: -ENOMEM if there is none left. May wait for firmware.
 */
struct rdmastat_direct_ops {
	u16 object;
	u16 create;
	u16 modify;
	bool (*decode)(void *priv, struct uverbs_attr_bundle *attrs, bool creates,
		       struct rdmastat_command *command);
	bool (*identify)(void *priv, const void *object, u32 *qpn, bool *stateless);
	int (*describe)(void *priv, u32 qpn, bool stateless, struct rdmastat_direct_state *state);
	int (*alloc_set)(void *priv);
};

/**
 * enum rdmastat_traffic - what a meter counts
 * @RDMASTAT_TX_PACKETS: Packets sent.
 * @RDMASTAT_TX_BYTES: Their bytes.
 * @RDMASTAT_RX_PACKETS: Packets received.
 * @RDMASTAT_RX_BYTES: Their bytes.
 * @RDMASTAT_NUM_TRAFFIC: How many those are.
 */
enum rdmastat_traffic {
	RDMASTAT_TX_PACKETS,
	RDMASTAT_TX_BYTES,
	RDMASTAT_RX_PACKETS,
	RDMASTAT_RX_BYTES,
	RDMASTAT_NUM_TRAFFIC
};

/**
 * enum rdmastat_obstacle - why a port cannot have meters
 * @RDMASTAT_OBSTACLE_NONE: It can.
 * @RDMASTAT_OBSTACLE_NO_STEERING: The device has no rules that count.
 * @RDMASTAT_OBSTACLE_LINK_LAYER: They are not known to work on this link.
 * @RDMASTAT_OBSTACLE_IPSEC: They would hide packets from IPsec.
 * @RDMASTAT_OBSTACLE_MACSEC: Or from MACsec.
 * @RDMASTAT_OBSTACLE_COUNTERS: Or from the driver's optional counters. The core finds this.
 * @RDMASTAT_OBSTACLE_REFUSED: And this: ``start`` has failed.
 */
enum rdmastat_obstacle {
	RDMASTAT_OBSTACLE_NONE,
	RDMASTAT_OBSTACLE_NO_STEERING,
	RDMASTAT_OBSTACLE_LINK_LAYER,
	RDMASTAT_OBSTACLE_IPSEC,
	RDMASTAT_OBSTACLE_MACSEC,
	RDMASTAT_OBSTACLE_COUNTERS,
	RDMASTAT_OBSTACLE_REFUSED,
};

/**
 * struct rdmastat_meter_ops - counting owners' bytes and packets with steering rules
 * @obstacle: Asked before @start, and every 2 s until @stop. Must not wait for firmware.
 * @start: Return the port's table for the rules, or an ERR_PTR().
 * @stop: Free that. It has no rules.
 * @create: Return the state of a new, zeroed meter, or an ERR_PTR().
 * @destroy: Free that. No rule leads to it.
 * @query: Store its 64-bit values, by &enum rdmastat_traffic, and return 0 or a negative
 *	errno. Runs as a family's ``query`` does.
 * @add_qp: Have the meter count the QP with that number. Return a handle, or an ERR_PTR().
 * @remove_qp: Undo that.
 *
 * All may sleep. Nothing is left when the provider is detached.
 */
struct rdmastat_meter_ops {
	enum rdmastat_obstacle (*obstacle)(void *priv, u32 port);
	void *(*start)(void *priv, u32 port);
	void (*stop)(void *priv, void *table);
	void *(*create)(void *priv);
	void (*destroy)(void *priv, void *state);
	int (*query)(void *priv, void *state, u64 *values);
	void *(*add_qp)(void *priv, void *table, void *state, u32 qpn);
	void (*remove_qp)(void *priv, void *handle);
};

/**
 * enum rdmastat_ethernet - what explains loss on an Ethernet link
 * @RDMASTAT_RX_PAUSE: Pause frames received, of all priorities.
 * @RDMASTAT_TX_PAUSE: Those sent.
 * @RDMASTAT_RX_PAUSE_US: For how many microseconds the peer has paused us.
 * @RDMASTAT_TX_PAUSE_US: For how many we have paused the peer.
 * @RDMASTAT_RX_DISCARDS: Good frames that found no buffer.
 * @RDMASTAT_TX_DISCARDS: Good frames that could not be sent.
 * @RDMASTAT_RX_CRC_ERRORS: Frames with a wrong checksum.
 * @RDMASTAT_FEC_CORRECTED: Blocks that FEC has repaired.
 * @RDMASTAT_FEC_UNCORRECTABLE: Those that it could not.
 * @RDMASTAT_LINK_DOWN_EVENTS: How often the link has gone down.
 * @RDMASTAT_NUM_ETHERNET: How many those are.
 */
enum rdmastat_ethernet {
	RDMASTAT_RX_PAUSE,
	RDMASTAT_TX_PAUSE,
	RDMASTAT_RX_PAUSE_US,
	RDMASTAT_TX_PAUSE_US,
	RDMASTAT_RX_DISCARDS,
	RDMASTAT_TX_DISCARDS,
	RDMASTAT_RX_CRC_ERRORS,
	RDMASTAT_FEC_CORRECTED,
	RDMASTAT_FEC_UNCORRECTABLE,
	RDMASTAT_LINK_DOWN_EVENTS,
	RDMASTAT_NUM_ETHERNET
};

/**
 * struct rdmastat_link_ops - reading a port's link
 * @query_state: Fill in the state, the physical state, and the active width and speed.
 *	Return 0 or a negative errno: -EOPNOTSUPP to have the driver asked.
 * @query_ethernet: Store the zeroed values, by &enum rdmastat_ethernet. Return 0 or a
 *	negative errno: -EOPNOTSUPP if the port has none.
 *
 * Both run as a family's ``query`` does.
 */
struct rdmastat_link_ops {
	int (*query_state)(void *priv, u32 port, struct ib_port_attr *attr);
	int (*query_ethernet)(void *priv, u32 port, u64 *values);
};

/**
 * struct rdmastat_attachment - what a provider says of one device
 * @priv: Passed to every later callback.
 * @features: Compared with each counter's ``needs``.
 * @max_sets: How many sets the device can have, besides the default one.
 * @reason: On failure, why the device is declined. A string constant.
 * @reports_failures: rdmastat_qp_error() is called for every QP that fails.
 * @ignores_direct: The device has direct QPs, and the provider was told to leave them.
 * @default_set: With @direct, the id of the set that counts the QPs that are in no other.
 * @direct: Optional, with hardware sets.
 * @meters: Optional, with hardware sets.
 * @default_sets: Optional. In place of @default_set, one for each port from the first.
 * @admit: Optional. Asked before a port or its link is read through the driver, and told
 *	whether queries have timed out. Return 0, or -EBUSY to spare firmware the command.
 * @link: Optional. Without it, the link is read through the driver.
 * @uplink: If the other ports represent functions, the one that has a link. Else 0.
 * @no_link_errors: Firmware refuses the driver's query of the link's error counters.
 * @bonded: The device stands for all the functions of its adapter.
 * @variant: Optional. It serves the device in the provider's place, and has the same
 *	name, driver and ``attach``.
 */
struct rdmastat_attachment {
	void *priv;
	u16 features;
	unsigned int max_sets;
	const char *reason;
	bool reports_failures;
	bool ignores_direct;
	u8 default_set;
	const struct rdmastat_direct_ops *direct;
	const struct rdmastat_meter_ops *meters;
	const u8 *default_sets;
	int (*admit)(void *priv, bool timed_out);
	const struct rdmastat_link_ops *link;
	u32 uplink;
	bool no_link_errors;
	bool bonded;
	const struct rdmastat_provider *variant;
};

/**
 * struct rdmastat_provider - the counters of one driver's devices
 * @name: A word for messages.
 * @driver_id: The driver. Each has one provider at most.
 * @families: The port and device families, in the order that users see.
 * @num_families: The length of @families.
 * @sets: Optional. Without it, sets are read through the driver.
 * @mrs: Optional. Without it, an ODP MR has the driver's counters.
 * @decode_flow: Optional; without it, flow counters are listed and never read.
 *	The driver has accepted a flow: decode the binding data in the udata for
 *	its nth count spec, from 0, into the zeroed labels. Runs in the caller's
 *	process, whose memory may have changed since the driver checked it.
 * @min_interval_ms: If not zero, queries to a device are made one at a time and
 *	at least this far apart. Like @on_demand, this outlasts the provider.
 * @on_demand: Query only for a reader. Otherwise families with counters of
 *	fewer than 64 bits are also polled, so that no wrap is missed.
 * @attach: Fill in the zeroed attachment and return 0, or decline the device
 *	with a reason and a negative errno. A declined device is read through
 *	its driver. -EOPNOTSUPP means that it is not one for this provider; any
 *	other errno is reported as a fault and, unless it is -ETIMEDOUT, the
 *	device is offered again later. May sleep and use kernel verbs. Calls for
 *	different devices may overlap.
 * @detach: Optional. Undo @attach. No other callback for the device is running
 *	or will run, and the device still answers.
 * @query_qp: Optional; without it, the driver's is used. Fill in the zeroed status
 *	of the QP with that number, which may be destroyed meanwhile. Return 0 or a
 *	negative errno. Runs as a family's ``query`` does.
 */
struct rdmastat_provider {
	const char *name;
	enum rdma_driver_id driver_id;
	const struct rdmastat_family * const *families;
	unsigned int num_families;
	const struct rdmastat_set_ops *sets;
	const struct rdmastat_mr_ops *mrs;
	enum rdmastat_flow_binding (*decode_flow)(const struct ib_flow_attr *attr,
						  struct ib_udata *udata, unsigned int nth,
						  struct rdmastat_flow_labels *labels);
	unsigned int min_interval_ms;
	bool on_demand;
	int (*attach)(struct ib_device *ibdev, struct rdmastat_attachment *att);
	void (*detach)(void *priv);
	int (*query_qp)(void *priv, u32 qpn, struct rdmastat_qp_status *status);
};

int rdmastat_register_provider(const struct rdmastat_provider *provider);
void rdmastat_unregister_provider(const struct rdmastat_provider *provider);
void *rdmastat_qp_set_state(const struct ib_qp *qp);
void *rdmastat_qp_state(const struct ib_qp *qp, u32 **scratch);
void *rdmastat_qpn_set_state(const struct ib_device *ibdev, u32 qpn);
const struct ib_qp *rdmastat_qp_by_number(const struct ib_device *ibdev, u32 qpn);
void rdmastat_qp_error(const struct ib_qp *qp, u8 cause, u8 acked);

/**
 * module_rdmastat_provider() - the init and exit of a module that is a provider
 * @provider: Its &struct rdmastat_provider.
 */
#define module_rdmastat_provider(provider) \
	module_driver(provider, rdmastat_register_provider, rdmastat_unregister_provider)

/**
 * MODULE_ALIAS_RDMASTAT() - have a provider loaded when its device appears
 * @number: Its &enum rdma_driver_id as a literal, since an enum cannot be
 *	stringified. Check it with static_assert().
 */
#define MODULE_ALIAS_RDMASTAT(number) \
	MODULE_ALIAS("rdmastat-driver-" __stringify(number))

#endif
