# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m lab.layers

Prints each include that goes up a layer or across one, and any cycle. A .c
file and its .h count as one.
"""

import graphlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from .build import CHECKOUT

# Lowest first. Folders of one layer do not include each other.
LAYERS = {
    "core": [{"lib"}, {"ib"}, {"model"},
             {"hooks", "nldev", "genl", "sysfs", "upgrade"}, {"."}],
    "tools/rdmastat": [{"util"}, {"model"}, {"sys", "out"}, {"cmd"}, {"."}],
}
# These give the whole device, which neither its parts nor handlers may see.
DEVICE = {Path("model/device"), Path("model/index")}
SEE_DEVICE = re.compile(r"model/index|nldev/request|genl/(dump|change)"
                        r"|(hooks|sysfs|upgrade)/.*|[^/]*")


def includes(root: Path) -> dict[Path, set[Path]]:
    graph: dict[Path, set[Path]] = {}
    for file in sorted(root.rglob("*.[ch]")):
        node = file.relative_to(root).with_suffix("")
        for name in re.findall(r'^#include "(.*)\.h"', file.read_text(), re.M):
            near = (file.parent / f"{name}.h").exists()
            path = node.parent / name if near else name
            other = Path(os.path.normpath(path))
            graph.setdefault(node, set()).update({other} - {node})
    return graph


def faults(root: Path, layers: list[set[str]]) -> Iterator[str]:
    graph = includes(root)
    level = {Path(folder): number for number, folders in enumerate(layers)
             for folder in folders}
    for node, others in graph.items():
        for other in sorted(others):
            if not {node.parent, other.parent} <= level.keys():
                yield f"{node} includes {other}: one of them is in no layer"
            elif (node.parent != other.parent
                  and level[other.parent] >= level[node.parent]):
                yield f"{node} includes {other}, which is in no lower layer"
            elif other in DEVICE and not SEE_DEVICE.fullmatch(str(node)):
                yield f"{node} includes {other}, and so sees the whole device"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "include cycle: " + " < ".join(map(str, error.args[1]))


if __name__ == "__main__":
    for tree, its_layers in LAYERS.items():
        for fault in faults(CHECKOUT / tree, its_layers):
            print(f"{tree}: {fault}")
