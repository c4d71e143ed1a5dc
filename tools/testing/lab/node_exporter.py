# SPDX-License-Identifier: GPL-2.0
"""Debian's node_exporter in a guest, with one collector alone."""

import contextlib
from collections.abc import Iterator

from .device import outlast_default_lifespan
from .firmware import Firmware
from .guest import Guest, wait_for

ADDRESS = "127.0.0.1:9100"
SCRAPE = f"busybox wget -qO- http://{ADDRESS}/metrics"


@contextlib.contextmanager
def node_exporter(guest: Guest, collector: str = "--collector.infiniband"
                  ) -> Iterator[None]:
    pid = guest.call(
        "spawn", "/opt/clients/other/usr/bin/prometheus-node-exporter "
        f"--collector.disable-defaults {collector} "
        "--web.disable-exporter-metrics --log.level=error "
        f"--web.listen-address={ADDRESS}", None)
    wait_for(lambda: not guest.attempt(SCRAPE).status, "node_exporter", 60)
    yield
    guest.call("finish", pid, True)


def costs_of_scrapes(guest: Guest, model: Firmware, count: int) -> list[int]:
    """In commands of any kind, the least first."""
    costs = []
    for _ in range(count):
        outlast_default_lifespan()
        model.commands.clear()
        guest.run(SCRAPE)
        costs.append(model.commands.total())
    return sorted(costs)
