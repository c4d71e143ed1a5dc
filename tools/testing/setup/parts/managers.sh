# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Those who run real jobs: Slurm, podman, and the tool for NVMe over fabrics. And Prometheus.

mkdir partial
apt-get -qq install --download-only -o Dir::Cache::archives="$PWD" \
	slurmd slurmctld slurm-client munge podman crun nvme-cli
for deb in *.deb; do
	dpkg-deb --fsys-tarfile "$deb" | tar -xC / --no-same-owner --keep-directory-symlink
done
apt-get -q download prometheus
dpkg-deb --fsys-tarfile prometheus_*.deb | tar -xC / --no-same-owner ./usr/bin/prometheus
# As their packages would, by alternatives.
for daemon in slurmctld slurmd slurmstepd; do
	ln -sf "$daemon-wlm" "/usr/sbin/$daemon"
done
ldconfig
