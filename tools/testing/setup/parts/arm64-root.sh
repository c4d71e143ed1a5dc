# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# What an arm64 guest runs, and what its programs are built against.

use_lists arm64 trixie
mkdir -p archives/partial
apt-get -qq install --download-only base-files bash dash coreutils diffutils findutils grep \
	sed mawk busybox-static kmod procps util-linux mount iproute2 ibverbs-providers \
	ibverbs-utils python3 libc6-dev libmnl-dev libjson-c-dev libncurses-dev libibverbs-dev \
	libutf8proc-dev uthash-dev

root=/opt/arm64-root
rm -rf $root
mkdir -p $root/usr/lib/modules $root/usr/local $root/src $root/opt/kernels
for deb in archives/*.deb; do
	dpkg-deb --fsys-tarfile "$deb" | tar -xC $root --no-same-owner --keep-directory-symlink
done
ln -s mawk $root/usr/bin/awk
cp /etc/passwd /etc/group $root/etc
# The same Python, and its byte code does not depend on the machine.
python3 -m compileall -q -j0 -s $root -p / $root/usr/lib/python3.*
