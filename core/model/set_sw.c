// SPDX-License-Identifier: GPL-2.0
/* Sets that a provider counts by itself. They exist only with that provider. */
#include "set_default.h"
#include "set_sw.h"

static int sw_sets_describe(struct rdmastat_layout **layout, const struct rdmastat_port *port,
			    const struct rdmastat_family *family)
{
	*layout = rdmastat_layout_alloc(NULL, family->num_counters);
	if (!*layout)
		return -ENOMEM;

	rdmastat_layout_add_family(*layout, family, port->base->provider.attachment.features);
	rdmastat_layout_add_rare(*layout, family, port->base->provider.attachment.features);
	return 0;
}

static int sw_set_create(struct rdmastat_set *set, const struct rdma_restrack_entry *parent)
{
	struct rdmastat_sets *sets = set->sets;
	int err, id = ida_alloc_min(&sets->ids, 1, GFP_NOIO);

	if (id < 0)
		return id;

	err = rdmastat_default_set_get(sets, set->key.port);
	if (err)
		goto err_id;

	set->id = id;
	set->state = sets->ops->create(sets->base->provider.attachment.priv);
	if (!IS_ERR(set->state))
		return 0;

	err = PTR_ERR(set->state);
	rdmastat_default_set_put(sets, set->key.port);
err_id:
	ida_free(&sets->ids, id);
	return err;
}

static void sw_set_destroy(struct rdmastat_set *set)
{
	struct rdmastat_sets *sets = set->sets;

	sets->ops->destroy(sets->base->provider.attachment.priv, set->state);
	rdmastat_default_set_put(sets, set->key.port);
	ida_free(&sets->ids, set->id);
}

const struct rdmastat_set_backend rdmastat_sw_sets = {
	.describe = sw_sets_describe,
	.create = sw_set_create,
	.destroy = sw_set_destroy,
	.read = rdmastat_set_read_provider,
};
