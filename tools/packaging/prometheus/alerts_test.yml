# SPDX-License-Identifier: GPL-2.0
#
# For "promtool test rules". Each alert has a series that fires it, and one that does not.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'rdmastat_up{instance="a"}', values: 0x20}
      - {series: 'rdmastat_up{instance="b"}', values: 1x20}
      - {series: 'node_textfile_mtime_seconds{instance="a",file="/x/rdmastat.prom"}', values: 0x20}
      - {series: 'node_textfile_mtime_seconds{instance="b",file="/x/rdmastat.prom"}', values: 0+60x20}
      - {series: 'rdmastat_family_stale{device="mlx5_0",family="ppcnt"}', values: 1x20}
      - {series: 'rdmastat_family_stale{device="mlx5_0",family="q"}', values: 0x14 1 0x5}
      - {series: 'rdmastat_netns_uncounted_qps{device="mlx5_0",netns="red"}', values: 2x20}
      - {series: 'rdmastat_netns_uncounted_qps{device="mlx5_0",netns="blue"}', values: 0x20}
      - {series: 'rdmastat_netns_packet_seq_err_total{device="mlx5_0",netns="red"}', values: 0+500x20}
      - {series: 'rdmastat_netns_local_ack_timeout_err_total{device="mlx5_0",netns="red"}', values: 0+500x20}
      - {series: 'rdmastat_netns_rcvd_naks_total{device="rxe0",netns="red"}', values: 0+1000x20}
      - {series: 'rdmastat_netns_rcvd_naks_total{device="rxe0",netns="blue"}', values: 0+10x20}
      - {series: 'rdmastat_port_requester_retries_exceeded_total{device="mana_0",port="1"}', values: 0x10 1x10}
      - {series: 'rdmastat_port_retry_exceeded_err_total{device="rxe0",port="1"}', values: 7x20}
      - {series: 'rdmastat_sees_node{instance="a"}', values: 0x20}
      - {series: 'rdmastat_sees_node{instance="b"}', values: 1x20}
      # 1 died before its first scrape, 2 has old errors and is first scraped now, 3 has new ones.
      - {series: 'rdmastat_owner_errors_total{device="mlx5_0",kind="cgroup",id="1"}', values: _x13 8x7}
      - {series: 'rdmastat_owner_start_time_seconds{device="mlx5_0",kind="cgroup",id="1"}', values: _x13 770x7}
      - {series: 'rdmastat_owner_info{device="mlx5_0",kind="cgroup",id="1",owner="slurm/7"}', values: _x13 1x7}
      - {series: 'rdmastat_owner_errors_total{device="mlx5_0",kind="cgroup",id="2"}', values: _x13 900x7}
      - {series: 'rdmastat_owner_start_time_seconds{device="mlx5_0",kind="cgroup",id="2"}', values: _x13 0x7}
      - {series: 'rdmastat_owner_info{device="mlx5_0",kind="cgroup",id="2",owner="osd.service"}', values: _x13 1x7}
      - {series: 'rdmastat_owner_uncounted_qps{device="mlx5_0",kind="cgroup",id="2"}', values: _x13 0x7}
      - {series: 'rdmastat_owner_errors_total{device="mlx5_0",kind="kernel",id="3"}', values: 0+10x20}
      - {series: 'rdmastat_owner_start_time_seconds{device="mlx5_0",kind="kernel",id="3"}', values: 0x20}
      - {series: 'rdmastat_owner_info{device="mlx5_0",kind="kernel",id="3",owner="nvme_rdma"}', values: 1x20}
      - {series: 'rdmastat_owner_uncounted_qps{device="mlx5_0",kind="kernel",id="3"}', values: 2x20}
      - {series: 'rdmastat_peer_qp_failures{instance="a",peer="192.0.2.7"}', values: _x13 2x7}
      - {series: 'rdmastat_peer_qp_failures{instance="b",peer="192.0.2.7"}', values: _x14 1x6}
      - {series: 'rdmastat_peer_qp_failures{instance="b",peer="192.0.2.8"}', values: 2x20}
      - {series: 'rdmastat_peer_qp_failures{instance="b",peer="other"}', values: 9x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: RdmaPeerFails
        exp_alerts:
          - exp_labels: {severity: critical, peer: 192.0.2.7}
            exp_annotations: {summary: '3 connections to 192.0.2.7 have failed: run "rdmastat failures".'}
      - eval_time: 15m
        alertname: RdmastatCannotSeeNode
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The exporter on a is not in the host's network namespace.}
      - eval_time: 15m
        alertname: RdmaJobUncounted
        exp_alerts:
          - exp_labels: {severity: warning, device: mlx5_0, kind: kernel, id: "3", owner: nvme_rdma}
            exp_annotations: {summary: mlx5_0 has no counter set for nvme_rdma.}
      - eval_time: 15m
        alertname: RdmaOwnerErrors
        exp_alerts:
          - exp_labels: {severity: warning, device: mlx5_0, kind: cgroup, id: "1", owner: slurm/7}
            exp_annotations: {summary: slurm/7 has had errors on mlx5_0.}
          - exp_labels: {severity: warning, device: mlx5_0, kind: kernel, id: "3", owner: nvme_rdma}
            exp_annotations: {summary: nvme_rdma has had errors on mlx5_0.}
      - eval_time: 15m
        alertname: RdmastatDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The rdmastat module is not loaded on a.}
      - eval_time: 15m
        alertname: RdmastatMetricsOld
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, file: /x/rdmastat.prom}
            exp_annotations: {summary: rdmastat-metrics.timer has stopped on a.}
      - eval_time: 15m
        alertname: RdmaCountersStale
        exp_alerts:
          - exp_labels: {severity: warning, device: mlx5_0, family: ppcnt}
            exp_annotations: {summary: The ppcnt counters of mlx5_0 cannot be read.}
      - eval_time: 15m
        alertname: RdmaContainerUncounted
        exp_alerts:
          - exp_labels: {severity: warning, device: mlx5_0, netns: red}
            exp_annotations: {summary: mlx5_0 has no counter set for red.}
      - eval_time: 15m
        alertname: RdmaContainerRetransmits
        exp_alerts:
          - exp_labels: {severity: warning, device: mlx5_0, netns: red}
            exp_annotations: {summary: red keeps retransmitting on mlx5_0.}
          - exp_labels: {severity: warning, device: rxe0, netns: red}
            exp_annotations: {summary: red keeps retransmitting on rxe0.}
      - eval_time: 15m
        alertname: RdmaConnectionsFail
        exp_alerts:
          - exp_labels: {severity: critical, device: mana_0, port: "1"}
            exp_annotations: {summary: Requests on mana_0/1 ran out of retries.}
  - interval: 1m
    input_series:
      - {series: 'rdmastat_link_lost{device="a",port="1"}', values: 1x20}
      - {series: 'rdmastat_link_lost{device="b",port="1"}', values: 0x14 1 0x5}
      - {series: 'rdmastat_port_link_downed_total{device="a",port="1"}', values: 0+1x20}
      - {series: 'rdmastat_port_link_downed_total{device="b",port="1"}', values: 12x9 13x10}
      - {series: 'rdmastat_port_link_down_events_phy_total{device="c",port="1"}', values: 0+1x20}
      - {series: 'rdmastat_port_symbol_error_total{device="a",port="1"}', values: 0+10x20}
      - {series: 'rdmastat_port_symbol_error_total{device="b",port="1"}', values: 4000x20}
      - {series: 'rdmastat_port_rx_crc_errors_phy_total{device="c",port="1"}', values: 0+10x20}
      - {series: 'rdmastat_port_fec_uncorrectable_blocks_total{device="d",port="1"}', values: 0+10x20}
      - {series: 'rdmastat_link_rate_bytes_per_second{instance="n1",device="a",port="1"}', values: 50x20}
      - {series: 'rdmastat_link_rate_bytes_per_second{instance="n2",device="a",port="1"}', values: 50x20}
      - {series: 'rdmastat_link_rate_bytes_per_second{instance="n3",device="a",port="1"}', values: 25x20}
      - {series: 'rdmastat_link_rate_bytes_per_second{instance="n1",device="b",port="1"}', values: 12x20}
      - {series: 'rdmastat_link_rate_bytes_per_second{instance="n2",device="b",port="1"}', values: 12x20}
      - {series: 'rdmastat_port_rx_pause_duration_total{device="a",port="1"}', values: 0+54000000x20}
      - {series: 'rdmastat_port_rx_pause_duration_total{device="b",port="1"}', values: 0+600000x20}
      - {series: 'rdmastat_port_rx_pause_frames_total{device="b",port="1"}', values: 0+6000000x20}
      - {series: 'rdmastat_port_tx_pause_frames_total{device="b",port="1"}', values: 0+6000000x20}
      - {series: 'rdmastat_port_rx_pause_frames_total{device="c",port="1"}', values: 0+6000000x20}
      - {series: 'rdmastat_port_tx_pause_frames_total{device="c",port="1"}', values: 0+6000000x20}
      - {series: 'rdmastat_port_tx_pause_duration_total{device="d",port="1"}', values: 0+54000000x20}
      - {series: 'rdmastat_link_counter_saturated{device="a",port="1",counter="symbol_error"}', values: 1x20}
      - {series: 'rdmastat_link_counter_saturated{device="a",port="1",counter="port_xmit_wait"}', values: 1x20}
      - {series: 'rdmastat_vanished{device="a",function="0000:3b:00.0"}', values: 1x20}
      - {series: 'rdmastat_vanished{device="b",function="0000:3b:00.1"}', values: 0x14 1 0x5}
      - {series: 'rdmastat_resets_total{device="b"}', values: 0x9 1x10}
      - {series: 'rdmastat_resets_total{device="c"}', values: 3x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: RdmaLinkLost
        exp_alerts:
          - exp_labels: {severity: critical, device: a, port: "1"}
            exp_annotations: {summary: "a/1 has been up, and is not."}
      - eval_time: 15m
        alertname: RdmaLinkFlaps
        exp_alerts:
          - exp_labels: {severity: critical, device: a, port: "1"}
            exp_annotations: {summary: "The link of a/1 keeps going down."}
          - exp_labels: {severity: critical, device: c, port: "1"}
            exp_annotations: {summary: "The link of c/1 keeps going down."}
      - eval_time: 15m
        alertname: RdmaSymbolErrors
        exp_alerts:
          - exp_labels: {severity: warning, device: a, port: "1"}
            exp_annotations: {summary: "a/1 receives damaged data: check its cable."}
          - exp_labels: {severity: warning, device: c, port: "1"}
            exp_annotations: {summary: "c/1 receives damaged data: check its cable."}
          - exp_labels: {severity: warning, device: d, port: "1"}
            exp_annotations: {summary: "d/1 receives damaged data: check its cable."}
      - eval_time: 15m
        alertname: RdmaLinkSlow
        exp_alerts:
          - exp_labels: {severity: warning, device: a, port: "1", instance: n3}
            exp_annotations: {summary: "a/1 on n3 is slower than its peers."}
      - eval_time: 15m
        alertname: RdmaPauseStorm
        exp_alerts:
          - exp_labels: {severity: critical, device: a, port: "1"}
            exp_annotations: {summary: "The link of a/1 is paused most of the time."}
          - exp_labels: {severity: critical, device: c, port: "1"}
            exp_annotations: {summary: "The link of c/1 is paused most of the time."}
          - exp_labels: {severity: critical, device: d, port: "1"}
            exp_annotations: {summary: "The link of d/1 is paused most of the time."}
      - eval_time: 15m
        alertname: RdmaLinkCounterStuck
        exp_alerts:
          - exp_labels: {severity: warning, device: a, port: "1", counter: symbol_error}
            exp_annotations: {summary: "symbol_error of a/1 is stuck at its ceiling."}
      - eval_time: 15m
        alertname: RdmaDeviceVanished
        exp_alerts:
          - exp_labels: {severity: critical, device: a, function: "0000:3b:00.0"}
            exp_annotations: {summary: "a has vanished from 0000:3b:00.0."}
      - eval_time: 15m
        alertname: RdmaDeviceReset
        exp_alerts:
          - exp_labels: {severity: warning, device: b}
            exp_annotations: {summary: "b has been reset, which ended its jobs' QPs."}
