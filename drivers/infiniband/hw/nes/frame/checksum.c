// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* IPv4, TCP and UDP checksums, in software so that every interface has them */
#include <linux/tcp.h>

#include "frame/checksum.h"

static __always_inline __wsum nes_fold64(u64 sum)
{
	return (__force __wsum)((sum + rol64(sum, 32)) >> 32);
}

static __always_inline __wsum nes_pseudo_header(const u8 *ip,
						const struct nes_layout *layout,
						u32 len)
{
	u8 protocol = layout->layers & NES_LAYER_UDP ? IPPROTO_UDP :
						       IPPROTO_TCP;
	u64 sum = (__force u32)htonl(len + protocol);

	if (likely(layout->layers & NES_LAYER_IPV4))
		sum = nes_add_word(sum, ip + offsetof(struct iphdr, saddr));
	else
		sum = nes_add_words(
			nes_add_words(sum,
				      ip + offsetof(struct ipv6hdr, saddr)),
			ip + offsetof(struct ipv6hdr, daddr));
	return nes_fold64(sum);
}

static __always_inline void nes_fill(u8 *frame, u32 len,
				     const struct nes_layout *layout)
{
	u8 *ip = frame + layout->network, *packet, *field;
	__sum16 sum;

	if (layout->layers & NES_LAYER_IPV4 &&
	    layout->network + nes_ipv4_header_len(ip) <= len) {
		field = ip + offsetof(struct iphdr, check);
		memset(field, 0, sizeof(sum));
		sum = nes_ipv4_header_len(ip) == sizeof(struct iphdr) ?
			      csum_fold(nes_fold64(nes_ipv4_sum(ip))) :
			      ip_compute_csum(ip, nes_ipv4_header_len(ip));
		memcpy(field, &sum, sizeof(sum));
	}

	len = nes_transport_len(ip, len, layout);
	if (!len)
		return;
	packet = frame + layout->transport;
	field = packet + (layout->layers & NES_LAYER_TCP ?
				  offsetof(struct tcphdr, check) :
				  offsetof(struct udphdr, check));
	memset(field, 0, sizeof(sum));
	sum = csum_fold(
		csum_partial(packet, len, nes_pseudo_header(ip, layout, len)));
	if (!sum && layout->layers & NES_LAYER_UDP)
		sum = CSUM_MANGLED_0;
	memcpy(field, &sum, sizeof(sum));
}

static noinline void nes_classify_and_fill(u8 *frame, u32 len)
{
	struct nes_headers headers __uninitialized;

	nes_classify(frame, len, &headers);
	nes_fill(frame, len, &headers.layout);
}

/* Fill in the checksums that the frame has room for, whatever they held. */
void nes_checksum_fill(u8 *frame, u32 len)
{
	struct nes_headers headers __uninitialized;

	if (unlikely(!nes_is_plain_udp(frame, len))) {
		nes_classify_and_fill(frame, len);
		return;
	}
	/* The compiler makes constants of the layout, and leaves out the key. */
	nes_classify_plain_udp(frame, &headers);
	nes_fill(frame, len, &headers.layout);
}

/* As in the stack, a NIC's sum can prove a checksum right but not wrong. */
static bool nes_nic_sum_agrees(const struct nes_frame *frame, u32 len,
			       __wsum pseudo)
{
	u32 at = frame->headers.layout.transport, start = -frame->tail_offset;

	return at + len == frame->len && start <= at && (at - start) % 2 == 0 &&
	       !csum_fold(csum_sub(csum_add(frame->meta.sum, pseudo),
				   csum_partial(frame->head + start, at - start,
						0)));
}

/* Is the checksum of the frame's @len bytes of TCP or UDP right? */
bool nes_transport_ok(const struct nes_frame *frame, u32 len)
{
	const struct nes_layout *layout = &frame->headers.layout;
	__wsum pseudo = nes_pseudo_header(frame->head + layout->network, layout,
					  len);

	if (frame->meta.csum == NES_CSUM_COMPLETE &&
	    nes_nic_sum_agrees(frame, len, pseudo))
		return true;
	return nes_wsum_is_right(csum_add(
		pseudo, nes_frame_csum(frame, layout->transport, len)));
}

bool nes_checksum_verify_any(const struct nes_frame *frame)
{
	return __nes_checksum_verify(frame, 0, &frame->headers.layout);
}
