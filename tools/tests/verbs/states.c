// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating QPs, and their state machine */
#include "tests/harness/endpoint.h"

static struct ibv_qp *create(struct ep *ep, enum ibv_qp_type type,
			     struct ibv_qp_cap cap)
{
	struct ibv_qp_init_attr init = { .send_cq = ep->scq,
					 .recv_cq = ep->rcq,
					 .cap = cap,
					 .qp_type = type };

	return ibv_create_qp(ep->pd, &init);
}

static void expect_flushes(struct ibv_cq *cq, uint64_t first, uint64_t count)
{
	for (uint64_t i = first; i < first + count; i++) {
		struct ibv_wc wc = next_wc(cq);

		EQUAL(wc.status, IBV_WC_WR_FLUSH_ERR);
		EQUAL(wc.wr_id, i);
	}
	expect_empty(cq);
}

TEST(only_raw_qps)
{
	static const enum ibv_qp_type others[] = {
		IBV_QPT_RC,	  IBV_QPT_UC,	    IBV_QPT_UD,
		IBV_QPT_XRC_SEND, IBV_QPT_XRC_RECV, IBV_QPT_DRIVER
	};
	struct ep *ep = ep_open(rx_dev);

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		REFUSED(create(ep, others[i],
			       (struct ibv_qp_cap){ 1, 1, 1, 1, 0 }),
			EOPNOTSUPP);
	REFUSED(ibv_create_srq(
			ep->pd,
			&(struct ibv_srq_init_attr){ .attr = { 1, 1, 0 } }),
		EOPNOTSUPP);
	EQUAL(ibv_destroy_cq(ep->rcq), EBUSY);
	EQUAL(ibv_dealloc_pd(ep->pd), EBUSY);
}

TEST(advertised_sizes_work_and_no_more)
{
	struct ep *ep = ep_open(rx_dev);
	struct ibv_sge sge = ep_sge(ep, ep->out, 64);
	struct ibv_device_attr attr;
	uint32_t depth, sges;
	struct ibv_qp *qp;

	EQUAL(ibv_query_device(ep->context, &attr), 0);
	depth = attr.max_qp_wr;
	sges = attr.max_sge;
	CHECK(depth >= 16384 && sges >= 4);
	CHECK(attr.max_mcast_grp >= 4096 && attr.max_mcast_qp_attach >= 64);

	CHECK(create(ep, IBV_QPT_RAW_PACKET,
		     (struct ibv_qp_cap){ depth, depth, 1, 1, 0 }));
	CHECK(create(ep, IBV_QPT_RAW_PACKET,
		     (struct ibv_qp_cap){ 1, 1, sges, sges, 1024 }));
	for (int i = 0; i < 5; i++) {
		struct ibv_qp_cap cap = { i == 0 ? depth + 1 : 1,
					  i == 1 ? depth + 1 : 1,
					  i == 2 ? sges + 1 : 1,
					  i == 3 ? sges + 1 : 1,
					  i == 4 ? 1025 : 0 };

		REFUSED(create(ep, IBV_QPT_RAW_PACKET, cap), EINVAL);
	}

	qp = create(ep, IBV_QPT_RAW_PACKET, (struct ibv_qp_cap){});
	CHECK(qp);
	EQUAL(post_send(qp, 0, &sge, 0, 0), ENOMEM);
	EQUAL(post_recv(qp, 0, &sge, 0), ENOMEM);
	make_ready(qp);
	EQUAL(move_to(qp, IBV_QPS_ERR) || ibv_destroy_qp(qp), 0);
}

TEST(first_modify_is_judged_from_reset)
{
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);
	uint64_t early = counter(rx_dev, "rx_not_ready");
	struct ibv_sge sge = ep_sge(to, to->out, 64);

	EQUAL(move_to(to->qp, IBV_QPS_RTR), EINVAL);
	EQUAL(move_to(to->qp, IBV_QPS_RTS), EINVAL);
	EQUAL(move_to(to->qp, IBV_QPS_INIT), 0);
	EQUAL(post_send(to->qp, 0, &sge, 1, 0), EINVAL);
	send_frame(from, raw_frame(TEST_MAC, 64, 1));
	AWAIT(counter(rx_dev, "rx_not_ready") == early + 1);

	/* It has kept its group and its receives. */
	EQUAL(move_to(to->qp, IBV_QPS_RTR), 0);
	EQUAL(post_send(to->qp, 0, &sge, 1, 0), EINVAL);
	send_frame(from, raw_frame(TEST_MAC, 64, 2));
	EQUAL(expect_frame(to, raw_frame(TEST_MAC, 64, 2)).wr_id, 0);

	EQUAL(move_to(to->qp, IBV_QPS_RTS), 0);
	EQUAL(move_to(to->qp, IBV_QPS_SQD), EOPNOTSUPP);
	EQUAL(move_to(to->qp, IBV_QPS_INIT), EINVAL);
	EQUAL(state_of(to->qp), IBV_QPS_RTS);
}

