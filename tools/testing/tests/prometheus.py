# SPDX-License-Identifier: GPL-2.0
"""Reading metrics, and having Prometheus check them."""

import subprocess

from prometheus_client.parser import text_string_to_metric_families


def promtool(arguments, text=""):
    done = subprocess.run(
        ["/opt/clients/other/usr/bin/promtool", *arguments.split()],
        input=text, text=True, capture_output=True)
    assert not done.returncode, done.stdout + done.stderr
    return done.stdout + done.stderr


def value(text, name, **labels):
    """Of the one sample that has these labels."""
    wanted = {key: str(label) for key, label in labels.items()}
    found, = (sample.value for metric in text_string_to_metric_families(text)
              for sample in metric.samples
              if sample.name == f"rdmastat_{name}"
              and sample.labels.items() >= wanted.items())
    return found
