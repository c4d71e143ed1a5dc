# SPDX-License-Identifier: GPL-2.0
"""Turn the output of "rdmastat -j explain" into Documentation/counters.rst."""

import itertools
import json
import re
import sys
import textwrap

INTRODUCTION = """\
.. SPDX-License-Identifier: GPL-2.0
.. "make counters" writes this page from tools/rdmastat/model/*.def.

========
Counters
========

``rdmastat explain`` and the help texts of ``rdmastat metrics`` say the same as
this page. Each entry has a name, a kind and a unit. The kinds are *traffic*,
*error*, *congestion*, *paging* and *gauge*. Only a gauge can fall.

The *requester* is the side that posts a send, write or read, and the
*responder* its peer. MANA's firmware has no public description, so its entries
follow from the names and from the InfiniBand transport.

``rdmastat explain`` also has the counters of bnxt_re, cxgb4, efa, erdma, hfi1,
hns, ionic, irdma and mlx4, which this page leaves out. Most of their meanings
follow from the names and from the drivers' source. ionic's firmware names its
own, so a release of it may have more.

A port that represents an mlx5 function has that function's counters, with
``vport_`` before their names.

.. contents:: Groups"""


def paragraph(text: str) -> str:
    # A word that ends with "_" would be a link.
    return textwrap.fill(re.sub(r"\b\w+_\b", r"``\g<0>``", text), 88,
                         initial_indent="  ", subsequent_indent="  ",
                         break_on_hyphens=False)


def main() -> None:
    print(INTRODUCTION)
    common = [entry for entry in json.load(sys.stdin) if "driver" not in entry]
    for group, entries in itertools.groupby(common,
                                            lambda entry: entry["group"]):
        print(f"\n{group}\n{'=' * len(group)}")
        for entry in entries:
            print("\n{name} : {kind} : {unit}".format(**entry))
            print(paragraph(entry["meaning"]))
            print(paragraph(entry["check"]))


if __name__ == "__main__":
    main()