TEST(first_modify_to_reset_keeps_receives)
{
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);

	EQUAL(move_to(to->qp, IBV_QPS_RESET), 0);
	make_ready(to->qp);
	send_frame(from, raw_frame(TEST_MAC, 64, 1));
	EQUAL(expect_frame(to, raw_frame(TEST_MAC, 64, 1)).wr_id, 0);
}

TEST(librdmacm_attributes_are_ignored)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 2 };
	struct ep *ep = ep_open(tx_dev);

	EQUAL(ibv_modify_qp(ep->qp, &attr, IBV_QP_STATE | IBV_QP_PORT), EINVAL);
	attr.port_num = 1;
	EQUAL(ibv_modify_qp(ep->qp, &attr,
			    IBV_QP_STATE | IBV_QP_PORT | IBV_QP_QKEY),
	      EINVAL);
	EQUAL(ibv_modify_qp(ep->qp, &attr,
			    IBV_QP_STATE | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS),
	      0);
	EQUAL(move_to(ep->qp, IBV_QPS_RTR), 0);
	attr.qp_state = IBV_QPS_RTS;
	EQUAL(ibv_modify_qp(ep->qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN), 0);
	send_frame(ep, raw_frame(TEST_MAC, 64, 0));
	settle();
}

TEST(err_flushes_and_reset_recovers)
{
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);
	struct ibv_sge sge = ep_sge(to, to->out, 64);

	make_ready(to->qp);
	EQUAL(move_to(to->qp, IBV_QPS_ERR), 0);
	expect_flushes(to->rcq, 0, 64);
	post_buffers(to, 2);
	expect_flushes(to->rcq, 64, 2);
	EQUAL(post_send(to->qp, 5, &sge, 1, 0), 0);
	expect_flushes(to->scq, 5, 1);

	/* RESET discards both requests and their unpolled completions. */
	post_buffers(to, 3);
	EQUAL(move_to(to->qp, IBV_QPS_RESET), 0);
	EQUAL(post_recv(to->qp, 0, &sge, 1), EINVAL);
	make_ready(to->qp);
	post_buffers(to, 64);
	EQUAL(move_to(to->qp, IBV_QPS_RESET), 0);
	expect_empty(to->rcq);

	make_ready(to->qp);
	post_buffers(to, 64);
	send_frame(from, raw_frame(TEST_MAC, 64, 1));
	EQUAL(expect_frame(to, raw_frame(TEST_MAC, 64, 1)).wr_id, 133);
	send_frame(to, raw_frame("02:00:00:00:00:77", 64, 2));
}

TEST(reset_frees_the_slots_of_its_completions)
{
	struct ep *to = ep_open(rx_dev, .depth = 4), *from = ep_open(tx_dev);

	EQUAL(attach(to->qp, TEST_MAC), 0);
	make_ready(to->qp);
	post_buffers(to, 4);
	EQUAL(move_to(to->qp, IBV_QPS_ERR) || move_to(to->qp, IBV_QPS_RESET),
	      0);
	make_ready(to->qp);
	post_buffers(to, 4);
	send_frame(from, raw_frame(TEST_MAC, 64, 1));
	settle();
	EQUAL(expect_frame(to, raw_frame(TEST_MAC, 64, 1)).wr_id, 4);
}

TEST(destroy_keeps_the_completions_of_other_qps)
{
	struct ep *ep = ep_open(tx_dev);
	struct ibv_qp_init_attr init = { .send_cq = ep->scq,
					 .recv_cq = ep->rcq,
					 .cap = { 4, 0, 1, 0, 0 },
					 .qp_type = IBV_QPT_RAW_PACKET };
	struct ibv_qp *other = ibv_create_qp(ep->pd, &init);

	make_ready(ep->qp);
	make_ready(other);
	EQUAL(move_to(ep->qp, IBV_QPS_ERR) || move_to(other, IBV_QPS_ERR), 0);
	for (int i = 0; i < 6; i++)
		EQUAL(post_send(i % 2 ? other : ep->qp, i, NULL, 0, 0), 0);
	EQUAL(ibv_destroy_qp(other), 0);
	for (int i = 0; i < 6; i += 2)
		EQUAL(next_wc(ep->scq).wr_id, i);
	expect_empty(ep->scq);
}
