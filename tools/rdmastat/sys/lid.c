// SPDX-License-Identifier: GPL-2.0
/* The local end of a connection that goes by LIDs. No verb names it. */
#include "model/address.h"
#include "sys/lid.h"
#include "sys/sysfs.h"

static const char *read_lid(struct obstack *arena, const struct record *record)
{
	const char *port = arena_printf(arena, RDMA_CLASS "/%s/ports/%u", record->ifname,
					record->key.port);
	unsigned long lid = strtoul(sysfs_read(arena, port, "lid") ?: "", NULL, 0);

	return lid ? address_of_lid(arena_zalloc(arena, ADDRESS_SIZE), lid) : NULL;
}

static bool goes_by_lid(const struct record *failure, const struct device *device)
{
	return failure->key.ifindex == device->ifindex && failure->connection->peer_lid &&
	       !failure->connection->has_gid_index;
}

/* Each read asks firmware, so there is one for each port. */
void lid_find_local(struct sample *sample)
{
	for_each(const struct device, device, sample->devices) {
		/* A device that is elsewhere has no files here, and so no ports. */
		for (uint32_t port = 1; port <= device->num_ports; port++) {
			const char *lid = NULL;
			bool asked = false;

			for_each(struct record, failure, sample->records[RECORD_FAILURE]) {
				if (failure->key.port != port || !goes_by_lid(failure, device))
					continue;
				lid = asked ? lid : read_lid(&sample->arena, failure);
				asked = true;
				failure->connection->local = lid;
			}
		}
	}
}
