// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "cm.h"
#include "host.h"

struct rdma_cm_id *bind_address(const char *address)
{
	struct sockaddr_storage at = address_of(address, 0);
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct rdma_cm_id *id;

	CHECK(channel && !rdma_create_id(channel, &id, NULL, RDMA_PS_UDP));
	CHECK(!rdma_bind_addr(id, (void *)&at));
	return id;
}

void expect_bound_to(const struct rdma_cm_id *id, const char *device)
{
	CHECK(id->verbs);
	if (strcmp(ibv_get_device_name(id->verbs->device), device))
		FAIL("bound to %s, not to %s",
		     ibv_get_device_name(id->verbs->device), device);
	EQUAL(id->port_num, 1);
}

/* spead2 issue 45 */
TEST(report_bind_gives_our_device)
{
	expect_bound_to(bind_address("192.0.2.1"), tx_dev);
	expect_bound_to(bind_address("192.0.2.2"), rx_dev);
	expect_bound_to(bind_address("2001:db8::2"), rx_dev);
}

/* As in mcraw, Intel's sample */
TEST(rdma_create_qp_gives_a_ready_qp)
{
	struct rdma_cm_id *id = bind_address("192.0.2.2");
	struct ibv_cq *cq = ibv_create_cq(id->verbs, 2, NULL, NULL, 0);
	struct frame frame = FRAME(.dst = TEST_MAC);
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { 1, 1, 1, 1, 0 },
		.qp_type = IBV_QPT_RAW_PACKET,
	};
	struct ep *peer = ep_open(tx_dev);
	static uint8_t buffer[2048];
	struct ibv_sge sge;
	struct ibv_mr *mr;

	CHECK(!rdma_create_qp(id, NULL, &attr));
	EQUAL(state_of(id->qp), IBV_QPS_RTS);
	mr = ibv_reg_mr(id->pd, buffer, sizeof(buffer), IBV_ACCESS_LOCAL_WRITE);
	sge = (struct ibv_sge){ (uintptr_t)buffer, frame.len, mr->lkey };
	EQUAL(post_recv(id->qp, 1, &sge, 1), 0);
	EQUAL(attach(id->qp, TEST_MAC), 0);
	send_frame(peer, frame);
	EQUAL(next_wc(cq).byte_len, frame.len);

	post_buffers(peer, 1);
	EQUAL(attach(peer->qp, TEST_MAC), 0);
	EQUAL(post_send(id->qp, 2, &sge, 1, IBV_SEND_SIGNALED), 0);
	expect_frame(peer, frame);

	EQUAL(detach(id->qp, TEST_MAC), 0);
	rdma_destroy_qp(id);
	EQUAL(ibv_destroy_cq(cq), 0);
	EQUAL(ibv_dereg_mr(mr), 0);
	EQUAL(rdma_destroy_id(id), 0);
}
