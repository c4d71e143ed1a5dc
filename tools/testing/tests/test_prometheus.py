# SPDX-License-Identifier: GPL-2.0
"""The alert rules and the dashboard, in a real Prometheus."""

import http.server
import json
import socket
import subprocess
import threading
import time
import urllib.parse
import urllib.request

import pytest
import yaml

from lab.build import CHECKOUT
from lab.guest import wait_for
from lab.node_exporter import SCRAPE, node_exporter

from traffic import SLURM

pytestmark = pytest.mark.userspace
RULES = CHECKOUT / "tools/packaging/prometheus/alerts.yml"
DASHBOARD = CHECKOUT / "tools/packaging/grafana/dashboard.json"
NODES = "good1", "good2", "sick", "pod", "bare"
VARIABLES = {"$node": "sick", "$owner": "slurm/7", "$peer": "lid:7",
             "$__rate_interval": "5m"}


class Prometheus:
    """Guests have no network, so it scrapes a relay. That has the latest page
    of the guest's node_exporter for each part that the guest plays."""

    def __init__(self, guest, folder):
        self.guest, self.pages = guest, dict.fromkeys(NODES, b"")
        pages = self.pages

        class Relay(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "text/plain; version=0.0.4")
                self.end_headers()
                self.wfile.write(pages[self.path[1:]])

            def log_message(self, *arguments):
                pass

        self.relay = http.server.HTTPServer(("127.0.0.1", 0), Relay)
        threading.Thread(target=self.relay.serve_forever, daemon=True).start()
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.address = "127.0.0.1:%d" % spare.getsockname()[1]
        (folder / "config").write_text(json.dumps({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(RULES)],
            "scrape_configs": [{"job_name": "node", "static_configs": [
                {"targets": [f"127.0.0.1:{self.relay.server_port}"],
                 "labels": {"instance": node, "__metrics_path__": f"/{node}"}}
                for node in NODES]}]}))
        self.process = subprocess.Popen([
            "prometheus", f"--config.file={folder}/config", "--log.level=warn",
            f"--storage.tsdb.path={folder}/data",
            f"--web.listen-address={self.address}"])

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.relay.shutdown()

    def query(self, expression):
        with urllib.request.urlopen(
                f"http://{self.address}/api/v1/query?"
                + urllib.parse.urlencode({"query": expression})) as reply:
            return json.load(reply)["data"]["result"]

    def refresh(self, *nodes, netns=None, then="true"):
        self.guest.attempt("rdmastat metrics --no-zeros -o "
                           f"/tmp/textfile/rdmastat.prom; {then}", netns)
        self.pages |= dict.fromkeys(nodes, self.guest.run(SCRAPE).encode())

    def scrape(self, *nodes):
        self.refresh(*nodes)
        now = time.time()
        wait_for(lambda: self.query(
            f'timestamp(rdmastat_up{{instance="sick"}}) > {now}'), "a scrape")

    def alerts(self):
        """Those that are still to last for long enough too."""
        return {(series["metric"]["alertname"], next(
            series["metric"][label] for label in (
                "owner", "netns", "peer", "device", "instance")
            if label in series["metric"]),
            series["metric"].get("instance", "sick"))
            for series in self.query("max_over_time(ALERTS[10m])")}


@pytest.fixture
def prometheus(lab, tmp_path):
    server = Prometheus(lab.guest, tmp_path)
    lab.guest.run("mkdir -p /tmp/textfile")
    try:
        with node_exporter(lab.guest, "--collector.textfile "
                           "--collector.textfile.directory=/tmp/textfile"):
            yield server
    finally:
        server.stop()


def answers(prometheus, dashboard):
    """For each panel, what stands out: the labels of each series above 0."""
    found = {}
    for panel in dashboard["panels"]:
        for target in panel.get("targets", []):
            expression = target["expr"]
            for name, text in VARIABLES.items():
                expression = expression.replace(name, text)
            found.setdefault(panel["title"], []).append({
                " ".join(text for label, text in series["metric"].items()
                         if label not in ("job", "port"))
                for series in prometheus.query(expression)
                if float(series["value"][1]) > 0})
    return found


