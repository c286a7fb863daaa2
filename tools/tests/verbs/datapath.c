// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sending and receiving */
#include <infiniband/nes.h>

#include "tests/harness/endpoint.h"

/* Intel's sequence, call for call: no ibv_modify_qp(), and one buffer. */
TEST(ima_sequence)
{
	struct frame frame = raw_frame(TEST_MAC, 1000, 1);
	struct ibv_context *context = open_device(rx_dev);
	struct ibv_pd *pd = ibv_alloc_pd(context);
	struct ibv_comp_channel *channel = ibv_create_comp_channel(context);
	struct ibv_qp_init_attr init = {
		.send_cq = ibv_create_cq(context, 1, NULL, channel, 0),
		.recv_cq = ibv_create_cq(context, 1, &frame, channel, 0),
		.cap = { 1, 1, 1, 1, 0 },
		.qp_type = IBV_QPT_RAW_ETH,
	};
	struct ibv_qp *qp = ibv_create_qp(pd, &init);
	static uint8_t buffer[1000];
	struct ibv_mr *mr = ibv_reg_mr(pd, buffer, 1000,
				       IBV_ACCESS_LOCAL_WRITE);
	struct ibv_sge sge = { (uintptr_t)buffer, 1000, mr->lkey };
	struct ep *peer = ep_open(
		tx_dev, .create_flags = IBV_QP_CREATE_BLOCK_SELF_MCAST_LB);
	struct ibv_qp_attr attr;
	struct ibv_cq *cq;
	void *cookie;

	EQUAL(IBV_QPT_RAW_ETH, 8);
	EQUAL(ibv_query_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT, &init), 0);
	EQUAL(attr.qp_state, IBV_QPS_INIT);
	EQUAL(attr.port_num, 1);
	EQUAL(attach(qp, TEST_MAC), 0);
	EQUAL(post_recv(qp, 7, &sge, 1), 0);
	EQUAL(ibv_req_notify_cq(init.recv_cq, 0), 0);

	send_frame(peer, frame);
	EQUAL(ibv_get_cq_event(channel, &cq, &cookie), 0);
	CHECK(cq == init.recv_cq && cookie == &frame);
	ibv_ack_cq_events(cq, 1);
	EQUAL(next_wc(cq).wr_id, 7);
	CHECK(!memcmp(buffer, frame.data, 1000));

	post_buffers(peer, 1);
	EQUAL(attach(peer->qp, TEST_MAC), 0);
	EQUAL(post_send(qp, 8, &sge, 1, IBV_SEND_SIGNALED), 0);
	EQUAL(next_wc(init.send_cq).wr_id, 8);
	expect_frame(peer, frame);

	EQUAL(detach(qp, TEST_MAC), 0);
	EQUAL(ibv_destroy_qp(qp), 0);
	EQUAL(ibv_destroy_cq(init.recv_cq), 0);
	ep_close(peer);
}

TEST(frames_arrive_byte_for_byte)
{
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);
	uint64_t frames = counter(rx_dev, "rx_frames"),
		 bytes = counter(tx_dev, "tx_bytes");

	for (size_t len = 60; len <= 1514;
	     len += len < 270 || len > 1490 ? 1 : 61) {
		send_frame(from, raw_frame(TEST_MAC, len, len));
		expect_frame(to, raw_frame(TEST_MAC, len, len));
		frames++;
		bytes += len;
	}
	EQUAL(counter(rx_dev, "rx_frames"), frames);
	EQUAL(counter(tx_dev, "tx_bytes"), bytes);
}

TEST(gather_and_scatter)
{
	struct ep *to = ep_open(rx_dev), *from = ep_open(tx_dev);
	struct frame frame = raw_frame(TEST_MAC, 900, 2);
	static const int sent[] = { 5, 0, 300, 595 },
			 room[] = { 1, 400, 0, 600 };
	struct ibv_sge out[4], in[4];
	int at = 0;

	memset(to->memory, 0xee, 4 * to->slot);
	for (int i = 0; i < 4; at += sent[i++]) {
		out[i] = ep_sge(from, ep_buffer(from, i) + i, sent[i]);
		memcpy(ep_buffer(from, i) + i, frame.data + at, sent[i]);
		in[i] = ep_sge(to, ep_buffer(to, i), room[i]);
	}
	EQUAL(attach(to->qp, TEST_MAC), 0);
	EQUAL(post_recv(to->qp, 0, in, 4), 0);
	EQUAL(post_send(from->qp, 0, out, 4, 0), 0);

	EQUAL(next_wc(to->rcq).byte_len, 900);
	CHECK(!memcmp(ep_buffer(to, 0), frame.data, 1));
	CHECK(!memcmp(ep_buffer(to, 1), frame.data + 1, 400));
	CHECK(!memcmp(ep_buffer(to, 3), frame.data + 401, 499));
	CHECK(ep_buffer(to, 0)[1] == 0xee && ep_buffer(to, 1)[400] == 0xee);
	CHECK(ep_buffer(to, 2)[0] == 0xee && ep_buffer(to, 3)[499] == 0xee);
}

