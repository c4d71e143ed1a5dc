# SPDX-License-Identifier: GPL-2.0
"""Reading metrics, and having Prometheus check them."""

import re
import subprocess


def promtool(arguments, text=""):
    done = subprocess.run(
        ["/opt/clients/other/usr/bin/promtool", *arguments.split()],
        input=text, text=True, capture_output=True)
    assert not done.returncode, done.stdout + done.stderr
    return done.stdout + done.stderr


def value(text, name, **labels):
    """Of the one sample that has these labels."""
    found, = (float(number) for have, number in re.findall(
        rf"^rdmastat_{name}({{.*}})? (\S+)$", text, re.M)
        if all(f'{key}="{label}"' in have for key, label in labels.items()))
    return found
