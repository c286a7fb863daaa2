// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sending, receiving and steering */
#include <string.h>

#include "programs/ne020-model/card/packet.h"
#include "traffic.h"

static void send_gathers_and_inserts_checksums(void)
{
	struct queue host = start();
	uint8_t *right = udp_frame(group), *frame = udp_frame(group);
	uint32_t *wqe = next_send(&host, SEND_CHECKSUMS, frame, UDP_BYTES);

	put16(frame + 24, 0x1234);
	put16(frame + 40, 0x5678);
	wqe[3] = 45 << 16;
	wqe[4] = 0xdead0000 | 4000;
	put_address(wqe + 8, right + 45);
	memset(frame + 45, 0xff, 16);
	ring_send(&host);
	same(poll_cq(&host), SENT);
	check(wire[0].length == UDP_BYTES &&
	      !memcmp(wire[0].data, right, UDP_BYTES));
	same(count_of("qp16.last_send_address"), bus_address(frame));
	same(xrd(0x7000), UDP_BYTES);
	same(xrd(0x7000), 0);
}

static void send_pads_and_tags(void)
{
	struct queue host = start();
	uint8_t *frame = udp_frame(group);

	next_send(&host, SEND_PLAIN | BIT(23), frame, 20)[3] |= 0x6005;
	ring_send(&host);
	same(wire[0].length, 60);
	same(get32(wire[0].data + 12), 0x81006005);
	check(!memcmp(wire[0].data + 16, frame + 12, 8) &&
	      !get32(wire[0].data + 24));
	next_send(&host, SEND_PLAIN, NULL, 0);
	ring_send(&host);
	check(poll_cq(&host) == SENT && poll_cq(&host) == SENT &&
	      frames_sent == 1);
}

static void tso_cuts_segments(void)
{
	struct queue host = start();
	uint8_t *frame = udp_frame(group);
	uint16_t type;

	frame[23] = 6;
	put16(frame + 38, 0);
	put16(frame + 40, 0xfff0);
	frame[47] = 0x19;
	frame[54 + 2000] = 0xab;
	next_send(&host, SEND_CHECKSUMS | BIT(22) | 1000, frame,
		  54 + 2500)[2] = 34 << 4 | 5;
	ring_send(&host);
	check(frames_sent == 3 && poll_cq(&host) == SENT && !poll_cq(&host));
	for (unsigned int i = 0; i < 3; i++) {
		same(wire[i].length, i < 2 ? 1054 : 554);
		same(get16(wire[i].data + 16), wire[i].length - 14);
		same(get16(wire[i].data + 18), 1 + i);
		same(get32(wire[i].data + 38), 0xfff0 + 1000 * i);
		same(wire[i].data[47], i < 2 ? 0x10 : 0x19);
		check(!verify_checksums(wire[i].data, wire[i].length, &type) &&
		      type == 0x110);
	}
	same(wire[2].data[54], 0xab);
}

static void receive_checks_and_strips(void)
{
	struct queue host = start();
	uint8_t *frame = udp_frame(own_address), *buffer = dma_alloc(100),
		tagged[65];

	for (int i = 0; i < 6; i++)
		post_buffer(&host, buffer, 100);
	memcpy(tagged, frame, 12);
	memcpy(tagged + 12, "\x81\x00\x60\x05", 4);
	memcpy(tagged + 16, frame + 12, UDP_BYTES - 12);
	same(receive(&host, tagged, 65), VALID | BIT(30) | UDP_BYTES);
	check(host.cq[2] == 0x60050210 && !memcmp(buffer, frame, UDP_BYTES));
	xset(0x08e8, BIT(25));
	same(receive(&host, tagged, 65), VALID | 65);
	same(receive(&host, frame, 101), 0);
	same(xrd(0x3080), 1);
	frame[60] ^= 1;
	same(receive(&host, frame, UDP_BYTES), VALID | 0x040000 | UDP_BYTES);
	frame[22] ^= 1;
	same(receive(&host, frame, UDP_BYTES), VALID | 0x060000 | UDP_BYTES);
	same(receive(&host, frame, 40), VALID | 0x100000 | 60);
	same(xrd(0x3008), 5);
}

