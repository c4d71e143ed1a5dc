/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_NLDEV_H
#define _RDMASTAT_SYS_NLDEV_H

#include "model/config.h"

struct sample *nldev_all_devices(void);
void nldev_list_devices(struct sample *sample, const struct filter *filter);

/* These return 0 or an errno. */
int nldev_get_auto(struct port_id id, uint32_t *mode);
int nldev_set_auto(struct port_id id, uint32_t mode);
int nldev_get_optional(struct port_id id, struct obstack *arena,
		       struct optional_counter **supported, struct optional_counter **enabled);
int nldev_set_optional(struct port_id id, const struct optional_counter *enabled);

#endif
