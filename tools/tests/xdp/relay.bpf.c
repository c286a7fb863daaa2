// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A tc ingress program that takes a NIC's stamped PTP frame to a veth, and writes
 * the stamp after its Ethernet header.
 *
 * A veth copies an skb, and loses the stamp, unless it has XDP's headroom. Cutting
 * the frame makes that room. Only IP can be cut, so the frame comes again as that.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "relay.h"

SEC("tc")
int relay(struct __sk_buff *skb)
{
	__be16 ip = bpf_htons(ETH_P_IP);
	__u64 stamp = skb->hwtstamp;

	if (!stamp)
		return TC_ACT_OK;
	if (skb->protocol != ip) {
		bpf_skb_store_bytes(skb, 2 * ETH_ALEN, &ip, sizeof(ip), 0);
		return bpf_redirect(skb->ifindex, BPF_F_INGRESS);
	}
	bpf_skb_adjust_room(skb, -RELAY_CUT, BPF_ADJ_ROOM_MAC, 0);
	bpf_skb_store_bytes(skb, ETH_HLEN, &stamp, sizeof(stamp), 0);
	return bpf_redirect(RELAY_IFINDEX, 0);
}
