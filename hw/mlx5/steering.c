// SPDX-License-Identifier: GPL-2.0
/*
 * Counting bytes with flow steering: a table each way, with a rule for each QP that
 * leads to its owner's flow counter.
 */
#include <compat/mlx5.h>
#include <linux/slab.h>

#include "mlx5.h"

/* Firmware keeps tables in host memory, so we do not ask for one of all its QPs. */
#define LOG_MAX_RULES	20U

enum way { TX, RX, NUM_WAYS };

struct tables {
	struct mlx5_flow_table *table[NUM_WAYS];
	struct mlx5_flow_group *group[NUM_WAYS];
};

struct meter {
	struct mlx5_fc *counter[NUM_WAYS];
};

struct rules {
	struct mlx5_flow_handle *rule[NUM_WAYS];
};

static struct mlx5_flow_namespace *namespace_of(struct mlx5_core_dev *mdev, enum way way)
{
	return mlx5_get_flow_namespace(mdev, way == TX ? MLX5_FLOW_NAMESPACE_RDMA_TX_COUNTERS :
							 MLX5_FLOW_NAMESPACE_RDMA_RX_COUNTERS);
}

static void set_qpn(void *match, enum way way, u32 qpn)
{
	if (way == TX)
		MLX5_SET(fte_match_param, match, misc_parameters.source_sqn, qpn);
	else
		MLX5_SET(fte_match_param, match, misc_parameters.bth_dst_qp, qpn);
}

static enum rdmastat_obstacle obstacle(void *priv, u32 port)
{
	struct mlx5_stat_dev *dev = priv;
	struct mlx5_core_dev *mdev = dev->mdev;

	if (MLX5_CAP_GEN(mdev, port_type) != MLX5_CAP_PORT_TYPE_ETH)
		return RDMASTAT_OBSTACLE_LINK_LAYER;
	/* A rule does not say which port it is for. */
	if (dev->ibdev->phys_port_cnt > 1 || is_mdev_switchdev_mode(mdev) ||
	    !namespace_of(mdev, TX) || !namespace_of(mdev, RX) ||
	    !MLX5_CAP_FLOWTABLE_RDMA_TX(mdev, flow_counter) ||
	    !MLX5_CAP_FLOWTABLE_RDMA_RX(mdev, flow_counter))
		return RDMASTAT_OBSTACLE_NO_STEERING;
	return mlx5_stat_find_offload(mdev);
}

/* A group that the driver made by itself would come and go with its last rule. */
static struct mlx5_flow_group *create_group(struct mlx5_flow_table *table, enum way way, u32 size)
{
	u32 *in = kvzalloc(MLX5_ST_SZ_BYTES(create_flow_group_in), GFP_KERNEL);
	struct mlx5_flow_group *group;

	if (!in)
		return ERR_PTR(-ENOMEM);

	MLX5_SET(create_flow_group_in, in, end_flow_index, size - 1);
	MLX5_SET(create_flow_group_in, in, match_criteria_enable, MLX5_MATCH_MISC_PARAMETERS);
	set_qpn(MLX5_ADDR_OF(create_flow_group_in, in, match_criteria), way, GENMASK(23, 0));
	group = mlx5_create_flow_group(table, in);
	kvfree(in);
	return group;
}

static int create_table(struct mlx5_core_dev *mdev, struct tables *tables, enum way way)
{
	u32 log_size = min3(MLX5_CAP_FLOWTABLE_RDMA_TX(mdev, log_max_ft_size),
			    MLX5_CAP_FLOWTABLE_RDMA_RX(mdev, log_max_ft_size), LOG_MAX_RULES);
	struct mlx5_flow_table_attr attr = { .max_fte = BIT(log_size) };

	tables->table[way] = mlx5_create_flow_table(namespace_of(mdev, way), &attr);
	if (IS_ERR(tables->table[way]))
		return PTR_ERR(tables->table[way]);

	tables->group[way] = create_group(tables->table[way], way, BIT(log_size));
	return PTR_ERR_OR_ZERO(tables->group[way]);
}

static void stop(void *priv, void *table)
{
	struct tables *tables = table;
	enum way way;

	for (way = 0; way < NUM_WAYS; way++) {
		if (!IS_ERR_OR_NULL(tables->group[way]))
			mlx5_destroy_flow_group(tables->group[way]);
		if (!IS_ERR_OR_NULL(tables->table[way]))
			mlx5_destroy_flow_table(tables->table[way]);
	}
	kfree(tables);
}

