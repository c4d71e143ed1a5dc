# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# One of Debian's kernels, with its headers.

# The kernel packages that $1 needs, itself included, all at version $2.
closure() {
	echo "$1=$2"
	apt-cache show "$1=$2" | sed -n 's/^Depends: //p' | head -n 1 |
		tr , '\n' | awk '{ print $1 }' |
		grep -E '^linux-(image|binary|modules|base|headers|kbuild)-' |
		while read -r package; do
			closure "$package" "$2"
		done
}

version=$(version_of "$1")
case $1 in
rt) flavour=rt-amd64 ;;
arm64) flavour=arm64 ;;
*) flavour=amd64 ;;
esac

# Kbuild's programs run here, whatever the kernel is for.
closure linux-headers-amd64 "$version" | grep ^linux-kbuild | sort -u | xargs apt-get -q download
[ "$1" != arm64 ] || use_lists arm64 trixie-backports
{
	closure "linux-image-$flavour" "$version"
	closure "linux-headers-$flavour" "$version"
} | grep -v ^linux-kbuild | sort -u | xargs apt-get -q download
mkdir tree
for deb in *.deb; do
	dpkg-deb --fsys-tarfile "$deb" | tar -xC tree --no-same-owner
done

modules=$(find tree -path '*lib/modules/*' -name kernel -prune)
modules=${modules%/kernel}
release=${modules##*/}
kernel=/opt/kernels/$1
rm -rf "$kernel"
mkdir -p "$kernel/modules"
echo "$release" >"$kernel/release"
cp -L "$(find tree -type f -name 'vmlinuz*' | head -n 1)" "$kernel/vmlinuz"
cp "$modules"/modules.builtin* "$modules/modules.order" "$kernel/modules"

# depmod runs after every build, and is slow with 4,000 modules.
(
	cd "$modules" || exit
	find kernel -type f | grep -E -f /opt/setup/parts/kernel.modules |
		cpio -pdm --quiet "$kernel/modules"
)
find "$kernel/modules" -name '*.xz' -exec unxz {} +

# Two flavours of one version share these.
flock /usr/src cp -a tree/usr/src/* /usr/src/
flock /usr/src cp -a tree/usr/lib/linux-kbuild-* /usr/lib/
ln -s "/usr/src/linux-headers-$release" "$kernel/build"
check_kind "$1"
