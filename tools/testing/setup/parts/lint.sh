# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# The kernel's lint scripts.

mkdir -p /opt/lint
version=$(version_of 6.12)
unpack_source "$version" -C /opt/lint --strip-components=2 --wildcards \
	'*/scripts/checkpatch.pl' '*/scripts/spelling.txt' '*/scripts/kernel-doc' \
	'*/scripts/const_structs.checkpatch'