/* Post @count frames as one chain, and signal each @every'th. */
static void post_chain(struct ep *ep, uint32_t count, uint32_t every)
{
	struct ibv_send_wr *wrs = calloc(count, sizeof(*wrs)), *bad;
	struct ibv_sge *sges = calloc(count, sizeof(*sges));

	for (uint32_t i = 0; i < count; i++) {
		memcpy(ep_buffer(ep, i), raw_frame(TEST_MAC, 64, i).data, 64);
		sges[i] = ep_sge(ep, ep_buffer(ep, i), 64);
		wrs[i] = (struct ibv_send_wr){
			.wr_id = i,
			.next = i + 1 < count ? &wrs[i + 1] : NULL,
			.sg_list = &sges[i],
			.num_sge = 1,
			.opcode = IBV_WR_SEND,
			.send_flags = (i + 1) % every ? 0 : IBV_SEND_SIGNALED,
		};
	}
	EQUAL(ibv_post_send(ep->qp, wrs, &bad), 0);
}

TEST(chain_with_selective_signalling)
{
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);

	post_chain(from, 60, 20);
	for (int i = 0; i < 60; i++)
		EQUAL(expect_frame(to, raw_frame(TEST_MAC, 64, i)).wr_id, i);
	for (int i = 19; i < 60; i += 20)
		EQUAL(next_wc(from->scq).wr_id, i);
	expect_empty(from->scq);
}

TEST(sig_all_signals_all)
{
	struct ep *from = ep_open(tx_dev, .sig_all = true);

	post_chain(from, 40, 1000);
	for (int i = 0; i < 40; i++) {
		struct ibv_wc wc = next_wc(from->scq);

		CHECK(wc.wr_id == (uint64_t)i && !wc.status &&
		      wc.opcode == IBV_WC_SEND);
	}
}

TEST(veth_one_chain_of_16384)
{
	struct ep *to, *from;
	uint64_t got;

	private_pair();
	stay_on_this_cpu();
	to = ep_open(rx_dev, .depth = 16384, .slot = 64);
	from = ep_open(tx_dev, .depth = 16384, .slot = 64);
	post_buffers(to, 16384);
	EQUAL(attach(to->qp, TEST_MAC), 0);

	post_chain(from, 16384, 16384);
	EQUAL(next_wc(from->scq).wr_id, 16383);
	/* veth itself drops frames if its backlog is left to ksoftirqd. */
	got = counter(tx_dev, "tx_frames");
	CHECK(got >= 1000);
	AWAIT(counter(rx_dev, "rx_frames") == got);
	EQUAL(got + counter(tx_dev, "tx_interface_drop"), 16384);

	for (uint32_t i = 0; got--; i++) {
		const uint8_t *data = ep_buffer(to, next_wc(to->rcq).wr_id);

		while (memcmp(data, ep_buffer(from, i), 64))
			CHECK(++i < 16384);
	}
}

/* The chain is many times the NIC's ring, so its queue stops again and again. */
static bool overfill_the_nic(void)
{
	struct ep *to = ep_open(rx_dev, .depth = 2048, .slot = 64);
	struct ep *from = ep_open(tx_dev, .depth = 2048, .slot = 64);
	uint64_t stalls = counter(tx_dev, "tx_stalls");

	post_buffers(to, 2048);
	EQUAL(attach(to->qp, TEST_MAC), 0);
	post_chain(from, 2048, 2048);
	EQUAL(next_wc(from->scq).wr_id, 2047);
	for (uint32_t i = 0; i < 2048; i++)
		if (memcmp(ep_buffer(to, next_wc(to->rcq).wr_id),
			   ep_buffer(from, i), 64))
			FAIL("frame %u is another:\n%s", i,
			     sh("rdma statistic; tc -s qdisc"));
	return counter(tx_dev, "tx_stalls") > stalls;
}

/* QEMU cannot slow an igb down, so a slow guest may never fill its ring. */
static void expect_stalls(bool stalled, const char *interface)
{
	const char *drivers = sh(
		"cd /sys/class/net/%s && readlink device/driver lower_*/lower_*/device/driver; :",
		interface);

	if (!stalled && strstr(drivers, "/igb\n"))
		test_skip("the NIC kept up");
	CHECK(stalled);
}

TEST(nic_stopped_queue_delays_and_keeps_order)
{
	expect_stalls(overfill_the_nic(), interface_of(tx_dev));
}

