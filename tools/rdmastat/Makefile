# SPDX-License-Identifier: GPL-2.0

O ?= ../../build/tools
PREFIX ?= /usr/local
PKG_CONFIG ?= pkg-config
RST2MAN ?= $(firstword $(shell command -v rst2man rst2man.py) rst2man)

libraries := libmnl json-c
objects := $(patsubst %.c,$(O)/%.o,$(wildcard *.c))
version := $(shell cat ../../include/version)

CFLAGS ?= -O2 -g
override CFLAGS += -Wall -Wextra -Wno-unused-parameter -Wmissing-prototypes
override CPPFLAGS += -D_GNU_SOURCE -I../../include -DRDMASTAT_VERSION='"$(version)"'

# $(call need,TEST,DEBIAN PACKAGE)
need = $(1) >/dev/null 2>&1 || { echo "rdmastat: the tools need $(2): install it" >&2; exit 1; }

.PHONY: all install prerequisites

all: $(O)/rdmastat $(O)/rdmastat.8

prerequisites:
	@$(call need,command -v $(firstword $(CC)),gcc)
	@$(call need,command -v $(PKG_CONFIG),pkgconf)
	@$(call need,$(PKG_CONFIG) --exists libmnl,libmnl-dev)
	@$(call need,$(PKG_CONFIG) --exists json-c,libjson-c-dev)
	@$(call need,command -v $(RST2MAN),python3-docutils)
	@mkdir -p $(O)

$(O)/%.o: %.c $(wildcard *.h) ../../include/uapi/rdmastat.h ../../include/version | prerequisites
	$(CC) $(CPPFLAGS) $(CFLAGS) $$($(PKG_CONFIG) --cflags $(libraries)) -c -o $@ $<

$(O)/rdmastat: $(objects)
	$(CC) $(LDFLAGS) -o $@ $^ $$($(PKG_CONFIG) --libs $(libraries))

$(O)/rdmastat.8: ../../Documentation/man/rdmastat.8.rst | prerequisites
	$(RST2MAN) --strict $< $@

install: all
	install -D -m 755 $(O)/rdmastat $(DESTDIR)$(PREFIX)/bin/rdmastat
	install -D -m 644 $(O)/rdmastat.8 $(DESTDIR)$(PREFIX)/share/man/man8/rdmastat.8
