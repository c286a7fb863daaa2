/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The frame parser: from bytes to the key that rules are matched against */
#ifndef NES_CLASSIFY_H
#define NES_CLASSIFY_H

#include <linux/if_ether.h>
#include <linux/in6.h>
#include <linux/types.h>

/* Headers that end beyond this many bytes are not seen. */
#define NES_HEADER_WINDOW 256

enum nes_layer {
	NES_LAYER_IPV4 = 1 << 0,
	NES_LAYER_IPV6 = 1 << 1,
	/* Never set for a fragment, not even the first */
	NES_LAYER_TCP = 1 << 2,
	NES_LAYER_UDP = 1 << 3,
};

#define NES_KEY_WORDS 8

/* A frame's fields, a rule's values, or a mask. What is absent is zero. */
union nes_key {
	struct {
		u8 dst_mac[ETH_ALEN];
		u8 layers;
		/* After any IPv6 extension headers */
		u8 protocol;

		u8 src_mac[ETH_ALEN];
		/* After any VLAN tags */
		__be16 ether_type;

		/* Of the outermost tag */
		__be16 vlan_tci;
		__be16 src_port;
		__be16 dst_port;
		u8 tos;
		u8 ttl;

		__be32 flow_label;
		/* enum ib_ipv4_flags */
		u8 ip_flags;
		u8 unused[3];

		/* IPv4 takes the last four bytes. */
		struct in6_addr src_ip;
		struct in6_addr dst_ip;
	};
	u64 words[NES_KEY_WORDS];
};

struct nes_headers {
	union nes_key key;
	/* Offsets, valid for the layers in the key */
	u16 network;
	u16 transport;
	/* The transport checksum does not use dst_ip: there is a routing header */
	bool routed;
	/* ARP, IGMP, MLD, neighbour discovery, or for the link itself */
	bool control;
};

void nes_classify(const u8 *frame, u32 len, struct nes_headers *headers);

#endif
