# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# A small kernel with the checkers, built from Debian's source.

version=$(version_of "$1")
unpack_source "$version" --strip-components=1
cp /opt/setup/parts/debug.config wanted
[ ! -d drivers/infiniband/hw/mana ] || cat /opt/setup/parts/debug-newer.config >>wanted
make -s allnoconfig KCONFIG_ALLCONFIG=wanted
if grep ^CONFIG wanted | grep -vxFf .config; then
	echo "lab: this kernel does not take the options above" >&2
	exit 1
fi
echo "lab: building Linux $version, which takes two cores about 10 minutes"
# These run for every allocation, on the checkers' own data.
make -s -j"$(nproc)" bzImage modules KASAN_SANITIZE_debugobjects.o=n \
	KASAN_SANITIZE_stacktrace.o=n KASAN_SANITIZE_unwind_frame.o=n

kernel=/opt/kernels/$1
rm -rf "$kernel"
mkdir -p "$kernel/build"
cp -a --parents Makefile .config Module.symvers include scripts arch/x86/Makefile* \
	arch/x86/include tools/objtool/objtool "$kernel/build"
make -s modules_install INSTALL_MOD_PATH="$PWD/staged" DEPMOD=true
mv staged/lib/modules/* "$kernel/modules"
rm -f "$kernel/modules/build" "$kernel/modules/source"
cp include/config/kernel.release "$kernel/release"
cp arch/x86/boot/bzImage "$kernel/vmlinuz"
check_kind "$1"
