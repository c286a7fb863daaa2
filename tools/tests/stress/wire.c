// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Frames that are cut short, nested deeply, or lie about their offloads */
#include <net/ethernet.h>
#include <netinet/in.h>
#include <sys/uio.h>

#include "scenario.h"

#define PORT 0x1234
/* Documentation/verbs.md: headers that end beyond this are not seen. */
#define WINDOW 256

struct wire {
	int tap;
	/* One takes every frame, and the other only UDP to PORT. */
	struct ep *all, *udp;
};

/* A frame, and what its making tells about it */
struct specimen {
	struct frame frame;
	size_t at;
	/* It is to PORT, for whoever sees this many bytes */
	size_t ports_end;
	bool to_port;
};

static struct wire open_wire(void)
{
	struct ibv_flow_spec_tcp_udp udp = {
		IBV_FLOW_SPEC_UDP,
		sizeof(udp),
		.val.dst_port = htons(PORT),
		.mask.dst_port = 0xffff,
	};
	struct wire wire;

	ease_stream();
	leave_the_host();
	wire.tap = make_tap();
	wire.all = ep_open("t0", .slot = FRAME_MAX);
	wire.udp = ep_open("t0", .slot = FRAME_MAX);
	CHECK(flow_of(wire.all->qp, (struct ibv_flow_attr){}, NULL));
	CHECK(flow_of(wire.udp->qp, (struct ibv_flow_attr){}, &udp));
	post_buffers(wire.all, wire.all->depth);
	post_buffers(wire.udp, wire.udp->depth);
	return wire;
}

/* The next @size bytes, which are random until they are set */
static uint8_t *extend(struct specimen *specimen, size_t size)
{
	specimen->at += size;
	return specimen->frame.data + specimen->at - size;
}

static void put16(uint8_t *at, uint16_t value)
{
	memcpy(at, &(uint16_t){ htons(value) }, 2);
}

static void add_ipv4(struct specimen *specimen)
{
	uint32_t words = one_in(2) ? 5 : 4 + below(12);
	uint16_t fragment = ONE_OF(0, 0, 0, 0x4000, 0x2000, 1);
	uint8_t *ip;

	put16(extend(specimen, 2), ETHERTYPE_IP);
	ip = extend(specimen, 4 * words);
	ip[0] = 0x40 | words;
	put16(ip + 6, fragment);
	ip[9] = IPPROTO_UDP;
	specimen->to_port &= words >= 5 && !(fragment & 0x3fff);
}

static void add_ipv6(struct specimen *specimen)
{
	uint8_t *next;

	put16(extend(specimen, 2), ETHERTYPE_IPV6);
	next = extend(specimen, 40) + 6;
	for (int count = below(4); count; count--) {
		uint8_t kind = ONE_OF(IPPROTO_HOPOPTS, IPPROTO_ROUTING,
				      IPPROTO_DSTOPTS, IPPROTO_FRAGMENT);
		uint8_t length = one_in(4) ? below(24) : 0;

		*next = kind;
		next = extend(specimen, 8 + 8 * length);
		next[1] = length;
		specimen->to_port &= kind != IPPROTO_FRAGMENT;
	}
	*next = IPPROTO_UDP;
}

static void make_specimen(struct specimen *specimen)
{
	uint16_t port = one_in(8) ? PORT + 1 : PORT;

	random_bytes(specimen->frame.data, FRAME_MAX);
	specimen->at = 12;
	specimen->to_port = port == PORT;
	for (int tags = below(4); tags; tags--)
		put16(extend(specimen, 4), ONE_OF(ETH_P_8021Q, ETH_P_8021AD));
	if (one_in(2))
		add_ipv4(specimen);
	else
		add_ipv6(specimen);
	put16(extend(specimen, 4) + 2, port);
	specimen->ports_end = specimen->at;
}

static void send_cut(struct wire *wire, struct specimen *specimen, size_t len)
{
	/* Of a frame above a page, only this much lies in one piece. */
	struct virtio_net_hdr offloads = { .hdr_len = len > PAGE ? 14 : 0 };
	struct frame *frame = &specimen->frame;
	bool tagged = frame->data[12] == 0x81 || frame->data[12] == 0x88;

	frame->len = len;
	CHECK(write_tap(wire->tap, offloads, frame));
	/* The stack drops these before anyone sees them. */
	if (tagged && len < 20)
		return;
	expect_frame(wire->all, *frame);
	if (specimen->to_port && specimen->ports_end <= len &&
	    specimen->ports_end <= WINDOW)
		expect_frame(wire->udp, *frame);
	expect_empty(wire->udp->rcq);
}

