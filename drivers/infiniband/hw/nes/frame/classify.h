/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The frame parser: from bytes to the key that rules are matched against */
#ifndef NES_CLASSIFY_H
#define NES_CLASSIFY_H

#include <linux/build_bug.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/limits.h>
#include <linux/string.h>
#include <linux/unaligned.h>

/* Headers that end beyond this many bytes are not seen. */
#define NES_HEADER_WINDOW 256

enum nes_layer {
	NES_LAYER_IPV4 = 1 << 0,
	NES_LAYER_IPV6 = 1 << 1,
	/* Never set for a fragment, not even the first */
	NES_LAYER_TCP = 1 << 2,
	NES_LAYER_UDP = 1 << 3,
	/* It has a VLAN tag, whose id may be 0. */
	NES_LAYER_VLAN = 1 << 4,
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

/* Where a frame's headers are. It is the same for all the frames of a route. */
struct nes_layout {
	/* Offsets, valid for the layers that it has */
	u16 network;
	u8 transport;
	u8 layers;
	/* NES_LAYER_IPV4 or _IPV6, if a summed UDP header follows that one's fixed part */
	u8 bare_udp;
	/* The size of TCP's or UDP's header, if its checksum can be worked out; or 0 */
	u8 summed_header;
	/* ARP, IGMP, MLD, neighbour discovery or link control: the host needs it */
	bool control;
	/* One of its tags has a VLAN id other than 0. */
	bool on_vlan;
} __aligned(8);

static_assert(NES_HEADER_WINDOW - 1 <= U8_MAX);

struct nes_headers {
	union nes_key key;
	struct nes_layout layout;
};

void nes_classify(const u8 *frame, u32 len, struct nes_headers *headers);

/* Offsets in a frame for which nes_is_plain_udp() holds */
enum {
	NES_PLAIN_IP = ETH_HLEN,
	NES_PLAIN_SADDR = NES_PLAIN_IP + 12,
	NES_PLAIN_DADDR = NES_PLAIN_IP + 16,
	NES_PLAIN_UDP = NES_PLAIN_IP + 20,
	NES_PLAIN_DPORT = NES_PLAIN_UDP + 2,
	NES_PLAIN_PAYLOAD = NES_PLAIN_UDP + 8,
};

/* 01:80:c2:00:00:0x carries STP, LACP, LLDP and 802.1X. */
static __always_inline bool nes_is_link_control(const u8 *frame)
{
	return (get_unaligned_le64(frame) & 0xf0ffffffffffULL) == 0xc28001;
}

/* The common case: untagged, unfragmented UDP in IPv4 with no options */
static __always_inline bool nes_is_plain_udp(const u8 *frame, u32 len)
{
	/* EtherType, version and IHL; then MF, fragment offset and protocol */
	return len >= NES_PLAIN_PAYLOAD &&
	       (get_unaligned((const __be32 *)(frame + 12)) &
		htonl(0xffffff00)) == htonl(ETH_P_IP << 16 | 0x4500) &&
	       (get_unaligned((const __be32 *)(frame + NES_PLAIN_IP + 6)) &
		htonl(0x3fff00ff)) == htonl(IPPROTO_UDP);
}

/* As nes_classify(), for a frame that passes nes_is_plain_udp() */
static __always_inline void nes_classify_plain_udp(const u8 *frame,
						   struct nes_headers *headers)
{
	const u8 *ip = frame + NES_PLAIN_IP;
	union nes_key *key = &headers->key;

	key->words[2] = 0;
	key->words[3] = 0;
	key->words[4] = 0;
	key->words[6] = 0;
	/* The destination MAC, and two bytes that are overwritten next */
	memcpy(&key->words[0], frame, sizeof(u64));
	key->layers = NES_LAYER_IPV4 | NES_LAYER_UDP;
	key->protocol = IPPROTO_UDP;
	/* The source MAC and the EtherType */
	memcpy(&key->words[1], frame + ETH_ALEN, sizeof(u64));
	memcpy(&key->src_port, frame + NES_PLAIN_UDP, 2);
	memcpy(&key->dst_port, frame + NES_PLAIN_DPORT, 2);
	key->tos = ip[1];
	key->ttl = ip[8];
	key->ip_flags = ip[6] >> 5 & 2;
	key->src_ip.s6_addr32[2] = 0;
	key->dst_ip.s6_addr32[2] = 0;
	memcpy(&key->src_ip.s6_addr32[3], frame + NES_PLAIN_SADDR, 4);
	memcpy(&key->dst_ip.s6_addr32[3], frame + NES_PLAIN_DADDR, 4);

	headers->layout = (struct nes_layout){
		.network = NES_PLAIN_IP,
		.transport = NES_PLAIN_UDP,
		.layers = NES_LAYER_IPV4 | NES_LAYER_UDP,
		.bare_udp = NES_LAYER_IPV4,
		.summed_header = NES_PLAIN_PAYLOAD - NES_PLAIN_UDP,
		.control = nes_is_link_control(frame),
	};
}

/* @len is at least ETH_HLEN. */
static __always_inline void nes_parse(const u8 *frame, u32 len,
				      struct nes_headers *headers)
{
	if (likely(nes_is_plain_udp(frame, len)))
		nes_classify_plain_udp(frame, headers);
	else
		nes_classify(frame, len, headers);
}

#endif
