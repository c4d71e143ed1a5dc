/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_LINK_H
#define _RDMASTAT_MODEL_LINK_H

#include "model/sample.h"

/* The values that links_add_bytes() adds. */
#define LINK_TX_BYTES	"link_tx_bytes"
#define LINK_RX_BYTES	"link_rx_bytes"

const char *link_state_name(const struct link *link);
const char *link_phys_state_name(const struct link *link);
const char *link_layer_name(const struct link *link);
const char *link_describe_outage(struct obstack *arena, const struct link *link);
bool link_is_active(const struct link *link);
bool link_has_rate(const struct link *link);
bool link_awaits_manager(const struct link *link);
bool link_counts_errors(const struct record *link);
const struct value *link_first_stuck(const struct record *link);
bool links_need_ports(const struct sample *sample);
void links_add_bytes(struct sample *sample);

#endif
