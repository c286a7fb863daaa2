# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Paths and helpers shared by the host-side scripts.

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
cache=${NES_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/nes}
export top cache
PATH=$PATH:/usr/sbin:/sbin

# What a kernel prints when something has gone wrong
trouble='WARNING:|BUG:|Oops|UBSAN:|Kernel panic|INFO: (task|rcu_|trying|possible)|rcu: INFO| int3: '
trouble+='|Call Trace:|unregister_netdevice: waiting|unreferenced object|is buggy, dev'
trouble+='|^(\[.*\] )?BUG |pagealloc: '

say() {
	printf 'nes: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit 1
}

as_root() {
	if ((EUID)); then
		sudo "$@"
	else
		"$@"
	fi
}

# cached DIR COMMAND...: print DIR, which "COMMAND... DIR" fills the first time
cached() {
	local dir=$1
	# A folder without "done" is an interrupted attempt.
	if [[ ! -e $dir/done ]]; then
		mkdir -p "${dir%/*}"
		(
			flock 9
			[[ ! -e $dir/done ]] || exit 0
			rm -rf "$dir"
			mkdir "$dir"
			"${@:2}" "$dir" >&2
			touch "$dir/done"
		) 9>"$dir.lock"
	fi
	echo "$dir"
}

# This machine's proxies and the like, for the apt in another root
apt_settings() {
	apt-config dump | grep -iE '^Acquire::(https?::|Check-|Retries)' || echo 'Acquire "";'
}

# /dev/kvm can exist, and open, on a machine that cannot run a guest.
kvm_works() {
	[[ -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo
}