SCENARIO(every_truncation_matches_the_model)
{
	struct wire wire = open_wire();
	struct specimen specimen;

	for (unsigned int i = 0; i < rounds(4); i++) {
		make_specimen(&specimen);
		for (size_t len = 14; len < specimen.ports_end + 8; len++)
			send_cut(&wire, &specimen, len);
	}
	for (unsigned int i = 0; i < rounds(30); i++) {
		make_specimen(&specimen);
		send_cut(&wire, &specimen, 1000 + below(FRAME_MAX - 1000));
	}
	CHECK(qp_counter(wire.udp->qp, "rx_frames"));
}

static void expect_segments(struct ep *ep, const struct frame *burst,
			    size_t mss)
{
	for (size_t at = TCP_HEADERS; at < burst->len; at += mss) {
		size_t size = burst->len - at < mss ? burst->len - at : mss;
		struct ibv_wc wc = next_wc(ep->rcq);
		const uint8_t *frame = ep_buffer(ep, wc.wr_id);

		EQUAL(wc.byte_len, TCP_HEADERS + size);
		CHECK(!memcmp(frame + TCP_HEADERS, burst->data + at, size));
		CHECK(checksums_right(frame));
		post_buffers(ep, 1);
	}
}

SCENARIO(bursts_are_cut_into_frames)
{
	struct wire wire = open_wire();

	for (unsigned int i = 0; i < rounds(10); i++) {
		size_t mss = 150 + below(1300);
		struct frame burst = write_burst(
			wire.tap, mss + 1 + below(7500), mss, one_in(2));

		expect_segments(wire.all, &burst, mss);
	}
	expect_empty(wire.all->rcq);
}

/* One write must not make the kernel build frames by the thousand. */
SCENARIO(burst_of_crumbs_is_dropped_whole)
{
	struct wire wire = open_wire();
	struct virtio_net_hdr offloads = {
		.gso_type = VIRTIO_NET_HDR_GSO_TCPV4,
		.gso_size = 8,
	};
	struct frame half = write_burst(wire.tap, 9000, 8, true);
	struct iovec twice[] = { { &offloads, sizeof(offloads) },
				 { half.data, half.len },
				 { half.data, half.len } };

	EQUAL(qp_counter(wire.all->qp, RX_ALL), 9000 / 8);
	CHECK(writev(wire.tap, twice, 3) > 0);
	EQUAL(qp_counter(wire.all->qp, RX_ALL), 9000 / 8 + 1);
	EQUAL(qp_counter(wire.all->qp, "rx_malformed"), 1);
}

static struct virtio_net_hdr any_offloads(size_t transport, size_t len)
{
	return (struct virtio_net_hdr){
		.flags = ONE_OF(0, 1, 1, 1, 2),
		/* None, TCP over IPv4, UFO, TCP over IPv6, UDP segments */
		.gso_type = ONE_OF(0, 0, 1, 3, 4, 5),
		.hdr_len = ONE_OF(0, transport + 20, below(len)),
		.gso_size = ONE_OF(64, 1400, len, 0xfffe),
		.csum_start = ONE_OF(transport, transport, 0, below(len)),
		.csum_offset = ONE_OF(6, 16, 8, below(len)),
	};
}

/* Nothing that the tap accepts goes missing: it arrives, or it is counted. */
SCENARIO(offloads_that_lie_are_survived)
{
	struct wire wire = open_wire();
	uint64_t seen = 0;

	for (unsigned int i = 0; i < rounds(100); i++) {
		size_t payload = ONE_OF(0, below(200), below(6000));
		bool six = one_in(3);
		struct frame frame = six ? udp_frame("ff05::1", 9, payload, i) :
				     one_in(2) ? udp_frame("239.1.1.1", 9,
							   payload, i) :
						 tcp_frame(payload);
		struct ibv_wc wcs[64];
		uint64_t before = seen;

		if (one_in(2))
			frame.data[14 + below(28)] = ONE_OF(0, 6, 0x4f,
							    random32());
		if (one_in(4))
			frame = with_tag(frame, random32());
		if (!write_tap(wire.tap, any_offloads(six ? 54 : 34, frame.len),
			       &frame))
			continue;
		AWAIT((seen = qp_counter(wire.all->qp, RX_ALL)) > before);
		post_buffers(wire.all, ibv_poll_cq(wire.all->rcq, 64, wcs));
	}
	CHECK(qp_counter(wire.all->qp, "rx_frames"));
}
