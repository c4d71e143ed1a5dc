# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/include -I$(obj)/include
ccflags-y += -DRDMASTAT_VERSION='"$(shell cat $(src)/include/version)"'

obj-m := rdmastat.o rdmastat_gate.o
ifdef OFA_DIR
# OFED's Soft-RoCE and MANA drivers are empty stand-ins.
obj-m += rdmastat_mlx5.o
else
obj-$(CONFIG_MLX5_INFINIBAND:y=m) += rdmastat_mlx5.o
obj-$(CONFIG_MANA_INFINIBAND:y=m) += rdmastat_mana.o
ifdef CONFIG_DYNAMIC_FTRACE
obj-$(CONFIG_RDMA_RXE:y=m) += rdmastat_rxe.o
endif
endif

rdmastat-y := $(addprefix core/, \
	account.o admin.o adopt.o bind.o destroy.o device.o flow.o index.o \
	layout.o main.o move.o mr.o optional.o pin.o poll.o port.o provider.o \
	qp.o retain.o set.o set_provider.o set_query.o snapshot.o source.o \
	stats.o sysfs.o tally.o verbs.o)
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

config := $(obj)/include/compat/config.h
symvers := $(or $(OFA_DIR),$(objtree))/Module.symvers
# The gate cannot be unloaded, and so must not come to depend on a module of OFED's.
stack-users := $(addprefix $(obj)/, \
	$(foreach module,$(filter-out rdmastat_gate.o,$(obj-m)),$($(module:.o=-y))))

# As in OFED's own build, its options override the kernel's: they shape its structs.
ifdef OFA_DIR
$(config) $(stack-users): private LINUXINCLUDE := -DRDMASTAT_OFED -D__OFED_BUILD__ \
	-include $(objtree)/include/generated/autoconf.h -include $(OFA_DIR)/compat/config.h \
	-I$(OFA_DIR)/include -I$(OFA_DIR)/include/uapi $(LINUXINCLUDE)
endif

quiet_cmd_probe = PROBE   $@
      cmd_probe = $(CONFIG_SHELL) $(src)/include/compat/probe \
		  $(src)/include/compat/probes $(symvers) $(CC) \
		  $(filter-out -Wp$(comma)-MMD%,$(c_flags)) >$@

targets += include/compat/config.h
$(config): $(wildcard $(src)/include/compat/probes/*.c $(symvers)) FORCE
	$(call if_changed,probe)

$(stack-users): $(config)
