# SPDX-License-Identifier: GPL-2.0

O ?= ../../build/tools
PREFIX ?= /usr/local
PKG_CONFIG ?= pkg-config
RST2MAN ?= $(firstword $(shell command -v rst2man rst2man.py) rst2man)

libraries := libmnl json-c libutf8proc ncursesw
objects := $(patsubst %.c,$(O)/%.o,$(wildcard *.c */*.c))
version := $(shell cat ../../include/version)
docs := ../../Documentation
system := ../packaging/system
pages := $(O)/rdmastat.8 $(O)/rdmastat.conf.5

CFLAGS ?= -O2 -g
override CFLAGS += -Wall -Wextra -Wno-unused-parameter -Wmissing-prototypes
override CPPFLAGS += -D_GNU_SOURCE -iquote . -I../../include -DRDMASTAT_VERSION='"$(version)"'

# $(call need,TEST,DEBIAN PACKAGE[,EL PACKAGE])
need = $(1) >/dev/null 2>&1 || { \
	echo "rdmastat: the tools need $(2)$(if $(3), (on EL: $(3))): install it" >&2; exit 1; }

.PHONY: all install counters prerequisites
.DELETE_ON_ERROR:

all: $(O)/rdmastat $(O)/loopback $(pages)

prerequisites:
	@$(call need,command -v $(firstword $(CC)),gcc)
	@$(call need,command -v $(PKG_CONFIG),pkgconf)
	@$(call need,$(PKG_CONFIG) --exists libmnl,libmnl-dev,libmnl-devel)
	@$(call need,$(PKG_CONFIG) --exists json-c,libjson-c-dev,json-c-devel)
	@$(call need,$(PKG_CONFIG) --exists libutf8proc,libutf8proc-dev,utf8proc-devel)
	@$(call need,$(CC) -E -include uthash.h -xc /dev/null,uthash-dev,uthash-devel)
	@$(call need,$(PKG_CONFIG) --exists ncursesw,libncurses-dev,ncurses-devel)
	@$(call need,$(PKG_CONFIG) --exists libibverbs libmlx5,libibverbs-dev,rdma-core-devel)
	@$(call need,command -v $(RST2MAN),python3-docutils)
	@mkdir -p $(sort $(dir $(objects)))

$(O)/%.o: %.c $(wildcard *.h */*.h */*.def */*/*.def) ../../include/uapi/rdmastat.h \
	  ../../include/version | prerequisites
	$(CC) $(CPPFLAGS) $(CFLAGS) $$($(PKG_CONFIG) --cflags $(libraries)) -c -o $@ $<

$(O)/rdmastat: $(objects)
	$(CC) $(LDFLAGS) -o $@ $^ $$($(PKG_CONFIG) --libs $(libraries))

$(O)/loopback: $(wildcard ../loopback/*.[ch]) util/base.h | prerequisites
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) \
		$$($(PKG_CONFIG) --cflags --libs libibverbs libmlx5)

$(pages): $(O)/%: $(docs)/man/%.rst | prerequisites
	$(RST2MAN) --strict $< $@

counters: $(O)/rdmastat
	$< -j explain | python3 counters_page.py >$(docs)/counters.rst

to := $(DESTDIR)$(PREFIX)
# $(call install_located,FILE,DIRECTORY): for those that name a program by its path.
install_located = install -d $(2) && sed 's|@PREFIX@|$(PREFIX)|g' $(system)/$(1) >$(2)/$(1) && \
		  chmod 644 $(2)/$(1)

install: all
	install -D -m 755 $(O)/rdmastat $(to)/bin/rdmastat
	install -D -m 644 -t $(to)/share/man/man8 $(O)/rdmastat.8
	install -D -m 644 -t $(to)/share/man/man5 $(O)/rdmastat.conf.5
	install -D -m 644 rdmastat.bash $(to)/share/bash-completion/completions/rdmastat
	install -D -m 644 -t $(to)/share/rdmastat ../packaging/prometheus/alerts.yml \
		../packaging/grafana/dashboard.json ../packaging/kubernetes/*
	install -D -m 644 $(system)/modules-load.conf $(to)/lib/modules-load.d/rdmastat.conf
	install -D -m 644 -t $(to)/lib/systemd/system $(system)/rdmastat-metrics.timer
	$(call install_located,rdmastat-metrics.service,$(to)/lib/systemd/system)
	$(call install_located,90-rdmastat.rules,$(to)/lib/udev/rules.d)
	install -D -m 755 -t $(to)/libexec/rdmastat $(system)/modules $(O)/loopback \
		../packaging/slurm/*
	$(call install_located,50-rdmastat.conf,$(to)/lib/modprobe.d)
	test -e $(DESTDIR)/etc/rdmastat.conf || \
		install -D -m 644 -t $(DESTDIR)/etc $(system)/rdmastat.conf
