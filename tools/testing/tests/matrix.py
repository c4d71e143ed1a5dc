# SPDX-License-Identifier: GPL-2.0
"""Which tests run on which kernels, and in what order."""

import os

import pytest

from lab.build import Kernel


def pytest_addoption(parser):
    parser.addoption("--kernels", default="7.x",
                     type=lambda names: names.split(","),
                     help="every test runs on the first, and those that are "
                          "marked as depending on the kernel on the others")
    parser.addoption("--everything", action="store_true",
                     help="run every test of the modules on the others too")
    parser.addoption("--soak", action="store_true",
                     help="the long form: the covered tests too, and the "
                          "stress tests at full length")


def pytest_report_header():
    seed = os.environ["RDMASTAT_SEED"]
    return [f"RDMASTAT_SEED={seed}"] if seed else []


def pytest_generate_tests(metafunc):
    if "kernel" in metafunc.fixturenames:
        metafunc.parametrize("kernel", metafunc.config.getoption("kernels"),
                             indirect=True, scope="session")


def series_of(item):
    return getattr(item, "callspec", None) and item.callspec.params.get(
        "kernel")


def wanted(item, config):
    marked = item.get_closest_marker
    first = config.getoption("kernels")[0]
    kernel = Kernel(series_of(item) or first)

    if kernel.debug:
        if not series_of(item) or marked("userspace") or marked("slow"):
            return False
        if kernel.series != first:
            return marked("lifetime")
        return config.getoption("soak") or not marked("covered")
    if marked("debug") or (marked("everything")
                           and not config.getoption("everything")):
        return False
    if kernel.series == first:
        return True
    if config.getoption("everything"):
        return marked("kernel") or not (marked("userspace") or kernel.arm64)
    # Lifetimes differ by how a QP is pinned, and the first kernel has one way.
    if marked("lifetime") and (kernel.waits_for_holders
                               == Kernel(first).waits_for_holders):
        return False
    return marked("series" if kernel.series == "6.12" else "kernel")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Boot as seldom as can be, and leave no guest idle at the end."""
    kernels = [None, *config.getoption("kernels")]

    def guest_of(item):
        kernel = kernels.index(series_of(item))
        smp = bool(item.get_closest_marker("smp"))
        # Idle workers steal from the end: put the commonest guest there.
        return (kernel == 1 and not smp, kernel, smp,
                bool(item.get_closest_marker("fatal")))

    config.hook.pytest_deselected(
        items=[item for item in items if not wanted(item, config)])
    items[:] = sorted((item for item in items if wanted(item, config)),
                      key=guest_of)
    # The second worker starts from the middle.
    for item in [item for item in items if item.get_closest_marker("long")]:
        items.remove(item)
        items.insert((len(items) + 1) // 2, item)
