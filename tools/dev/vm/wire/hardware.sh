# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# What QEMU emulates for nes-run. Each igb or NE020 is cabled to a virtio NIC of its
# own, which ./up makes a port of the hub. The cable is a socket: one of QEMU's own hubs
# would reorder the frames that find a ring full.

# shellcheck source=tools/dev/vm/nics.sh
. "$(dirname "${BASH_SOURCE[0]}")/../nics.sh"
# shellcheck source=tools/dev/vm/ne020.sh
. "$top/tools/dev/vm/ne020.sh"

hub_slots=("${free_slots[@]:0:2}")
hardware=() # options for tools/dev/vm/run

for_qemu() {
	local arg
	for arg; do
		hardware+=(--qemu "$arg")
	done
}

# add_igbs [NETDEV NETDEV]
add_igbs() {
	add_nic v0 igb "${1-}" id=v0
	add_nic v1 igb "${2-}" id=v1
}

# cable FOLDER FROM TO: a -netdev. QEMU's stream sockets block, and it is at both ends.
cable() {
	echo "dgram,local.type=unix,local.path=${1//,/,,}/$2,remote.type=unix,remote.path=${1//,/,,}/$3"
}

# plug_in igb|ne020: fill $hardware, and start ./cables, which lasts as long as the guest
plug_in() {
	local n folder requests wires=(wire wire1)
	local unfiltered=ctrl_rx=off,ctrl_rx_extra=off,ctrl_vlan=off
	folder=$(mktemp -d)
	if [[ $1 == igb ]]; then
		add_igbs "$(cable "$folder" v0 w0)" "$(cable "$folder" v1 w1)"
		for n in 0 1; do
			for_qemu -netdev "$(cable "$folder" w$n v$n),id=${wires[n]}"
		done
		hardware+=("${with_nics[@]}")
		mkfifo "$folder"/monitor.in
		ln -s /dev/null "$folder"/monitor.out
		for_qemu -chardev "pipe,id=monitor,path=${folder//,/,,}/monitor" -mon monitor
	else
		hardware+=(--wrap "$top/build/bin/ne020-model" --wrap --next-card
			--wrap --control --wrap "$folder/control" --wrap --)
	fi
	for n in 0 1; do
		for_qemu -device \
			"virtio-net-pci,netdev=${wires[n]},addr=${hub_slots[n]},romfile=,rx_queue_size=1024,$unfiltered"
	done
	exec {requests}> >("$top/tools/dev/vm/wire/cables" "$1" "$folder")
	for_qemu -chardev "file,id=cables,path=/dev/fd/$requests" -device virtserialport,chardev=cables,nr=2
}
