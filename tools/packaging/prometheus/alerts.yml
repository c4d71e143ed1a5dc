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

      - alert: RdmaContainerRetransmits
        expr: |
          (
            rate(rdmastat_netns_packet_seq_err_total[5m])
            + rate(rdmastat_netns_local_ack_timeout_err_total[5m])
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
