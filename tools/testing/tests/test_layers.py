# SPDX-License-Identifier: GPL-2.0
"""The linter of includes, on copies of core/ with one include too many."""

import shutil

import pytest

from lab.build import CHECKOUT
from lab.layers import LAYERS, faults


@pytest.mark.parametrize("file, header, complaint", [
    ("lib/stats.c", "../ib/gate.h", "in no lower layer"),
    ("genl/fill.c", "../nldev/reply.h", "in no lower layer"),
    ("model/port.c", "set.h", "include cycle"),
    ("nldev/port.c", "../model/device.h", "sees the whole device"),
    ("main.c", "new/part.h", "in no layer"),
])
def test_a_wrong_include_is_found(tmp_path, file, header, complaint):
    core = shutil.copytree(CHECKOUT / "core", tmp_path / "core")
    with open(core / file, "a") as source:
        print(f'#include "{header}"', file=source)
    found, = faults(core, LAYERS["core"])
    assert complaint in found