static void filters_pick_frames(void)
{
	static const uint8_t other[6] = { 2, 9 },
			     everyone[6] = { 255, 255, 255, 255, 255, 255 };
	struct queue host = start();

	for (int i = 0; i < 8; i++)
		post_buffer(&host, dma_alloc(100), 100);
	check(receive(&host, udp_frame(own_address), 61) && !poll_cq(&host));
	check(receive(&host, udp_frame(everyone), 61));
	check(!receive(&host, udp_frame(other), 61) &&
	      !receive(&host, udp_frame(group), 61));
	set_filter(47, group, 1);
	check(receive(&host, udp_frame(group), 61));
	xset(0x6018, 1);
	check(receive(&host, udp_frame(other), 61));
	inject("link-down");
	check(!receive(&host, udp_frame(other), 61));
	check(count_of("unclaimed") == 2 && count_of("receive_drops") == 1);
}

static void frames_wait_for_the_end_of_open(void)
{
	struct queue host;

	bring_up();
	host = create_qp(HOST_QP, 0xf00);
	create_cq(&host, 1024);
	post_buffer(&host, dma_alloc(100), 100);
	xset(0x6010, 1);
	xset(0x6018, 1);
	check(!receive(&host, udp_frame(own_address), 61));
	card_advance(card, card_deadline(card));
	check(poll_cq(&host) && card_deadline(card) == NEVER);
}

static void ima_hash_picks_the_qp(void)
{
	static const uint32_t cases[][3] = {
		{ 0x00, 0x6420, 0 },  { 0x01, 0x6440, 0 },  { 0x02, 0x6430, 0 },
		{ 0x03, 0x6450, 0 },  { 0x10, 0x6420, 16 }, { 0x40, 0x6420, 4 },
		{ 0x7f, 0x645c, 28 }, { 0x81, 0x6440, 0 },
	};
	struct queue host = start(), first = ima_receiver(20),
		     second = ima_receiver(21);
	struct queue other = ima_receiver(22);
	uint8_t *frame = udp_frame(group), *buffer = dma_alloc(100);

	set_filter(4, group, 0xc);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		post_buffer(&first, buffer, 100);
		post_buffer(&second, buffer, 100);
		post_buffer(&other, buffer, 100);
		post_buffer(&other, buffer, 100);
		frame[33] = cases[i][0];
		xwr(cases[i][1], BIT(cases[i][2]));
		check(receive(&second, frame, 61) && !poll_cq(&first) &&
		      poll_cq(&other));
		xwr(cases[i][1], 0);
		check(receive(&first, frame, 61) && !poll_cq(&second) &&
		      poll_cq(&other));
	}
	check(!poll_cq(&host) && count_of("qp22.received") == 16 &&
	      count_of("ima_groups") == 1);
}

static void ima_scatters_and_cuts(void)
{
	struct queue ima;
	uint8_t *frame = udp_frame(group), *head = dma_alloc(10),
		*tail = dma_alloc(40);

	bring_up();
	ima = ima_receiver(20);
	set_filter(4, group, 4);
	put_address(post_buffer(&ima, head, 40 << 16 | 10) + 4, tail);
	same(receive(&ima, frame, 61), VALID | 0x030000 | 50);
	check(!memcmp(head, frame, 10) && !memcmp(tail, frame + 10, 40) &&
	      !tail[40]);
}

static void empty_ring_stalls_the_port_until_told(void)
{
	struct queue host = start(), ima = ima_receiver(20);

	set_filter(4, group, 4);
	post_buffer(&host, dma_alloc(100), 100);
	check(!receive(&ima, udp_frame(group), 61) &&
	      !receive(&ima, udp_frame(group), 61));
	check(!receive(&host, udp_frame(own_address), 61));
	post_buffer(&ima, dma_alloc(100), 100);
	check(poll_cq(&ima) && !poll_cq(&host) && count_of("waiting") == 2);
	xwr(0x5000, 0x10000);
	check(poll_cq(&host) && count_of("qp20.discarded") == 1);
}

static void full_cq_holds_frames_even_while_discarding(void)
{
	struct queue ima;

	bring_up();
	ima = ima_receiver(20);
	create_cq(&ima, 2);
	set_filter(4, group, 4);
	xwr(0x5000, 0x10000);
	for (int i = 0; i < 3; i++) {
		post_buffer(&ima, dma_alloc(100), 100);
		card_receive(card, 0, udp_frame(group), 61);
	}
	same(count_of("waiting"), 1);
	check(poll_cq(&ima) && count_of("qp20.received") == 3);
}