static void *start(void *priv, u32 port)
{
	struct tables *tables = kzalloc(sizeof(*tables), GFP_KERNEL);
	struct mlx5_stat_dev *dev = priv;
	int err;

	if (!tables)
		return ERR_PTR(-ENOMEM);

	err = create_table(dev->mdev, tables, TX);
	if (!err)
		err = create_table(dev->mdev, tables, RX);
	if (!err)
		return tables;

	stop(priv, tables);
	return ERR_PTR(err);
}

static void destroy_meter(void *priv, void *state)
{
	struct mlx5_stat_dev *dev = priv;
	struct meter *meter = state;
	enum way way;

	for (way = 0; way < NUM_WAYS; way++)
		if (!IS_ERR_OR_NULL(meter->counter[way]))
			mlx5_fc_destroy(dev->mdev, meter->counter[way]);
	kfree(meter);
}

static void *create_meter(void *priv)
{
	struct meter *meter = kzalloc(sizeof(*meter), GFP_KERNEL);
	struct mlx5_stat_dev *dev = priv;
	enum way way;
	void *err;

	if (!meter)
		return ERR_PTR(-ENOMEM);

	for (way = 0; way < NUM_WAYS; way++) {
		meter->counter[way] = mlx5_fc_create(dev->mdev, false);
		if (IS_ERR(meter->counter[way])) {
			err = ERR_CAST(meter->counter[way]);
			destroy_meter(priv, meter);
			return err;
		}
	}
	return meter;
}

static int query_meter(void *priv, void *state, u64 *values)
{
	struct meter *meter = state;
	int err;

	err = mlx5_stat_query_flow_counter(priv, meter->counter[TX], &values[RDMASTAT_TX_PACKETS],
					   &values[RDMASTAT_TX_BYTES]);
	if (err)
		return err;
	return mlx5_stat_query_flow_counter(priv, meter->counter[RX], &values[RDMASTAT_RX_PACKETS],
					    &values[RDMASTAT_RX_BYTES]);
}

static struct mlx5_flow_handle *add_rule(struct mlx5_flow_table *table, struct mlx5_fc *counter,
					 enum way way, u32 qpn)
{
	struct mlx5_flow_destination to = { .type = MLX5_FLOW_DESTINATION_TYPE_COUNTER };
	struct mlx5_flow_spec *spec = kvzalloc(sizeof(*spec), GFP_KERNEL);
	struct mlx5_flow_act act = {
		.action = MLX5_FLOW_CONTEXT_ACTION_COUNT | MLX5_FLOW_CONTEXT_ACTION_ALLOW,
	};
	struct mlx5_flow_handle *rule;

	if (!spec)
		return ERR_PTR(-ENOMEM);

	compat_mlx5_set_counter(&to, counter);
	spec->match_criteria_enable = MLX5_MATCH_MISC_PARAMETERS;
	set_qpn(spec->match_criteria, way, GENMASK(23, 0));
	set_qpn(spec->match_value, way, qpn);
	rule = mlx5_add_flow_rules(table, spec, &act, &to, 1);
	kvfree(spec);
	return rule;
}

static void remove_qp(void *priv, void *handle)
{
	struct rules *rules = handle;
	enum way way;

	for (way = 0; way < NUM_WAYS; way++)
		if (!IS_ERR_OR_NULL(rules->rule[way]))
			mlx5_del_flow_rules(rules->rule[way]);
	kfree(rules);
}

static void *add_qp(void *priv, void *table, void *state, u32 qpn)
{
	struct rules *rules = kzalloc(sizeof(*rules), GFP_KERNEL);
	struct tables *tables = table;
	struct meter *meter = state;
	enum way way;
	void *err;

	if (!rules)
		return ERR_PTR(-ENOMEM);

	for (way = 0; way < NUM_WAYS; way++) {
		rules->rule[way] = add_rule(tables->table[way], meter->counter[way], way, qpn);
		if (IS_ERR(rules->rule[way])) {
			err = ERR_CAST(rules->rule[way]);
			remove_qp(priv, rules);
			return err;
		}
	}
	return rules;
}

const struct rdmastat_meter_ops mlx5_stat_meter_ops = {
	.obstacle = obstacle,
	.start = start,
	.stop = stop,
	.create = create_meter,
	.destroy = destroy_meter,
	.query = query_meter,
	.add_qp = add_qp,
	.remove_qp = remove_qp,
};
