# SPDX-License-Identifier: GPL-2.0

%global source_dir %{_usrsrc}/%{name}-%{version}
%global modules %{_prefix}/libexec/%{name}/modules

Name:           rdmastat
Version:        0.1
Release:        1%{?dist}
Summary:        RDMA counters, by who caused them
License:        GPL-2.0-only
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(json-c) >= 0.14
BuildRequires:  pkgconfig(libibverbs)
BuildRequires:  pkgconfig(libmlx5)
BuildRequires:  pkgconfig(libmnl)
BuildRequires:  pkgconfig(libutf8proc)
BuildRequires:  pkgconfig(ncursesw)
BuildRequires:  python3-docutils
BuildRequires:  uthash-devel
Recommends:     %{name}-dkms
Recommends:     iproute

%description
rdmastat shows the counters of RDMA ports, containers, processes, memory
regions and flows: as totals, as rates, in a live table and for Prometheus.

This package has the command, and the udev rule that applies its settings.

%package dkms
Summary:        RDMA counters, by who caused them (kernel modules)
BuildArch:      noarch
Requires:       dkms >= 3
Requires:       gcc
Requires:       kmod
Requires:       make
Recommends:     kernel-devel
Recommends:     %{name}

%description dkms
The modules load beside the kernel's RDMA stack or OFED, and answer "rdma stat"
and hw_counters with totals that do not wrap and a view for each network
namespace. They have providers for mlx5, MANA and Soft-RoCE.

This package has their source, which DKMS builds for each kernel.

%prep
%setup -q

%build
make %{?_smp_mflags} tools PREFIX=%{_prefix} CFLAGS="%{optflags}" LDFLAGS="%{?build_ldflags}"

%install
make tools_install PREFIX=%{_prefix} DESTDIR=%{buildroot}
mkdir -p %{buildroot}%{source_dir}
cp -r Kbuild Makefile core dkms.conf hw include %{buildroot}%{source_dir}

%post
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || :
	udevadm control --reload || :
	[ ! -d /sys/class/infiniband ] || rdmastat apply || :
fi

%preun
if [ $1 = 0 ] && [ -d /run/systemd/system ]; then
	systemctl disable --now rdmastat-metrics.timer rdmastat-metrics.service || :
fi

# node_exporter would go on serving the last values.
%postun
[ $1 != 0 ] || rm -f /var/lib/prometheus/node-exporter/rdmastat.prom

# After the old package has gone.
%posttrans dkms
dkms add %{name}/%{version} >/dev/null 2>&1
%{modules} rebuild
if [ -d /run/systemd/system ] && ! %{modules} reload; then
	echo "rdmastat is installed but not loaded: see %{_docdir}/%{name}/install.rst" >&2
fi

%preun dkms
if [ $1 = 0 ] && [ -d /run/systemd/system ] && ! %{modules} unload; then
	echo "rdmastat is in use, and stays loaded until the next boot" >&2
fi
dkms remove %{name}/%{version} --all || :

# OFED's packages put their headers and symbols here. rpm lists the files on stdin.
%transfiletriggerin dkms -- /usr/src/ofa_kernel /usr/src/mlnx-ofa_kernel
[ -z "$(cat)" ] || %{modules} rebuild || :

%transfiletriggerpostun dkms -- /usr/src/ofa_kernel /usr/src/mlnx-ofa_kernel
[ ! -x %{modules} ] || %{modules} rebuild || :

%files
%license LICENSE
%doc README.md Documentation/*.rst Documentation/ABI Documentation/netlink
%config(noreplace) /etc/rdmastat.conf
%{_bindir}/rdmastat
%{_prefix}/lib/systemd/system/rdmastat-metrics.*
%{_prefix}/lib/udev/rules.d/90-rdmastat.rules
%dir %{_prefix}/libexec/%{name}
%{_prefix}/libexec/%{name}/loopback
%{_prefix}/libexec/%{name}/slurm-*
%{_datadir}/bash-completion/completions/rdmastat
%{_datadir}/%{name}
%{_mandir}/man[58]/rdmastat.*

%files dkms
%license LICENSE
%{_prefix}/lib/modprobe.d/50-rdmastat.conf
%{_prefix}/lib/modules-load.d/rdmastat.conf
%dir %{_prefix}/libexec/%{name}
%{modules}
%{source_dir}
