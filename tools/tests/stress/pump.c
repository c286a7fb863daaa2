// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "scenario.h"

#define DEPTH 16

struct pump *pump_open(const char *device)
{
	struct pump *pump = calloc(1, sizeof(*pump));

	pump->ep = ep_open(device, .depth = DEPTH);
	pump->flow = sniff(pump->ep->qp);
	CHECK(pump->flow);
	return pump;
}

static void take(struct pump *pump, struct ibv_cq *cq, _Atomic uint64_t *done)
{
	struct ibv_wc wcs[DEPTH];
	int got = ibv_poll_cq(cq, DEPTH, wcs);

	CHECK(got >= 0);
	for (int i = 0; i < got; i++) {
		EQUAL(wcs[i].wr_id, (*done)++);
		if (wcs[i].status == IBV_WC_WR_FLUSH_ERR)
			pump->flushed++;
		else
			EQUAL(wcs[i].status, IBV_WC_SUCCESS);
	}
}

static bool all_complete(struct pump *pump)
{
	take(pump, pump->ep->scq, &pump->sent);
	take(pump, pump->ep->rcq, &pump->received);
	return pump->sent == pump->posted && pump->received == pump->ep->posted;
}

void pump_step(void *arg)
{
	struct pump *pump = arg;
	struct ep *ep = pump->ep;

	all_complete(pump);
	post_buffers(ep, DEPTH - (ep->posted - pump->received));
	pump->posted += post_sends(ep, pump->posted, 1 + below(DEPTH));
	/* Leave most of the CPU to the scenario. */
	usleep(below(20000));
}

void pump_close_flushed(struct pump *pump)
{
	AWAIT(all_complete(pump));
	expect_empty(pump->ep->scq);
	expect_empty(pump->ep->rcq);
	EQUAL(ibv_destroy_flow(pump->flow), 0);
	ep_close(pump->ep);
	free(pump);
}