def test_each_rule_and_each_panel_shows_the_staged_faults(lab, prometheus):
    guest = lab.guest
    lab.expect_log("no set for a QP|cannot read|ACCESS_REG")
    main, spare = lab.mlx5(), lab.mlx5()
    roce, rxe = lab.mlx5(roce=True, max_qp_cnt=17), lab.rxe()
    slurm = lab.cgroup(SLURM)
    job, pod = main.job(cgroup=slurm), main.job(lab.netns("pod"))
    qpns, pods = [job.dial(7) for _ in range(3)], pod.create()
    soft = rxe.job(cgroup=slurm)
    pair = soft.create_pair()
    soft.transfer(*pair)
    main.model.traffic(pods, packet_seq_err=1)
    prometheus.scrape("good1", "good2", "sick")

    # The ranges are minutes long, and this takes seconds, so it is all large.
    soft.transfer(*pair, count=10)
    for qpn in qpns:
        main.model.fail(qpn)
    main.model.traffic(pods, packet_seq_err=100_000)
    main.model.port.update(rp_cnp_handled=1000,
                           tx_vport_rdma_unicast_bytes=4000,
                           rx_vport_rdma_unicast_bytes=4000)
    main.model.link.counts.update(symbol_error=1 << 16, link_downed=3,
                                  port_rcv_errors=5)
    roce.model.link.counts.update(a_frame_check_sequence_errors=1000,
                                  rs_fec_uncorrectable_blocks=1000,
                                  link_down_events=3)
    main.model.link.width = 1
    roce.model.link.priorities[3].update(rx_pause=10**6,
                                         rx_pause_duration=10**8)
    lab.reserve(16)
    roce.job("pod").create("init"), roce.job(cgroup=slurm).create("init")
    guest.unbind(spare.model)
    guest.bind(spare.model)
    guest.device_of(spare.model)
    assert spare.cable()["state"] == "ACTIVE"
    spare.model.link.pull_cable()
    spare.model.refused = {"QUERY_CONG_STATISTICS"}
    lab.expect_log("QUERY_CONG_STATISTICS")
    assert len(main.report()["failures"]) == 3
    prometheus.scrape("sick")

    dashboard = json.loads(DASHBOARD.read_text())
    on_main, on_roce = {f"{main.name} sick"}, {f"{roce.name} sick"}
    assert answers(prometheus, dashboard) == {
        "Nodes with a problem": [{"sick"}],
        "Jobs with errors": [{"pod", "slurm/7"}],
        "Peers that were lost": [{"lid:7"}],
        "Throughput": [on_main | {"rxe0 sick"}] * 2,
        "Cable errors": [on_main, on_main, on_main | {f"{spare.name} sick"},
                         on_roce, on_roce, on_roce],
        "Congestion": [on_main, on_roce],
        "Jobs on this node": [{f"{main.name} pod", f"{main.name} slurm/7"}],
        "Peers that this node lost": [{f"{main.name} lid:7"}],
        "Errors by node": [{"sick"}],
        "Bytes sent by node": [{"sick"}],
        "Failed connections": [{"IBV_WC_RETRY_EXC_ERR sick"}],
        "Peers lost where it failed": [{"lid:7"}],
        "Nodes that lost this peer": [on_main],
    }
    for variable in dashboard["templating"]["list"][1:]:
        metric, label = variable["query"][len("label_values("):-1].split(", ")
        assert VARIABLES[f"${variable['name']}"] in {
            series["metric"][label] for series in prometheus.query(metric)}

    wait_for(lambda: ("RdmaLinkLost", spare.name, "sick")
             in prometheus.alerts(), "the rules to see that")
    guest.unbind(spare.model)
    prometheus.refresh("sick")
    prometheus.refresh("pod", netns=lab.netns("empty"))
    job.exit()
    guest.unload()
    prometheus.refresh("bare", then="touch -d '1 hour ago' /tmp/textfile/*")
    expected = {(alert, subject, "sick") for subject, alerts in {
        main.name: "RdmaConnectionsFail RdmaLinkFlaps RdmaSymbolErrors "
                   "RdmaLinkSlow RdmaLinkCounterStuck",
        spare.name: "RdmaCountersStale RdmaLinkLost RdmaDeviceReset "
                    "RdmaDeviceVanished",
        roce.name: "RdmaPauseStorm RdmaLinkFlaps RdmaSymbolErrors",
        "pod": "RdmaContainerUncounted RdmaContainerRetransmits "
               "RdmaOwnerErrors",
        "slurm/7": "RdmaJobUncounted RdmaOwnerErrors",
        "lid:7": "RdmaPeerFails",
    }.items() for alert in alerts.split()} | {
        ("RdmastatDown", "bare", "bare"),
        ("RdmastatMetricsOld", "bare", "bare"),
        ("RdmastatCannotSeeNode", "pod", "pod")}
    try:
        wait_for(lambda: prometheus.alerts() >= expected, "the alerts")
    finally:
        assert {alert for alert in prometheus.alerts()
                if alert[2] != "pod" or alert[1] == "pod"} == expected
    assert {alert for alert, _, _ in expected} == {
        rule["alert"]
        for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]}
