# SPDX-License-Identifier: GPL-2.0
#
# Rules for the output of "rdmastat metrics". The thresholds are starting points.
groups:
  - name: rdmastat
    rules:
      - alert: RdmastatDown
        expr: rdmastat_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The rdmastat module is not loaded on {{ $labels.instance }}.

      - alert: RdmastatMetricsOld
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?rdmastat.prom"} > 300
        labels: {severity: warning}
        annotations:
          summary: rdmastat-metrics.timer has stopped on {{ $labels.instance }}.

      - alert: RdmaCountersStale
        expr: rdmastat_family_stale == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.family }} counters of {{ $labels.device }} cannot be read.

      - alert: RdmaContainerUncounted
        expr: rdmastat_netns_uncounted_qps > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} has no counter set for {{ $labels.netns }}."

      # With --no-zeros, either of the first two may be absent.
      - alert: RdmaContainerRetransmits
        expr: |
          (
            rate(rdmastat_netns_packet_seq_err_total[5m])
            + rate(rdmastat_netns_local_ack_timeout_err_total[5m])
            or rate(rdmastat_netns_packet_seq_err_total[5m])
            or rate(rdmastat_netns_local_ack_timeout_err_total[5m])
            or rate(rdmastat_netns_rcvd_naks_total[5m])
          ) > 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.netns }} keeps retransmitting on {{ $labels.device }}."

      - alert: RdmastatCannotSeeNode
        expr: rdmastat_sees_node == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The exporter on {{ $labels.instance }} is not in the host's network namespace.

      - alert: RdmaJobUncounted
        expr: |
          (rdmastat_owner_uncounted_qps{kind!="netns"} > 0)
          * on (instance, device, ifindex, port, kind, id) group_left (owner)
            topk by (instance, device, ifindex, port, kind, id) (1, rdmastat_owner_info)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} has no counter set for {{ $labels.owner }}."

      # increase() misses what came before a series' first sample, which for a job that
      # dies at once is everything. So all the errors of a new owner count.
      - alert: RdmaOwnerErrors
        expr: |
          (
            (rdmastat_owner_errors_total and time() - rdmastat_owner_start_time_seconds < 600)
            or increase(rdmastat_owner_errors_total[10m])
          )
          * on (instance, device, ifindex, port, kind, id) group_left (owner)
            topk by (instance, device, ifindex, port, kind, id) (1, rdmastat_owner_info)
          > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.owner }} has had errors on {{ $labels.device }}."

      - alert: RdmaConnectionsFail
        expr: |
          (
            increase(rdmastat_port_req_transport_retries_exceeded_total[10m])
            or increase(rdmastat_port_requester_retries_exceeded_total[10m])
            or increase(rdmastat_port_retry_exceeded_err_total[10m])
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: Requests on {{ $labels.device }}/{{ $labels.port }} ran out of retries.

      # One failure is a job's own affair. Several to one peer point to that peer.
      - alert: RdmaPeerFails
        expr: sum by (peer) (rdmastat_peer_qp_failures{peer!="other"}) >= 3
        labels: {severity: critical}
        annotations:
          summary: '{{ $value }} connections to {{ $labels.peer }} have failed: run "rdmastat failures".'

      - alert: RdmaLinkLost
        expr: rdmastat_link_lost == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} has been up, and is not."

      # Once may be a restart of the switch.
      - alert: RdmaLinkFlaps
        expr: |
          increase(rdmastat_port_link_downed_total[15m]) > 2
          or increase(rdmastat_port_link_down_events_phy_total[15m]) > 2
        labels: {severity: critical}
        annotations:
          summary: The link of {{ $labels.device }}/{{ $labels.port }} keeps going down.

      # The last two are what damaged symbols do on Ethernet.
      - alert: RdmaSymbolErrors
        expr: |
          increase(rdmastat_port_symbol_error_total[15m]) > 30
          or increase(rdmastat_port_rx_crc_errors_phy_total[15m]) > 30
          or increase(rdmastat_port_fec_uncorrectable_blocks_total[15m]) > 30
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} receives damaged data: check its cable."

      # Its peers are the ports of the same name on the other nodes.
      - alert: RdmaLinkSlow
        expr: |
          rdmastat_link_rate_bytes_per_second < on (job, device, port) group_left
            quantile by (job, device, port) (0.5, rdmastat_link_rate_bytes_per_second)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} is slower than its peers."

      # Paused for half of each second. Drivers other than mlx5 count only the frames.
      - alert: RdmaPauseStorm
        expr: |
          rate(rdmastat_port_rx_pause_duration_total[2m]) > 500000
          or rate(rdmastat_port_tx_pause_duration_total[2m]) > 500000
          or (
            rate(rdmastat_port_rx_pause_frames_total[2m])
            + rate(rdmastat_port_tx_pause_frames_total[2m])
            unless rdmastat_port_rx_pause_duration_total
          ) > 10000
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The link of {{ $labels.device }}/{{ $labels.port }} is paused most of the time.

      # On a busy port, port_xmit_wait gets there in hours.
      - alert: RdmaLinkCounterStuck
        expr: rdmastat_link_counter_saturated{counter!="port_xmit_wait"} == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.device }}/{{ $labels.port }} is stuck at its ceiling."

      - alert: RdmaDeviceVanished
        expr: rdmastat_vanished == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} has vanished from {{ $labels.function }}."

      - alert: RdmaDeviceReset
        expr: increase(rdmastat_resets_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} has been reset, which ended its jobs' QPs."
