# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

_rdmastat_counters() {
	rdmastat explain 2>/dev/null | sed -n 's/^\([A-Za-z][A-Za-z0-9_]*\) (.*/\1/p' | sort -u
}

# Device names are other people's text, and compgen -W would expand them.
_rdmastat_devices() {
	local path

	for path in /sys/class/infiniband/"$1"*; do
		[ -e "$path" ] && printf '%q\n' "${path##*/}"
	done
}

# So are owners' names. One with an escape in JSON is not offered.
_rdmastat_owners() {
	local name

	rdmastat -j owner --since 1d 2>/dev/null | grep -o '"owner":"[^"\\]*"' | cut -d'"' -f4 |
		sort -u | while IFS= read -r name; do
			[[ $name == "$1"* ]] && printf '%q\n' "$name"
		done
}

_rdmastat() {
	local commands='show doctor top link owner run qp failures netns mr flow status dismiss'
	local current=$2 previous=$3 command='' offer='' devices='' i

	commands+=' selftest explain metrics apply help'

	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		-[dcsof] | --device | --counter | --since | --output | --file | --owner | --peer) ((i++)) ;;
		-*) ;;
		*) command=${command:-${COMP_WORDS[i]}} ;;
		esac
	done

	case $previous in
	-d | --device) devices=yes ;;
	-c | --counter) offer=$(_rdmastat_counters) ;;
	-s | --since) offer='10m 1h 1d' ;;
	-[of] | --output | --file) compopt -o default ;;
	--peer) ;;
	--owner)
		mapfile -t COMPREPLY < <(_rdmastat_owners "$current")
		return
		;;
	*)
		case $current,$command in
		-*)
			offer=$(rdmastat "${command:-help}" ${command:+--help} 2>/dev/null |
				sed -n 's/^ .\{5\}\(--[a-z-]*\) .*/\1/p')
			;;
		*,) offer=$commands devices=yes ;;
		*,help) offer=$commands ;;
		*,explain) offer=$(_rdmastat_counters) ;;
		*,top) offer='port container process mr owner' devices=yes ;;
		*,run) mapfile -t COMPREPLY < <(compgen -c -- "$current") && return ;;
		*,failures) compopt -o default ;;
		*,apply) ;;
		*) devices=yes ;;
		esac
		;;
	esac
	mapfile -t COMPREPLY < <(
		compgen -W "$offer" -- "$current"
		[ -z "$devices" ] || _rdmastat_devices "$current"
	)
}

complete -F _rdmastat rdmastat