static void user_cq_is_paged_and_masks_events(void)
{
	uint32_t *low = dma_alloc(4096), *high = dma_alloc(4096),
		 *list = dma_alloc(32);
	uint8_t *frame = udp_frame(group);
	struct queue ima;

	bring_up();
	ima = create_qp(26, IMA_CONTEXT);
	xset(0x0b00, BIT(12));
	xset(0x6010, BIT(6));
	put_address(list, high);
	put_address(list + 2, low);
	next_command(257 << 16 | 0x9603, 8 << 16 | 26, list)[8] = 0x1234;
	same(finish_command(), 0);
	memset(list, 0, 32);
	for (int i = 0; i < 258; i++) {
		next_send(&ima, SEND_PLAIN, frame, 61);
		ring_send(&ima);
	}
	check(frames_sent == 257 && high[3] == SENT && low[3] == SENT &&
	      !nic_ceq[1]);
	high[3] = 0;
	card_write(card, 0, BAR2 + 20 * 4096 + 0x10, 4, ARM | 0x10000 | 26);
	check(frames_sent == 258 && nic_ceq[0] == 0x1234 &&
	      nic_ceq[1] == VALID);
	wr(0x44, ARM | 26);
	same(nic_ceq[3], 0);
	wr(0x34, 26);
	same(nic_ceq[3], VALID);
}

static void logical_port_3_is_the_second_wire(void)
{
	struct queue ima;

	plug((struct card_config){ .ports = 2 });
	bring_up();
	ima = ima_sender(27);
	next_send(&ima, SEND_PLAIN, udp_frame(group), 61);
	ring_send(&ima);
	check(frames_sent == 1 && wire[0].port == 1);
}

static void sends_wait_for_room_on_the_wire(void)
{
	struct queue host = start();
	uint8_t *frame = udp_frame(group);

	wire_limit = 0;
	for (unsigned int i = 0; i < 4; i++) {
		next_send(&host, SEND_PLAIN, frame, UDP_BYTES + i);
		ring_send(&host);
	}
	check(!frames_sent && !poll_cq(&host));
	wire_limit = 1;
	card_resume_sends(card);
	check(frames_sent == 1 && poll_cq(&host) == SENT && !poll_cq(&host));
	wire_limit = 3;
	card_resume_sends(card);
	check(frames_sent == 3 && poll_cq(&host) == SENT &&
	      poll_cq(&host) == SENT && !poll_cq(&host));
	for (unsigned int i = 0; i < 3; i++)
		same(wire[i].length, UDP_BYTES + i);
	same(count_of("send_drops"), 0);
	/* The last needs no room once the cable is out. */
	inject("link-down");
	check(frames_sent == 3 && poll_cq(&host) == SENT);
	same(count_of("send_drops"), 1);
}

static void data_path_faults(void)
{
	struct queue host = start();
	uint8_t *frame = udp_frame(own_address);

	inject("hold-sends");
	next_send(&host, SEND_PLAIN, frame, 61);
	ring_send(&host);
	check(!frames_sent && !poll_cq(&host));
	inject("heal");
	check(frames_sent == 1 && poll_cq(&host) == SENT);
	inject("send-error");
	next_send(&host, SEND_PLAIN, frame, 61);
	ring_send(&host);
	check(frames_sent == 1 && bits(poll_cq(&host), 23, 16));
	inject("receive-error");
	inject("bad-length:2");
	for (int i = 0; i < 2; i++)
		post_buffer(&host, dma_alloc(100), 100);
	same(receive(&host, frame, 61), VALID | 0x080000 | 61);
	same(receive(&host, frame, 61), VALID | 0xffff);
}

const struct test frame_tests[] = {
	TEST(send_gathers_and_inserts_checksums),
	TEST(send_pads_and_tags),
	TEST(tso_cuts_segments),
	TEST(receive_checks_and_strips),
	TEST(filters_pick_frames),
	TEST(frames_wait_for_the_end_of_open),
	TEST(ima_hash_picks_the_qp),
	TEST(ima_scatters_and_cuts),
	TEST(empty_ring_stalls_the_port_until_told),
	TEST(full_cq_holds_frames_even_while_discarding),
	TEST(user_cq_is_paged_and_masks_events),
	TEST(logical_port_3_is_the_second_wire),
	TEST(sends_wait_for_room_on_the_wire),
	TEST(data_path_faults),
	{},
};
