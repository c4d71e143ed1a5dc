# SPDX-License-Identifier: GPL-2.0
#
#   make [KDIR=...]           build the modules and tools; OFA_DIR=... names an OFED
#   make install [KDIR=...]   install them, honouring DESTDIR and INSTALL_MOD_PATH
#   make counters             write Documentation/counters.rst from the catalog
#   make demo, make shell     try them in a guest; KERNEL=... names one of the lab's
#   make check                run the linters and the tests; TESTS=... goes to pytest
#   make check-all            run every test on every kernel, and boot arm64
#   make check-debug          run the tests on kernels with KASAN, lockdep and more
#   make soak                 run their long form, for an hour or more
#   make deb, make rpm        build the packages into build/
#   make check-packages       install Debian's in a guest, and test them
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

find_stack = ofed=$$(include/compat/stack $(release) $(KDIR) $(OFA_DIR))
kbuild = $(MAKE) -C $(KDIR) M=$(objdir) OFA_DIR=$$ofed \
	 $${ofed:+KBUILD_EXTRA_SYMBOLS=$$ofed/Module.symvers}
tools = $(MAKE) -C tools/rdmastat O=$(abspath $(BUILD))/tools PREFIX=$(PREFIX)
comma := ,
lab := tools/testing/enter
pytest = python3 -m pytest -c tools/testing/pytest.ini -n $(GUESTS) --dist worksteal
tests = $(pytest) --kernels $(KERNELS) $(or $(TESTS),tools/testing/tests)
linted := 7.x,6.12,oldest,arm64,lint
fresh_seed = RDMASTAT_SEED=$${RDMASTAT_SEED:-$$(shuf -i 1-999999 -n 1)}
version := $(shell cat include/version)

.PHONY: all modules tools counters install modules_install tools_install clean
.PHONY: check check-all check-debug soak check-packages bench deb rpm lint demo shell

all: modules tools

# 6.1 cannot build out of its source directory, so each kernel gets a tree of
# links to ours. A link stays in place, since sparse may be reading it.
modules:
	@test -n "$(release)" || { \
		echo "rdmastat: no kernel headers in $(KDIR):" \
		     "install linux-headers-$$(uname -r), or set KDIR" >&2; exit 1; }
	@compiler=$$(sed -n 's/^CONFIG_CC_VERSION_TEXT="\([^ ]*\).*/\1/p' $(KDIR)/.config); \
	! grep -q ^CONFIG_CC_IS_CLANG=y $(KDIR)/.config || compiler=clang; \
	test "$(origin CC)" = "command line" || command -v "$${compiler:-cc}" >/dev/null || { \
		echo "rdmastat: Linux $(release) is built with $$compiler:" \
		     "install $${compiler#*-linux-gnu-}" >&2; exit 1; }
	@mkdir -p $(objdir) && find $(objdir) -xtype l -delete
	@cp -rsf $(addprefix $(CURDIR)/,Kbuild core hw include) $(objdir)
	+@$(find_stack) || exit; $(kbuild) modules || { \
		echo "rdmastat: cannot build for Linux $(release):" \
		     "Documentation/install.rst lists the kernels that are supported" >&2; exit 1; }

tools:
	+$(tools)

counters:
	+$(tools) $@

install: modules_install tools_install

# Debian's headers have no System.map, without which Kbuild skips depmod.
modules_install: modules
	+@$(find_stack) || exit; $(kbuild) INSTALL_MOD_PATH=$(abspath $(INSTALL_MOD_PATH)) \
		INSTALL_MOD_DIR=updates DEPMOD=true modules_install
	$(if $(INSTALL_MOD_PATH),,depmod $(release))

tools_install:
	+$(tools) DESTDIR=$(abspath $(DESTDIR)) install

clean:
	rm -rf $(BUILD)

check: KERNELS ?= 7.x,6.12,oldest
check:
	@$(lab) $(linted),$(KERNELS),clients,managers tools/testing/lint $(tests)

check-all: KERNELS ?= 7.x,6.12,6.1,oldest,rt,arm64
check-all: lint
	@$(lab) $(KERNELS),clients,managers,arm64-root $(tests) --everything

check-debug soak: KERNELS ?= debug,debug-oldest
check-debug:
	@$(fresh_seed) $(lab) $(KERNELS),clients $(tests)

soak:
	@$(fresh_seed) $(lab) $(KERNELS),clients $(tests) --soak

# The guest is a Debian 13, whose libraries have other names than those of 12.
check-packages: export SUITE = trixie
check-packages: deb
	@tools/packaging/check-kernels $(BUILD)/rdmastat*_$(version)_*.deb
	@$(lab) 6.12,system $(pytest) -n 0 $(or $(TESTS),tools/testing/packages)

bench:
	@$(lab) $(KERNEL),clients python3 -m bench $(KERNEL) $(BENCH)

deb:
	@tools/packaging/build-debs $(BUILD)

rpm:
	@tools/packaging/build-rpms $(BUILD)

lint:
	@$(lab) $(linted) tools/testing/lint

demo shell:
	@$(lab) $(KERNEL)$(if $(filter arm64,$(KERNEL)),$(comma)arm64-root) python3 -m lab.$@ $(KERNEL)
