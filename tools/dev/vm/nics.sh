# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Emulated NICs for a guest. A script that runs both on the host and in its guest,
# as a suite does, calls add_nic in both places:
#
#	add_nic slow slow-virtio-net
#	add_nic igb0 igb
#	[[ -z ${NES_GUEST-} ]] || nics_up || exit
#	run_in_guest --bare "${with_nics[@]}"
#
#   KIND             Queues            Native XDP
#   igb              one for each CPU  yes
#   vmxnet3          one for each CPU  on 6.12
#   e1000e           one               no
#   virtio-net       one               yes
#   slow-virtio-net  as virtio-net, but it sends 4 frames every 5 ms
#
# QEMU gives a virtio-net further queues only through a tap or vhost.

# shellcheck source=tools/dev/vm/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

with_nics=() # options for tools/dev/vm/run
nic_names=() nic_drivers=() nic_slots=()
# An igb's virtual functions take the PCI slots 16 and 17 above its own.
# shellcheck disable=SC2034
free_igb_slots=(07 09 0b 0d) free_slots=(10 11 12 13 14 15 16)

# add_nic NAME KIND [HUB [PROPERTIES]]: at most 4 igbs and 7 others. NICs on one
# hub (by default 0) hear each other; one alone on its hub sends into the void.
# In place of a number, HUB may be the type and options of another -netdev.
# PROPERTIES, such as "ctrl_rx=off", are for QEMU's -device. The Nth NIC, from 1,
# has the MAC 02:00:00:00:02:0N.
add_nic() {
	local device=$2 driver=$2 pool=free_slots mac netdev=${3:-0}
	case $2 in
	igb) pool=free_igb_slots ;;
	vmxnet3 | e1000e) ;;
	virtio-net) device=virtio-net-pci ;;
	slow-virtio-net) device=virtio-net-pci,tx=timer,x-txtimer=5000000,x-txburst=4 ;;
	*) die "add_nic: no kind of NIC is called '$2'" ;;
	esac
	[[ $2 != *virtio-net ]] || driver=virtio_net
	[[ $netdev == *[!0-9]* ]] || netdev=hubport,hubid=$netdev
	local -n slots=$pool
	((${#slots[@]})) || die "add_nic: no PCI slot is left for $1"

	nic_names+=("$1") nic_drivers+=("$driver") nic_slots+=("${slots[0]}")
	printf -v mac 02:00:00:00:02:%02x ${#nic_names[@]}
	with_nics+=(--qemu -netdev --qemu "$netdev,id=nic-$1" --qemu -device
		--qemu "$device,netdev=nic-$1,addr=${slots[0]},mac=$mac,romfile=${4:+,$4}")
	slots=("${slots[@]:1}")
}

# In the guest: load the drivers and give each interface its NAME. It stays down.
name_nics() {
	local n pci interface
	for n in "${!nic_names[@]}"; do
		pci=/sys/bus/pci/devices/0000:00:${nic_slots[n]}.0
		modprobe "${nic_drivers[n]}" || return
		[[ ${nic_drivers[n]} != virtio_net ]] || pci=$(echo "$pci"/virtio*)
		interface=$(echo "$pci"/net/*)
		ip link set dev "${interface##*/}" name "${nic_names[n]}" || return
	done
}

# In the guest: await_carrier INTERFACE..., for up to a minute. A change of rings,
# queues or XDP program resets a NIC, and its carrier with it.
await_carrier() {
	local name deadline=$((SECONDS + 60))
	for name; do
		until [[ $(<"/sys/class/net/$name/operstate") =~ ^(up|unknown)$ &&
			$(<"/sys/class/net/$name/carrier") == 1 ]]; do
			((SECONDS < deadline)) || die "$name has no carrier"
			sleep 0.1
		done
	done
}

# In the guest: name the NICs, give the Nth the address 192.0.2.N and the link
# nes_NAME, and wait for the carriers.
nics_up() {
	local name n=0
	name_nics || return
	# All ends are this host's, so each must accept the others' addresses.
	echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
	for name in "${nic_names[@]}"; do
		# With no link-local address, IPv6 sends nothing unasked.
		echo 1 >"/proc/sys/net/ipv6/conf/$name/addr_gen_mode"
		# QEMU reorders frames that find the ring full.
		[[ -e /sys/class/net/$name/device/features ]] || ethtool -G "$name" rx 4096 || return
		ip link set dev "$name" up &&
			ip address add "192.0.2.$((++n))/24" dev "$name" &&
			rdma link add "nes_$name" type nes netdev "$name" || return
	done
	await_carrier "${nic_names[@]}"
}
