# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/include -I$(obj)/include
ccflags-y += -DRDMASTAT_VERSION='"$(shell cat $(src)/include/version)"'

obj-m := rdmastat.o rdmastat_gate.o rdmastat_keep.o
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

rdmastat-y := $(addprefix core/lib/, stats.o layout.o totals.o query.o walk.o vet.o)
rdmastat-y += $(addprefix core/ib/, \
	restrack.o port_file.o stock_port.o counter.o pma.o table.o uverbs.o)
rdmastat-y += $(addprefix core/model/, \
	cgroup.o owner.o usage.o alarm.o link.o port.o optional.o room.o set.o hold.o set_hw.o \
	set_default.o set_sw.o sets.o unlisted.o retain.o connection.o failure.o qp.o \
	qp_number.o qp_lookup.o report.o watch.o watch_verbs.o meter.o metering.o pin.o bind.o \
	adopt.o direct_set.o direct_adopt.o place.o rescan.o direct.o destroy.o withdraw.o \
	handover.o mr.o flow.o sum.o file.o snapshot.o snapshot_owner.o snapshot_qp.o \
	snapshot_link.o audit.o settings.o status.o vanished.o device.o index.o)
rdmastat-y += $(addprefix core/hooks/, \
	call.o stats.o link.o events.o qps.o direct.o mrs.o flows.o netns.o)
rdmastat-y += $(addprefix core/nldev/, reply.o port.o sets.o mr.o change.o request.o commands.o)
rdmastat-y += $(addprefix core/genl/, fill.o qp.o dump.o caller.o vanished.o change.o commands.o)
rdmastat-y += $(addprefix core/sysfs/, files.o counters.o)
rdmastat-y += $(addprefix core/upgrade/, format.o save.o restore.o restore_sets.o)
rdmastat-y += $(addprefix core/, providers.o poll.o move.o attach.o main.o)

rdmastat_gate-y := core/ib/gate.o
rdmastat_keep-y := core/ib/keep.o
rdmastat_mlx5-y := $(addprefix hw/mlx5/, \
	counters.o default_set.o devx.o flow.o link.o offload.o qp.o steering.o main.o)
rdmastat_mana-y := $(addprefix hw/mana/, counters.o main.o)
rdmastat_rxe-y := $(addprefix hw/rxe/, errors.o main.o odp.o packet.o probes.o sets.o)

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
