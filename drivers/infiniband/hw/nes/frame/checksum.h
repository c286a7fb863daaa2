/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_FRAME_CHECKSUM_H
#define NES_FRAME_CHECKSUM_H

#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/overflow.h>
#include <linux/udp.h>
#include <net/checksum.h>

#include "frame/frame.h"

void nes_checksum_fill(u8 *frame, u32 len);
bool nes_transport_ok(const struct nes_frame *frame, u32 len);
bool nes_checksum_verify_any(const struct nes_frame *frame);

/* A few words summed in line cost less than a call of csum_partial(). */
static __always_inline u64 nes_add_carry(u64 sum, u64 word)
{
	bool carry = check_add_overflow(sum, word, &sum);

	return sum + carry;
}

static __always_inline u64 nes_add_word(u64 sum, const u8 *data)
{
	return nes_add_carry(sum, get_unaligned((const u64 *)data));
}

static __always_inline u64 nes_add_words(u64 sum, const u8 *data)
{
	return nes_add_word(nes_add_word(sum, data), data + sizeof(u64));
}

/* Of a header with no options */
static __always_inline u64 nes_ipv4_sum(const u8 *ip)
{
	return nes_add_words(get_unaligned((const u32 *)(ip + 16)), ip);
}

/* A sum that is not 0 folds to all ones just if 0xffff divides it. */
static __always_inline bool nes_sum_is_right(u64 sum)
{
	/* 0xffff's inverse modulo 2^64 maps its multiples onto their quotients. */
	return sum * 0xfffefffefffeffffULL <= U64_MAX / 0xffff;
}

static __always_inline bool nes_wsum_is_right(__wsum sum)
{
	return (__force u32)sum * 0xfffeffffU <= U32_MAX / 0xffff;
}

static __always_inline u32 nes_ipv4_header_len(const u8 *ip)
{
	return (ip[0] & 0xf) * 4;
}

/*
 * The length of a TCP or UDP packet by its IP header, which leaves out any
 * padding; or 0 if there is none whose checksum can be worked out.
 */
static __always_inline u32 nes_transport_len(const u8 *ip, u32 frame_len,
					     const struct nes_layout *layout)
{
	u32 end = layout->network;

	if (unlikely(!layout->summed_header))
		return 0;
	if (likely(layout->layers & NES_LAYER_IPV4))
		end += get_unaligned_be16(ip + offsetof(struct iphdr, tot_len));
	else
		end += sizeof(struct ipv6hdr) +
		       get_unaligned_be16(
			       ip + offsetof(struct ipv6hdr, payload_len));
	if (unlikely(end > frame_len ||
		     end < layout->transport + layout->summed_header))
		return 0;
	return end - layout->transport;
}

/* @layout's offsets count from byte @base of the frame. */
static __always_inline bool
__nes_checksum_verify(const struct nes_frame *frame, u32 base,
		      const struct nes_layout *layout)
{
	const u8 *ip = frame->head + base + layout->network;
	const u8 *packet = frame->head + base + layout->transport;
	u32 len = nes_transport_len(ip, frame->len - base, layout);
	bool ipv4 = layout->layers & NES_LAYER_IPV4;
	u32 addresses = 2 * (ipv4 ? sizeof(struct in_addr) :
				    sizeof(struct in6_addr));

	if (unlikely(!len))
		return false;
	if (ipv4 && unlikely(packet - ip == sizeof(struct iphdr) ?
				     !nes_sum_is_right(nes_ipv4_sum(ip)) :
				     !!ip_compute_csum(ip, packet - ip)))
		return false;
	/* UDP may omit its checksum over IPv4 only. */
	if (layout->layers & NES_LAYER_UDP &&
	    !get_unaligned(
		    (const u16 *)(packet + offsetof(struct udphdr, check))))
		return ipv4;
	if (frame->meta.csum == NES_CSUM_L4_VERIFIED)
		return true;
	if (unlikely(!layout->bare_udp ||
		     frame->meta.csum == NES_CSUM_COMPLETE ||
		     frame->head_len != frame->len))
		return nes_transport_ok(frame, len);
	/* The pseudo-header's addresses lie just before the packet. */
	return nes_wsum_is_right(
		csum_partial(packet - addresses, addresses + len,
			     (__force __wsum)htonl(len + IPPROTO_UDP)));
}

/* For a frame with that layout.bare_udp. The compiler makes constants of the rest. */
static __always_inline bool nes_bare_udp_verify(const struct nes_frame *frame,
						u8 ip_layer)
{
	const struct nes_layout layout = {
		.transport = ip_layer == NES_LAYER_IPV4 ?
				     sizeof(struct iphdr) :
				     sizeof(struct ipv6hdr),
		.layers = ip_layer | NES_LAYER_UDP,
		.bare_udp = ip_layer,
		.summed_header = sizeof(struct udphdr),
	};

	return __nes_checksum_verify(frame, frame->headers.layout.network,
				     &layout);
}

static __always_inline bool nes_checksum_verify(const struct nes_frame *frame)
{
	if (likely(frame->headers.layout.bare_udp == NES_LAYER_IPV4))
		return nes_bare_udp_verify(frame, NES_LAYER_IPV4);
	if (likely(frame->headers.layout.bare_udp == NES_LAYER_IPV6))
		return nes_bare_udp_verify(frame, NES_LAYER_IPV6);
	return nes_checksum_verify_any(frame);
}

/*
 * For IBV_WC_IP_CSUM_OK: is it TCP or UDP with a right checksum, and with a right
 * IPv4 header? The frame has its layout, and keeps the verdict for other receivers.
 */
static __always_inline bool nes_checksum_ok(struct nes_frame *frame)
{
	if (likely(frame->meta.csum < NES_CSUM_GOOD))
		frame->meta.csum = nes_checksum_verify(frame) ? NES_CSUM_GOOD :
								NES_CSUM_BAD;
	return frame->meta.csum == NES_CSUM_GOOD;
}

#endif
