/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_GENL_H
#define _RDMASTAT_SYS_GENL_H

#include "model/config.h"

#define NOT_LOADED_MESSAGE	"the module is not loaded, try \"modprobe rdmastat\""

/* Beside a bit for each kind of record: every device, and what its problems are told by. */
#define WITH_DEVICES		BIT(NUM_RECORD_KINDS)
/* Of owners: only their names, and only the caller's own. */
#define ONLY_NAMES		BIT(NUM_RECORD_KINDS + 1)
#define ONLY_OWN		BIT(NUM_RECORD_KINDS + 2)
/* So that a port has all that its parts do. */
#define PORTS_LAST		BIT(NUM_RECORD_KINDS + 3)
/* Beside owners: the records of their failures, if they have had any. */
#define WITH_FAILURES		BIT(NUM_RECORD_KINDS + 4)
/*
 * Of QPs or failures: look at each QP, on a device that tells in no other way. Of raw
 * values: the driver's.
 */
#define ASK_DRIVER		BIT(NUM_RECORD_KINDS + 5)
/* Beside the devices: those that have vanished. */
#define WITH_VANISHED		BIT(NUM_RECORD_KINDS + 6)
/* Of ports: the values that both the provider and the driver read, as firmware has them. */
#define RAW_VALUES		BIT(NUM_RECORD_KINDS + 7)
/* Beside failures, in place of all links: those, only if an outage could explain a failure. */
#define WITH_OUTAGES		BIT(NUM_RECORD_KINDS + 8)

struct sample *genl_try_sample(const struct filter *filter, unsigned int wanted);
struct sample *genl_sample(const struct filter *filter, unsigned int wanted);
struct sample *genl_fresh_sample(const struct filter *filter, unsigned int wanted);
void genl_need_owners(const struct sample *sample);
void genl_need_links(const struct sample *sample);
int genl_dismiss(uint32_t ifindex, uint32_t port);
int genl_forget_cgroup(uint32_t ifindex, uint64_t id);

int genl_get_owner_bytes(struct port_id id, struct obstack *arena, unsigned int *on,
			 const char **why);
int genl_set_owner_bytes(struct port_id id, unsigned int on);

#endif
