# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# For the suites that run the driver on modelled cards.

# shellcheck source=tools/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
# shellcheck source=tools/dev/vm/ne020.sh
. "$top/tools/dev/vm/ne020.sh"

# The model's files, where both it and the guest can reach them
export NE020_FILES=$top/build/ne020/${suite##*/}-${NES_GUEST:-${KERNEL:-6.12}}
driver=/sys/bus/pci/drivers/ne020
channel=239.1.2.3:5000
# Further options for tools/dev/vm/run
guest_options=()

# only PROGRAM -E|-vE PATTERN [--list] REGEX: the program's tests that grep picks
only() {
	local names
	names=$("$1" --list "${*: -1}" | grep "$2" "$3" | paste -sd'|')
	"$1" "${@:4:$#-4}" "^($names)\$"
}

# card_tests [--list] REGEX
card_tests() {
	only ne020-test -E ^card_ "$@"
}

# verbs_tests [--list] REGEX: all but those that make interfaces of their own
verbs_tests() {
	only nes-test -vE '^(veth|nic)_' "$@"
}

# with_direct_receive COMMAND...: for c_tests
with_direct_receive() {
	local status=0
	[[ ! ${NES_GUEST-} ]] || nes-ctl set nes1 direct_receive on
	"$@" || status=$?
	[[ ! ${NES_GUEST-} ]] || nes-ctl set nes1 direct_receive off
	return $status
}

# direct_tests [--list] REGEX
direct_tests() {
	with_direct_receive only ne020-test -E ^direct_ "$@"
}

# echoes ADDRESS: data crosses by TCP and comes back the same
echoes() {
	head -c 300000 /dev/urandom >"$tmp/data"
	partner socat -t 180 TCP-LISTEN:7,reuseaddr EXEC:cat &
	timeout 180 socat -t 180 - "TCP:$1:7,forever,interval=0.1" <"$tmp/data" >"$tmp/echo"
	cmp "$tmp/data" "$tmp/echo"
}

# TCP in jumbo frames, on a VLAN of card 0
echoes_on_a_vlan() {
	eth=$(interface_of 0)
	ip -batch - <<-END
		link set $eth mtu 9000
		link add vlan5 link $eth up type vlan id 5
		addr add 198.51.100.1/24 dev vlan5
	END
	ip -n partner -batch - <<-END
		link add vlan5 link p0 up type vlan id 5
		addr add 198.51.100.9/24 dev vlan5
	END
	await pings vlan5 -s 8972 198.51.100.9
	echoes 198.51.100.9
	has "$(ethtool -k "$eth")" 'rx-vlan-offload: on.*tx-vlan-offload: on'
	ethtool -K "$eth" rxvlan off
	await pings vlan5 -s 8972 198.51.100.9
	ethtool -K "$eth" rxvlan on
	ip link del vlan5
	ip link set "$eth" mtu 1500
}

# multicasts FROM TO
multicasts() {
	nes-mcast recv -c 20 -w 60 "$2" $channel 2>"$tmp/log" >/dev/null &
	await grep -q listening "$tmp/log"
	nes-mcast send -q --test -c 20 --rate max "$1" $channel
	wait $!
	rm "$tmp/log"
}

# tell LINE...: have the model obey, and bring its counts up to date
tell() {
	printf '%s\n' "$@" >"$NE020_FILES/control"
	await test ! -e "$NE020_FILES/control"
}

# count NAME
count() {
	tell ''
	awk -v name="$1" '$1 == name { print $2 }' "$NE020_FILES/counts"
}

# statistic INTERFACE NAME
statistic() {
	ethtool -S "$1" | sed -n "s/^ *$2: //p"
}

# bind CARD [FUNCTION]; unbind CARD [FUNCTION]
bind() {
	pci_of "$@" >$driver/bind
}

unbind() {
	pci_of "$@" >$driver/unbind
}

# logged REGEX: the kernel has said so during this test
logged() {
	[[ $(dmesg) =~ $1 ]]
}

carrier_is() {
	[[ $(<"/sys/class/net/$1/carrier") == "$2" ]]
}

# The virtio NIC is another host, 192.0.2.9. It checks every checksum itself.
partner() {
	ip netns exec partner "$@"
}

start_partner() {
	modprobe virtio_net
	ip netns add partner
	partner sh -c 'echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6'
	ip link set "$(ls /sys/bus/pci/devices/0000:00:1a.0/virtio*/net)" netns partner name p0
	ip -n partner -batch - <<<$'addr add 192.0.2.9/24 dev p0\nlink set p0 mtu 9000 up'
}

prepare_two_cards() {
	# With no link-local address, IPv6 sends nothing of its own accord.
	echo 1 >/proc/sys/net/ipv6/conf/default/addr_gen_mode
	echo 0 >/proc/sys/net/ipv6/conf/default/router_solicitations
	start_partner
	"$top/tools/dev/vm/ne020-links"
}

# pings INTERFACE [OPTION]... ADDRESS
pings() {
	busybox ping -q -c 1 -W 1 -I "$1" "${@:2}" >/dev/null
}

# up CARD [FUNCTION]: sets $eth
up() {
	eth=$(interface_of "$@")
	ip -batch - <<<"addr add 192.0.2.$((10 + 10 * $1 + ${2-0}))/24 dev $eth"$'\n'"link set $eth up"
	await carrier_is "$eth" 1
}

start() {
	bind "$@"
	up "$@"
}

works() {
	start "$@"
	await pings "$eth" 192.0.2.9
}

# stops CARD MESSAGE: the driver gives the card up, and a new probe brings it back
stops() {
	await logged "$2; stopped until the driver is bound again"
	unbind "$1"
	tell "card$1 heal"
	works "$1"
}

# run_on_cards CPUS [OPTION FOR ne020-model]...: the guest runs "prepare" first
run_on_cards() {
	if [[ ${NES_GUEST-} ]]; then
		run_one prepare || return
	else
		rm -rf "$NE020_FILES"
		mkdir -p "$NE020_FILES"
		on_one_hub --counts "$NE020_FILES/counts" --control "$NE020_FILES/control" \
			--send-log "$NE020_FILES/sends" --receive-log "$NE020_FILES/receives" "${@:2}"
	fi
	run_in_guest -c "$1" "${with_cards[@]}" "${guest_options[@]}"
}
