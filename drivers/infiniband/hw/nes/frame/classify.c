// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The parser ignores length fields and checksums: packet tools send wrong ones
 * on purpose, and perftest does by accident.
 */
#include "frame/classify.h"

#define NES_IPV4_HLEN 20
#define NES_IPV6_HLEN 40
#define NES_TCP_HLEN 20
#define NES_UDP_HLEN 8

static bool nes_icmpv6_is_control(u8 type)
{
	/* MLDv1, then router and neighbour discovery; MLDv2's report */
	return (type >= 130 && type <= 137) || type == 143;
}

static __always_inline void nes_classify_transport(const u8 *frame, u32 at,
						   u32 len,
						   struct nes_headers *headers)
{
	union nes_key *key = &headers->key;
	u32 size;

	if (unlikely(at + 4 > len))
		return;
	headers->layout.transport = at;

	if (key->protocol == IPPROTO_UDP) {
		key->layers |= NES_LAYER_UDP;
		size = NES_UDP_HLEN;
	} else if (key->protocol == IPPROTO_TCP) {
		key->layers |= NES_LAYER_TCP;
		size = NES_TCP_HLEN;
	} else {
		if (key->protocol == IPPROTO_ICMPV6 &&
		    key->layers & NES_LAYER_IPV6)
			headers->layout.control =
				nes_icmpv6_is_control(frame[at]);
		else if (key->layers & NES_LAYER_IPV4)
			headers->layout.control = key->protocol == IPPROTO_IGMP;
		return;
	}
	memcpy(&key->src_port, frame + at, 2);
	memcpy(&key->dst_port, frame + at + 2, 2);
	if (unlikely(at + size > NES_HEADER_WINDOW))
		return;
	headers->layout.summed_header = size;
	if (key->protocol == IPPROTO_UDP &&
	    at - headers->layout.network == (key->layers & NES_LAYER_IPV4 ?
						     NES_IPV4_HLEN :
						     NES_IPV6_HLEN))
		headers->layout.bare_udp = key->layers &
					   ~(NES_LAYER_VLAN | NES_LAYER_UDP);
}

static __always_inline void nes_classify_ipv4(const u8 *frame, u32 at, u32 len,
					      struct nes_headers *headers)
{
	union nes_key *key = &headers->key;
	const u8 *ip = frame + at;
	u16 fragment;

	if (unlikely(at + NES_IPV4_HLEN > len || (ip[0] & 0xf) < 5))
		return;
	fragment = get_unaligned_be16(ip + 6);

	key->layers |= NES_LAYER_IPV4;
	key->tos = ip[1];
	/* Verbs has "don't fragment" as 2 and "more fragments" as 4. */
	key->ip_flags = (fragment >> 13 & 2) | (fragment >> 11 & 4);
	key->ttl = ip[8];
	key->protocol = ip[9];
	memcpy(key->src_ip.s6_addr + 12, ip + 12, 4);
	memcpy(key->dst_ip.s6_addr + 12, ip + 16, 4);

	if (likely(!(fragment & 0x3fff)))
		nes_classify_transport(frame, at + (ip[0] & 0xf) * 4, len,
				       headers);
}

static void nes_classify_ipv6(const u8 *frame, u32 at, u32 len,
			      struct nes_headers *headers)
{
	union nes_key *key = &headers->key;
	const u8 *ip = frame + at;
	bool routed = false;
	u32 first;

	if (at + NES_IPV6_HLEN > len)
		return;
	first = get_unaligned_be32(ip);

	key->layers |= NES_LAYER_IPV6;
	key->tos = first >> 20;
	key->flow_label = cpu_to_be32(first & 0xfffff);
	key->protocol = ip[6];
	key->ttl = ip[7];
	memcpy(&key->src_ip, ip + 8, 16);
	memcpy(&key->dst_ip, ip + 24, 16);

	for (at += NES_IPV6_HLEN; at + 8 <= len;) {
		u8 kind = key->protocol;

		if (kind != IPPROTO_HOPOPTS && kind != IPPROTO_ROUTING &&
		    kind != IPPROTO_DSTOPTS && kind != IPPROTO_FRAGMENT)
			break;
		key->protocol = frame[at];
		if (kind == IPPROTO_FRAGMENT)
			return;
		routed |= kind == IPPROTO_ROUTING;
		at += (frame[at + 1] + 1) * 8;
	}
	nes_classify_transport(frame, at, len, headers);
	/* With a routing header, the checksum covers another destination. */
	if (routed)
		headers->layout.summed_header = 0;
}

static bool nes_is_tag(__be16 type)
{
	return type == cpu_to_be16(ETH_P_8021Q) ||
	       type == cpu_to_be16(ETH_P_8021AD);
}

/* @len is at least ETH_HLEN. */
void nes_classify(const u8 *frame, u32 len, struct nes_headers *headers)
{
	union nes_key *key = &headers->key;
	u32 at = ETH_HLEN;

	if (len > NES_HEADER_WINDOW)
		len = NES_HEADER_WINDOW;
	*headers = (struct nes_headers){};
	memcpy(key->dst_mac, frame, ETH_ALEN);
	memcpy(key->src_mac, frame + ETH_ALEN, ETH_ALEN);
	memcpy(&key->ether_type, frame + 2 * ETH_ALEN, 2);

	for (; nes_is_tag(key->ether_type) && at + 4 <= len; at += 4) {
		if (at == ETH_HLEN)
			memcpy(&key->vlan_tci, frame + at, 2);
		key->layers = NES_LAYER_VLAN;
		headers->layout.on_vlan |= !!(get_unaligned_be16(frame + at) &
					      0xfff);
		memcpy(&key->ether_type, frame + at + 2, 2);
	}
	headers->layout.network = at;

	if (key->ether_type == cpu_to_be16(ETH_P_IP))
		nes_classify_ipv4(frame, at, len, headers);
	else if (key->ether_type == cpu_to_be16(ETH_P_IPV6))
		nes_classify_ipv6(frame, at, len, headers);
	else
		headers->layout.control = key->ether_type ==
					  cpu_to_be16(ETH_P_ARP);

	if (unlikely(nes_is_link_control(frame)))
		headers->layout.control = true;
	headers->layout.layers = key->layers;
}
