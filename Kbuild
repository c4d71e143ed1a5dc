# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/include -I$(obj)/include
ccflags-y += -DRDMASTAT_VERSION='"$(shell cat $(src)/include/version)"'

obj-m := rdmastat.o rdmastat_gate.o
obj-$(CONFIG_MLX5_INFINIBAND:y=m) += rdmastat_mlx5.o
obj-$(CONFIG_MANA_INFINIBAND:y=m) += rdmastat_mana.o
ifdef CONFIG_DYNAMIC_FTRACE
obj-$(CONFIG_RDMA_RXE:y=m) += rdmastat_rxe.o
endif

rdmastat-y := $(addprefix core/, \
	account.o admin.o adopt.o bind.o device.o flow.o index.o layout.o \
	main.o move.o mr.o optional.o poll.o port.o provider.o qp.o set.o \
	set_provider.o set_query.o snapshot.o source.o stats.o sysfs.o tally.o \
	verbs.o)
rdmastat-y += $(addprefix core/attach/, \
	books.o call.o counter.o hook_flows.o hook_mrs.o hook_qps.o \
	hook_stats.o restrack.o table.o)
rdmastat-y += $(addprefix core/genl/, \
	family.o flow.o mr.o netns.o port.o set.o status.o)
rdmastat-y += $(addprefix core/nldev/, \
	change.o mr.o port.o reply.o request.o sets.o)
rdmastat-y += hw/generic/generic.o

rdmastat_gate-y := core/attach/gate.o
rdmastat_mlx5-y := $(addprefix hw/mlx5/, counters.o default_set.o flow.o main.o)
rdmastat_mana-y := $(addprefix hw/mana/, counters.o main.o)
rdmastat_rxe-y := $(addprefix hw/rxe/, main.o odp.o packet.o probes.o sets.o)

quiet_cmd_probe = PROBE   $@
      cmd_probe = $(CONFIG_SHELL) $(src)/include/compat/probe \
		  $(src)/include/compat/probes $(objtree)/Module.symvers $(CC) \
		  $(filter-out -Wp$(comma)-MMD%,$(c_flags)) >$@

targets += include/compat/config.h
$(obj)/include/compat/config.h: $(wildcard $(src)/include/compat/probes/*.c) FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(foreach module,$(obj-m),$($(module:.o=-y)))): \
	$(obj)/include/compat/config.h
