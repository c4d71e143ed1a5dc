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

_rdmastat() {
	local current=$2 previous=$3 command='' offer='' i

	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		-[dcsof] | --device | --counter | --since | --output | --file | --owner | --peer) ((i++)) ;;
		-*) ;;
		*) command=${command:-${COMP_WORDS[i]}} ;;
		esac
	done

	case $previous,$current,$command in
	-d,* | --device,* | *,[!-]*,dismiss | *,,dismiss | *,[!-]*,selftest | *,,selftest)
		mapfile -t COMPREPLY < <(_rdmastat_devices "$current")
		return
		;;
	-[of],* | --output,* | --file,*)
		compopt -o default
		return
		;;
	*,-*,*)
		offer='--json --device --counter --all --since --owner --peer --failing'
		offer+=' --follow --merge --intrusive --output --file --dry-run --help --version'
		;;
	*,failures) compopt -o default ;;
	-c,* | --counter,* | *,explain) offer=$(_rdmastat_counters) ;;
	top,*,top) offer='port container process mr owner' ;;
	*,)
		offer='show top link owner run qp failures netns mr flow status dismiss selftest'
		offer+=' explain metrics apply'
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$current")
}

complete -F _rdmastat rdmastat
