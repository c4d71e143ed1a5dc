# SPDX-License-Identifier: GPL-2.0
"""What the mlx5 model says that it can do."""

GENERAL = {
    "num_ports": 1, "log_pg_sz": 12, "uar_sz": 3, "cqe_version": 1,
    "log_max_qp": 17, "log_max_qp_sz": 15, "log_max_cq": 16,
    "log_max_cq_sz": 22, "log_max_eq": 6, "log_max_eq_sz": 22,
    "log_max_mkey": 20, "log_max_pd": 20, "log_max_srq": 16,
    "log_max_srq_sz": 15, "log_max_msg": 30, "log_max_mrw_sz": 64,
    "log_max_klm_list_size": 16, "log_max_ra_req_qp": 4,
    "log_max_ra_res_qp": 4, "log_max_transport_domain": 16,
    "max_wqe_sz_sq": 1024, "max_wqe_sz_rq": 512, "log_bf_reg_size": 9,
    "xrc": 1, "ib_virt": 1, "roce": 1, "nic_flow_table": 1, "pcam_reg": 1,
    "umr_modify_entity_size_disabled": 1, "max_qp_cnt": 127,
    "rts2rts_qp_counters_set_id": 1, "out_of_seq_cnt": 1,
    "retransmission_q_counters": 1, "enhanced_error_q_counters": 1,
    "roce_accl": 1, "cc_query_allowed": 1, "vport_counters": 1,
    "log_max_rq": 16, "log_max_sq": 16, "log_max_wq_sz": 15,
    "max_flow_counter_15_0": 4096, "device_frequency_khz": 156250,
    # rdma-core asks for DEVX first, and 6.1 leaks a task for each refusal.
    "log_max_uctx": 16, "log_max_umem": 16, "dct": 1,
}

ROCE = {"l3_type": 7, "roce_version": 5, "roce_address_table_size": 8}

FLOW_TABLE = {
    f"flow_table_properties_nic_{table}.{field}": value
    for table in ("receive", "receive_rdma", "transmit_rdma",
                  "receive_sniffer", "transmit_sniffer")
    for field, value in {
        "ft_support": 1, "flow_counter": 1, "flow_modify_en": 1,
        "modify_root": 1, "identified_miss_table_mode": 1,
        "flow_table_modify": 1, "table_miss_action_domain": 1,
        "log_max_ft_size": 16, "max_ft_level": 255,
        "ft_field_support.outer_ip_ecn": 1,
        "ft_field_support.outer_ip_version": 1,
    }.items()
} | {
    "allow_sniffer_and_nic_rx_shared_tir": 1,
    "ft_field_support_2_nic_receive_rdma.bth_opcode": 1,
    "ft_field_support_2_nic_transmit_rdma.bth_opcode": 1,
}

# By the type in QUERY_HCA_CAP's modifier. Other types read as zeros.
OTHERS = {4: ("roce_cap", ROCE), 7: ("flow_table_nic_cap", FLOW_TABLE)}
