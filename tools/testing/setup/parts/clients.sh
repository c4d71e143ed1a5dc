# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# An old iproute2, an rdma-core that is newer than any release's, promtool, node_exporter
# and perftest.

mkdir -p /opt/clients/old /opt/clients/new
apt-get -q download iproute2/bookworm
dpkg-deb -x iproute2_*.deb /opt/clients/old
apt-get -q download promtool prometheus-node-exporter perftest libibumad3 librdmacm1t64 libpci3
rm iproute2_*.deb
for deb in *.deb; do
	dpkg-deb -x "$deb" /opt/clients/other
	rm "$deb"
done

use_lists amd64 sid
apt-get -q download libibverbs1 ibverbs-providers ibverbs-utils libc6 libnl-3-200 libnl-route-3-200
for deb in *.deb; do
	dpkg-deb -x "$deb" /opt/clients/new
done
