// SPDX-License-Identifier: GPL-2.0
/*
 * Answering the readers of a port's "counters" folder and of its state. ib_core asks firmware
 * anew for each file, and waits for as long as that takes. Management packets do not come here.
 */
#include "../ib/port_file.h"
#include "../model/file.h"
#include "hooks.h"

enum { FILE_STATE = RDMASTAT_NUM_PMA, FILE_PHYS_STATE, FILE_RATE };

static ssize_t show(struct ib_device *ibdev, u32 port, struct ib_port_attribute *attr, char *buf);

#define LINK_FILE(file)	{ .attr = { .name = #file, .mode = 0444 }, .show = show }

/* A reader may have one of these after its device has gone, so they are the module's. */
static struct ib_port_attribute files[RDMASTAT_LINK_FILES] = {
#define PMA_COUNTER(name, ...)	LINK_FILE(name),
#include "../ib/pma.def"
	LINK_FILE(state),
	LINK_FILE(phys_state),
	LINK_FILE(rate),
};

static const char *folder_of(unsigned int file)
{
	return file < RDMASTAT_NUM_PMA ? "counters" : NULL;
}

static ssize_t emit_state(char *buf, u8 state)
{
	static const char * const names[] = {
		"NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER",
	};

	return sysfs_emit(buf, "%u: %s\n", state,
			  state < ARRAY_SIZE(names) ? names[state] : "UNKNOWN");
}

static ssize_t emit_phys_state(char *buf, u8 state)
{
	static const char * const names[] = {
		"<unknown>", "Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp",
		"LinkErrorRecovery", "Phy Test",
	};

	return sysfs_emit(buf, "%u: %s\n", state, names[state < ARRAY_SIZE(names) ? state : 0]);
}

static ssize_t emit_rate(char *buf, const struct rdmastat_link_state *state)
{
	int lanes = ib_width_enum_to_int(state->width);
	const char *name;
	int mbps = lanes * rdmastat_link_lane_mbps(state->speed, &name);

	/* ib_core refuses the read, whereupon node_exporter gives up on the whole node. */
	if (lanes < 0)
		return sysfs_emit(buf, "0 Gb/sec (unknown)\n");
	return sysfs_emit(buf, "%d%s Gb/sec (%dX %s)\n", mbps / 1000, mbps % 1000 ? ".5" : "",
			  lanes, name);
}

static ssize_t answer(struct rdmastat_port *port, unsigned int file, char *buf)
{
	struct rdmastat_link_state state;
	u64 value;
	int err;

	if (file < RDMASTAT_NUM_PMA) {
		err = rdmastat_file_read_counter(port, file, &value);
		return err ?: sysfs_emit(buf, "%llu\n", value);
	}

	err = rdmastat_file_read_state(port, file, &state);
	if (err)
		return err;
	if (file == FILE_STATE)
		return emit_state(buf, state.state);
	return file == FILE_RATE ? emit_rate(buf, &state) : emit_phys_state(buf, state.phys_state);
}

static ssize_t show(struct ib_device *ibdev, u32 port, struct ib_port_attribute *attr, char *buf)
{
	struct rdmastat_call call;
	struct rdmastat_device *dev = rdmastat_call_enter(&call, ibdev);
	unsigned int file = attr - files;

	if (dev)
		return rdmastat_call_leave(&call, answer(&dev->ports[port], file, buf));

	/* The file has been given back since its reader looked. */
	attr = rdmastat_port_file_find(ibdev, port, folder_of(file), attr->attr.name);
	return rdmastat_call_leave(&call, attr ? attr->show(ibdev, port, attr, buf) : -ENODEV);
}

void rdmastat_hook_links(struct rdmastat_device *dev)
{
	struct ib_device *ibdev = dev->base.ibdev;
	struct rdmastat_port *port;
	unsigned int i;

	rdmastat_for_each_port(port, dev)
		for (i = 0; port->num && i < ARRAY_SIZE(files); i++)
			if (!folder_of(i) || ibdev->ops.process_mad)
				port->link.stock_files[i] =
					rdmastat_port_file_swap(ibdev, port->num, folder_of(i),
								&files[i]);
}

void rdmastat_unhook_links(struct rdmastat_device *dev)
{
	struct ib_port_attribute *stock;
	struct rdmastat_port *port;
	unsigned int i;

	rdmastat_for_each_port(port, dev) {
		for (i = 0; i < ARRAY_SIZE(files); i++) {
			stock = port->link.stock_files[i];
			if (stock)
				rdmastat_port_file_swap(dev->base.ibdev, port->num, folder_of(i),
							stock);
			port->link.stock_files[i] = NULL;
		}
	}
}
