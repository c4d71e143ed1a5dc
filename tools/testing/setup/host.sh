# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Making Debian roots on this machine, and running in them.

cache=${RDMASTAT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rdmastat}
PATH=$PATH:/usr/sbin:/sbin

say() {
	echo "lab: $*" >&2
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo --preserve-env=http_proxy,https_proxy "$@"
	else
		say "setting up needs root: install sudo, or run this as root"
		exit 1
	fi
}

install_host_tools() {
	if [ "$(uname -m)" != x86_64 ] || ! command -v apt-get >/dev/null; then
		say "the lab needs Debian 12 or 13 on x86-64"
		exit 1
	fi
	mkdir -p "$cache"
	command -v mmdebstrap >/dev/null && command -v bwrap >/dev/null && return
	say "installing mmdebstrap and bubblewrap"
	as_root apt-get -q update
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qy install \
		--no-install-recommends mmdebstrap bubblewrap \
		debian-archive-keyring
}

# Takes the arguments of mmdebstrap.
bootstrap() {
	# What this machine needs to reach its mirror, the root needs too.
	apt-config dump | grep -E '^Acquire::(Check-|https?::Proxy)' >"$cache/apt.conf" || true
	as_root mmdebstrap --variant=apt --aptopt="$cache/apt.conf" \
		--aptopt='APT::Install-Recommends "false"' \
		--aptopt='Acquire::Languages "none"' \
		--aptopt='Acquire::Retries "3"' \
		--aptopt='APT::Sandbox::User "root"' \
		--dpkgopt=force-unsafe-io "$@"
}

# Put the root in $1.new in its place, as the user's own.
adopt_root() {
	as_root chown -R "$(id -u):$(id -g)" "$1.new"
	mv "$1.new" "$1"
}

sandbox() {
	bwrap --die-with-parent --unshare-pid --clearenv \
		--setenv PATH /usr/sbin:/usr/bin --setenv HOME /tmp \
		--setenv LANG C.UTF-8 --setenv TERM "${TERM:-dumb}" "$@"
}

# Usage: in_build_root NAME SUITE PACKAGES CHECKOUT OUTPUT COMMAND...
# Run COMMAND in a cached root that can build the tools, with /mnt and /srv for the last two.
in_build_root() {
	packages=build-essential,pkgconf,python3-docutils,libjson-c-dev,libmnl-dev,libncurses-dev
	packages=$packages,libibverbs-dev,libutf8proc-dev,uthash-dev,$3
	root=$cache/$1-$2-$(echo "$packages" | cksum | cut -d' ' -f1)

	install_host_tools
	(
		flock 9
		[ -d "$root" ] && exit
		say "building a root of Debian $2 in $root"
		as_root rm -rf --one-file-system "$cache/$1-$2"-*
		bootstrap --include="$packages" "$2" "$root.new"
		adopt_root "$root"
	) 9>"$cache/$1.lock"

	checkout=$4 output=$5
	shift 5
	sandbox --ro-bind "$root" / --dev /dev --proc /proc --tmpfs /tmp \
		--unshare-net --ro-bind "$checkout" /mnt --bind "$output" /srv "$@"
}
