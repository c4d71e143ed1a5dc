# SPDX-License-Identifier: GPL-2.0
#
#   make [KDIR=...]           build the modules and tools
#   make install [KDIR=...]   install them, honouring DESTDIR and INSTALL_MOD_PATH
#   make demo, make shell     try them in a guest, with KERNEL=6.1, 6.12 or 7.x
#   make check                run the linters and all tests; TESTS=... goes to pytest
#   make check-debug          run the tests on a kernel with KASAN, lockdep and more
#   make deb                  build the Debian packages into build/
#   make check-packages       install those in a guest, and test them
#   make bench                compare with stock; BENCH=... names some of the cases

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
INSTALL_MOD_PATH ?= $(DESTDIR)
KERNEL ?= 7.x
GUESTS ?= 2

release := $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
		   $(KDIR)/include/generated/utsrelease.h 2>/dev/null)
BUILD ?= build
objdir := $(abspath $(BUILD))/$(release)

kbuild = $(MAKE) -C $(KDIR) M=$(objdir)
tools = $(MAKE) -C tools/rdmastat O=$(abspath $(BUILD))/tools PREFIX=$(PREFIX)
lab := tools/testing/enter
pytest = python3 -m pytest -c tools/testing/pytest.ini -n $(GUESTS) --dist worksteal
version := $(shell cat include/version)

.PHONY: all modules tools install modules_install tools_install clean
.PHONY: check check-debug check-packages bench deb lint demo shell

all: modules tools

# 6.1 cannot build out of its source directory, so each kernel gets a tree of
# links to ours.
modules:
	@test -n "$(release)" || { \
		echo "rdmastat: no kernel headers in $(KDIR):" \
		     "install linux-headers-$$(uname -r), or set KDIR" >&2; exit 1; }
	@compiler=$$(sed -n 's/^CONFIG_CC_VERSION_TEXT="\([^ ]*\).*/\1/p' $(KDIR)/.config); \
	! grep -q ^CONFIG_CC_IS_CLANG=y $(KDIR)/.config || compiler=clang; \
	test "$(origin CC)" = "command line" || command -v "$${compiler:-cc}" >/dev/null || { \
		echo "rdmastat: Linux $(release) is built with $$compiler:" \
		     "install $${compiler#*-linux-gnu-}" >&2; exit 1; }
	@include/compat/stock-only $(release) /lib/modules/$(release) $(dir $(KDIR:/=))
	@mkdir -p $(objdir) && find $(objdir) -type l -delete
	@cp -rs $(addprefix $(CURDIR)/,Kbuild core hw include) $(objdir)
	+@$(kbuild) modules || { \
		echo "rdmastat: cannot build for Linux $(release):" \
		     "Documentation/install.rst lists the kernels that are supported" >&2; exit 1; }

tools:
	+$(tools)

install: modules_install tools_install

# Debian's headers have no System.map, without which Kbuild skips depmod.
modules_install: modules
	+$(kbuild) INSTALL_MOD_PATH=$(abspath $(INSTALL_MOD_PATH)) INSTALL_MOD_DIR=updates \
		DEPMOD=true modules_install
	$(if $(INSTALL_MOD_PATH),,depmod $(release))

tools_install:
	+$(tools) DESTDIR=$(abspath $(DESTDIR)) install

clean:
	rm -rf $(BUILD)

check: lint
	@$(lab) 6.1,6.12,7.x,clients $(pytest) $(or $(TESTS),tools/testing/tests)

check-debug:
	@$(lab) 6.12,7.x,debug,clients $(pytest) --debug-kernel $(or $(TESTS),tools/testing/tests)

check-packages: deb
	@tools/packaging/check-kernels $(BUILD)/rdmastat*_$(version)_*.deb
	@$(lab) 6.12,system $(pytest) -n 0 $(or $(TESTS),tools/testing/packages)

bench:
	@$(lab) $(KERNEL),clients python3 -m bench $(KERNEL) $(BENCH)

deb:
	@tools/packaging/build-debs $(BUILD)

lint:
	@$(lab) 6.1,6.12,7.x,lint tools/testing/lint

demo shell:
	@$(lab) $(KERNEL) python3 -m lab.$@ $(KERNEL)