TEST(nic_stopped_queue_holds_up_a_vlan_too)
{
	const char *tx = interface_of(tx_dev), *rx = interface_of(rx_dev);
	bool stalled;

	/* A qdisc that holds little more than two batches */
	sh("tc qdisc replace dev %s root pfifo limit 80", tx);
	sh("ip link add link %s name va up type vlan id 9", tx);
	sh("ip link add link %s name vb up type vlan id 9", rx);
	tx_dev = add_link("va");
	rx_dev = add_link("vb");
	stalled = overfill_the_nic();
	sh("ip link del va && ip link del vb && tc qdisc del dev %s root", tx);
	expect_stalls(stalled, tx);
}

/* tbf's limit is in bytes, and the driver cannot read it. */
static void overflow_below_a_vlan(int limit)
{
	const char *tx = interface_of(tx_dev), *vlan;
	struct ep *from;

	sh("ip link add link %s name va up type vlan id 9", tx);
	sh("tc qdisc replace dev %s root tbf rate 8bit burst 128 limit %d", tx,
	   limit);
	vlan = add_link("va");
	from = ep_open(vlan, .depth = 2048, .slot = 64);

	post_chain(from, 2048, 2048);
	AWAIT(counter(vlan, "tx_interface_drop") && counter(vlan, "tx_stalls"));
	/* A batch a second */
	CHECK(counter(vlan, "tx_interface_drop") < 1024);
	expect_empty(from->scq);
	sh("ip link del va && tc qdisc del dev %s root", tx);
}

TEST(nic_vlan_backs_off_when_a_busy_qdisc_drops)
{
	overflow_below_a_vlan(3000);
}

TEST(nic_vlan_backs_off_when_a_qdisc_holds_less_than_a_batch)
{
	overflow_below_a_vlan(300);
}

TEST(veth_backlog_below_a_vlan_holds_up_only_its_senders)
{
	struct ep *hog, *other;
	const char *vlan;

	private_pair();
	sh("ip link add link t0 name t0v up type vlan id 7");
	sh("tc qdisc add dev t0 root netem delay 250s limit 1900");
	vlan = add_link("t0v");
	hog = ep_open(vlan, .depth = 2048, .slot = 64);
	other = ep_open(vlan);

	post_chain(hog, 2048, 2048);
	AWAIT(counter(vlan, "tx_stalls"));
	send_frame(other, raw_frame(TEST_MAC, 64, 0));
	expect_empty(hog->scq);
	/* The hog adds a batch a second. */
	CHECK(counter(vlan, "tx_frames") < 1024);

	sh("tc qdisc del dev t0 root");
	EQUAL(next_wc(hog->scq).wr_id, 2047);
}

TEST(inline_sends)
{
	struct ep *to = listener(TEST_MAC),
		  *from = ep_open(tx_dev, .max_inline = 256);
	struct frame frame = raw_frame(TEST_MAC, 257, 3), copy = frame;
	struct ibv_sge sges[] = { { (uintptr_t)copy.data, 100, 0xbad },
				  { (uintptr_t)copy.data + 100, 157, 0xbad } };

	EQUAL(post_send(from->qp, 0, sges, 2, IBV_SEND_INLINE), EINVAL);
	sges[1].length--;
	frame.len--;
	EQUAL(post_send(from->qp, 0, sges, 2, IBV_SEND_INLINE), 0);
	memset(copy.data, 0, 256);
	expect_frame(to, frame);
}

TEST(one_cq_for_both_ways_and_two_qps)
{
	struct ep *a = ep_open(rx_dev, .shared_cq = true);
	struct ibv_qp_init_attr init = { .send_cq = a->rcq,
					 .recv_cq = a->rcq,
					 .cap = { 1, 1, 1, 1, 0 },
					 .qp_type = IBV_QPT_RAW_PACKET };
	struct ibv_qp *b = ibv_create_qp(a->pd, &init);
	struct ibv_sge in = ep_sge(a, ep_buffer(a, 1), 64),
		       out = ep_sge(a, a->out, 64);
	unsigned int seen = 0;

	post_buffers(a, 1);
	EQUAL(post_recv(b, 1, &in, 1), 0);
	EQUAL(attach(a->qp, TEST_MAC) || attach(b, TEST_MAC), 0);
	memcpy(a->out, raw_frame(TEST_MAC, 64, 4).data, 64);
	EQUAL(post_send(a->qp, 2, &out, 1, IBV_SEND_SIGNALED), 0);

	for (int i = 0; i < 3; i++) {
		struct ibv_wc wc = next_wc(a->rcq);

		EQUAL(wc.status, IBV_WC_SUCCESS);
		EQUAL(wc.qp_num, (wc.wr_id == 1 ? b : a->qp)->qp_num);
		EQUAL(wc.opcode, wc.wr_id == 2 ? IBV_WC_SEND : IBV_WC_RECV);
		seen |= 1 << wc.wr_id;
	}
	EQUAL(seen, 7);

	/* A QP that is destroyed takes its own completions with it, and no others. */
	post_buffers(a, 1);
	EQUAL(post_recv(b, 9, &in, 1), 0);
	EQUAL(post_send(b, 9, &out, 1, IBV_SEND_SIGNALED), 0);
	settle();
	EQUAL(ibv_destroy_qp(b), 0);
	EQUAL(next_wc(a->rcq).qp_num, a->qp->qp_num);
	expect_empty(a->rcq);
}

