# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Guests that have modelled NE020 cards.

# on_one_hub [OPTION FOR ne020-model]...: set $with_cards to options for
# tools/dev/vm/run. A hub joins the cards' ports and a virtio NIC in slot 0x1a.
on_one_hub() {
	local arg
	with_cards=(--bare)
	for arg in "${top:?}/build/bin/ne020-model" --hub "$@" --; do
		with_cards+=(--wrap "$arg")
	done
	with_cards+=(--qemu -device --qemu "virtio-net-pci,netdev=wire,addr=1a,romfile=")
}

# In the guest: pci_of CARD [FUNCTION]
pci_of() {
	local slot below
	printf -v slot 0000:00:%02x $((0x0c + $1))
	# With --root-port, the card is on the bus below its slot.
	below=("/sys/bus/pci/devices/$slot.0"/pci_bus/*)
	[[ ! -e ${below[0]} ]] || slot=${below[0]##*/}:00
	echo "$slot.${2-0}"
}

# In the guest: interface_of CARD [FUNCTION]
interface_of() {
	ls "/sys/bus/pci/devices/$(pci_of "$@")/net"
}
