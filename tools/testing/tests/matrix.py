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
                     help="run only the stress tests, at full length")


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

    if config.getoption("soak"):
        return marked("stress")
    if kernel.debug:
        if not series_of(item) or marked("userspace") or marked("slow"):
            return False
        return kernel.series == first or marked("lifetime")
    if marked("debug"):
        return False
    if kernel.series == first or marked("kernel"):
        return True
    return (config.getoption("everything") and not marked("userspace")
            and not kernel.arm64)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Boot as seldom as can be, and leave no guest idle at the end."""
    def guest_of(item):
        kernels = [None, *config.getoption("kernels")]
        return (kernels.index(series_of(item)),
                not item.get_closest_marker("long"),
                bool(item.get_closest_marker("smp")))

    config.hook.pytest_deselected(
        items=[item for item in items if not wanted(item, config)])
    items[:] = sorted((item for item in items if wanted(item, config)),
                      key=guest_of)