TEST(full_queue_frees_when_polled)
{
	struct ep *ep = ep_open(tx_dev, .depth = 4);
	struct ibv_sge sge = ep_sge(ep, ep->out, 64);

	memcpy(ep->out, raw_frame(TEST_MAC, 64, 0).data, 64);
	for (int i = 0; i < 4; i++)
		EQUAL(post_send(ep->qp, i, &sge, 1,
				i % 2 ? IBV_SEND_SIGNALED : 0),
		      0);
	EQUAL(post_send(ep->qp, 4, &sge, 1, 0), ENOMEM);
	EQUAL(next_wc(ep->scq).wr_id, 1);
	EQUAL(post_send(ep->qp, 4, &sge, 1, 0) ||
		      post_send(ep->qp, 5, &sge, 1, 0),
	      0);
	EQUAL(post_send(ep->qp, 6, &sge, 1, 0), ENOMEM);

	/* With nothing signalled outstanding, nothing need be polled. */
	EQUAL(next_wc(ep->scq).wr_id, 3);
	for (int i = 0; i < 20; i++)
		AWAIT(!post_send(ep->qp, i, &sge, 1, 0));

	post_buffers(ep, 4);
	EQUAL(post_recv(ep->qp, 0, &sge, 1), ENOMEM);
}

TEST(no_buffer_drops_and_carries_on)
{
	struct ep *to = ep_open(rx_dev), *from = ep_open(tx_dev);
	uint64_t drops = counter(rx_dev, "rx_no_buffer");

	EQUAL(attach(to->qp, TEST_MAC), 0);
	for (int i = 0; i < 3; i++)
		send_frame(from, raw_frame(TEST_MAC, 64, i));
	AWAIT(counter(rx_dev, "rx_no_buffer") == drops + 3);
	post_buffers(to, 1);
	send_frame(from, raw_frame(TEST_MAC, 64, 9));
	expect_frame(to, raw_frame(TEST_MAC, 64, 9));
}

TEST(veth_jumbo_and_tiny_frames)
{
	struct ep *to, *from;

	private_pair();
	to = ep_open(rx_dev, .slot = FRAME_MAX);
	from = ep_open(tx_dev, .slot = FRAME_MAX);
	sh("ip link set t0 mtu 9000 && ip link set t1 mtu 9000");
	post_buffers(to, 1);
	EQUAL(attach(to->qp, TEST_MAC), 0);

	for (size_t len = 14; len <= 9014; len += 1000) {
		send_frame(from, raw_frame(TEST_MAC, len, len));
		expect_frame(to, raw_frame(TEST_MAC, len, len));
	}
	EQUAL(try_send(from, raw_frame(TEST_MAC, 9015, 0), 0),
	      IBV_WC_LOC_LEN_ERR);
}

/* mlx5 rounds 64 + 1 up to 128. */
TEST(cq_of_64_entries_serves_queues_of_96)
{
	struct ep *ep = ep_open(rx_dev, .depth = 64, .cqe = 64,
				.shared_cq = true);
	struct ep *from = ep_open(tx_dev);
	struct ibv_sge sge = ep_sge(ep, ep->out, 64);
	uint64_t before = counter(rx_dev, "rx_frames");

	EQUAL(ep->rcq->cqe, 127);
	memcpy(ep->out, raw_frame("02:00:00:00:00:99", 64, 0).data, 64);
	for (int i = 0; i < 32; i++)
		EQUAL(post_send(ep->qp, i, &sge, 1, IBV_SEND_SIGNALED), 0);
	post_buffers(ep, 64);
	EQUAL(attach(ep->qp, TEST_MAC), 0);
	for (int i = 0; i < 64; i++)
		send_frame(from, raw_frame(TEST_MAC, 64, i));
	AWAIT(counter(rx_dev, "rx_frames") - before == 64);
	for (int i = 0; i < 96; i++)
		EQUAL(next_wc(ep->rcq).status, IBV_WC_SUCCESS);
}
