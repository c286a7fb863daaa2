// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Two threads change a QP's state at random while a third keeps it busy. */
#include <stdatomic.h>

#include "scenario.h"

#define DEPTH 16
#define HISTORY 65536

static atomic_uint moves, resets_begun, resets_ended;

struct ledger {
	struct nes_wq *wq;
	struct ibv_cq *cq;
	/* The first request that has neither completed nor been discarded */
	uint32_t next;
	uint32_t successes, flushes;
	/* resets_ended, as it was when each request was posted */
	uint32_t epochs[HISTORY];
};

/* Not through the plugin, which expects no posting during a RESET. */
static void move_at_random(void *arg)
{
	struct ibv_qp *qp = arg;
	struct ib_uverbs_modify_qp request = { .qp_handle = qp->handle,
					       .port_num = 1 };
	enum ibv_qp_state state = state_of(qp);
	int err;

	if (state < IBV_QPS_RTS)
		state++;
	else if (state == IBV_QPS_RTS && !one_in(3))
		state = IBV_QPS_ERR;
	else
		state = IBV_QPS_RESET;
	request.qp_state = state;
	request.attr_mask = IBV_QP_STATE |
			    (state == IBV_QPS_INIT ? IBV_QP_PORT : 0);

	resets_begun += state == IBV_QPS_RESET;
	err = COMMAND(qp->context, IB_USER_VERBS_CMD_MODIFY_QP, &request,
		      sizeof(request));
	resets_ended += state == IBV_QPS_RESET;
	CHECK(!err || err == EINVAL);
	moves += !err;
	usleep(below(state >= IBV_QPS_RTS ? 30000 : 2000));
}

static void expect_discarded(struct ledger *ledger, uint32_t end)
{
	CHECK(ledger->next <= end);
	for (; ledger->next < end; ledger->next++)
		if (ledger->epochs[ledger->next % HISTORY] == resets_begun)
			FAIL("request %u was lost with no RESET", ledger->next);
}

static void take(struct ledger *ledger)
{
	struct ibv_wc wc;

	while (ibv_poll_cq(ledger->cq, 1, &wc)) {
		expect_discarded(ledger, wc.wr_id);
		ledger->next++;
		ledger->successes += wc.status == IBV_WC_SUCCESS;
		ledger->flushes += wc.status == IBV_WC_WR_FLUSH_ERR;
		CHECK(!wc.status || wc.status == IBV_WC_WR_FLUSH_ERR);
	}
}

static void refill(struct ledger *ledger, uint32_t flags, struct ibv_sge sge)
{
	struct nes_wq *wq = ledger->wq;
	uint32_t end = load_acquire(&wq->ring.header->consumer) + DEPTH;

	take(ledger);
	while (wq->head != end) {
		ledger->epochs[wq->head % HISTORY] = resets_ended;
		post_raw(wq, &(struct nes_wqe){ wq->head, flags, 1 },
			 (struct nes_sge){ sge.addr, sge.length, sge.lkey });
	}
}

SCENARIO(states_change_at_random)
{
	struct ep *ep = ep_open(rx_dev, .depth = DEPTH, .cqe = 4 * DEPTH);
	static struct ledger sends, receives;

	sends = (struct ledger){ .wq = &inside(ep->qp)->sq, .cq = ep->scq };
	receives = (struct ledger){ .wq = &inside(ep->qp)->rq, .cq = ep->rcq };
	parse_mac(VOID_MAC, ep->out);
	EQUAL(attach(ep->qp, STREAM_GROUP), 0);
	make_ready(ep->qp);
	repeat(move_at_random, ep->qp);
	repeat(move_at_random, ep->qp);
	while (moves < rounds(60) || !sends.successes || !receives.successes ||
	       !receives.flushes) {
		refill(&sends, NES_WQE_SIGNALED, ep_sge(ep, ep->out, 60));
		refill(&receives, 0, ep_sge(ep, ep->memory, ep->slot));
		EQUAL(ring_doorbell(ep->qp), 0);
	}
	stop_threads();

	move_to(ep->qp, IBV_QPS_INIT);
	EQUAL(move_to(ep->qp, IBV_QPS_ERR), 0);
	take(&sends);
	take(&receives);
	expect_discarded(&sends, sends.wq->head);
	expect_discarded(&receives, receives.wq->head);
	EQUAL(qp_counter(ep->qp, "tx_frames"), sends.successes);
	EQUAL(qp_counter(ep->qp, "tx_flushed"),
	      sends.wq->head - sends.successes);
	EQUAL(qp_counter(ep->qp, "rx_frames"), receives.successes);
}
