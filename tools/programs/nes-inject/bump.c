// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "bump.h"
#include "damage.h"

#define BATCH 32
#define SEND_DEPTH 256
#define SEND_PATIENCE_NS (10 * NS_PER_SECOND)

void bump_open(struct bump *bump, char *const devices[SIDES],
	       unsigned int depth)
{
	*bump = (struct bump){};
	for (enum side side = 0; side < SIDES; side++)
		tap_open(&bump->taps[side], devices[side], SEND_DEPTH, depth,
			 QUEUE_NO_ECHO);
	if (bump->taps[0].dev.ifindex == bump->taps[1].dev.ifindex)
		errx(2, "both devices are on %s; give two interfaces",
		     bump->taps[0].dev.ifname);
}

void bump_close(struct bump *bump)
{
	for (enum side side = 0; side < SIDES; side++)
		tap_close(&bump->taps[side]);
}

/* Wait until at most @allowed sends to @to are outstanding. */
static void reap(struct bump *bump, enum side to, unsigned int allowed)
{
	struct tap *tap = &bump->taps[to];
	uint64_t deadline = 0;
	struct ibv_wc wc[BATCH];

	while (bump->posted[to] - bump->completed[to] > allowed) {
		int count = queue_poll(&tap->queue, &tap->queue.send, wc, BATCH,
				       100);

		for (int i = 0; i < count; i++)
			bump->totals.forwarded += tap_succeeded(tap, &wc[i]);
		bump->completed[to] += count;
		if (count)
			continue;
		deadline = deadline ?: capture_now() + SEND_PATIENCE_NS;
		if (capture_now() > deadline)
			errx(1, "%s has stopped sending", tap->dev.name);
	}
}

/* The trace has each RDMA frame as it came in. False if it is to be dropped. */
static bool inspect(struct bump *bump, enum side from, uint8_t *data,
		    size_t size)
{
	struct pcap_pkthdr header;
	struct frame frame;
	enum action action;
	uint64_t now;

	frame_parse(&frame, DLT_EN10MB, data, size, size);
	/* A tunnelled packet may be a mirror's copy, so it passes untouched. */
	if (frame.protocol == NOT_RDMA || frame.tunnel_count)
		return true;
	now = capture_now();
	bump->time = MAX(bump->time + 1, now);
	header = capture_header(bump->time, size);
	header.caplen = MIN(size, bump->tracker->config->snaplen);
	pcap_dump((u_char *)bump->trace, &header, data);
	bump->totals.traced++;

	action = tracker_add(bump->tracker, &frame, from, bump->time);
	if (action == DROP)
		bump->totals.dropped++;
	else if (action != PASS)
		damage(data, &frame, action);
	return action != DROP;
}

struct batch {
	struct ibv_send_wr wr[BATCH];
	struct ibv_sge sge[BATCH];
	int count;
};

static void add_send(struct bump *bump, enum side to, struct batch *batch,
		     const uint8_t *data, size_t size)
{
	struct lane *lane = &bump->taps[to].queue.send;
	int n = batch->count;
	uint8_t *copy;

	if (size > lane->size) {
		bump->totals.errors++;
		return;
	}
	copy = lane_buffer(lane, bump->posted[to]++ % lane->depth);
	memcpy(copy, data, size);
	batch->sge[n] = (struct ibv_sge){ (uintptr_t)copy, size,
					  lane->mr->lkey };
	batch->wr[n] = (struct ibv_send_wr){ .sg_list = &batch->sge[n],
					     .num_sge = 1,
					     .opcode = IBV_WR_SEND,
					     .send_flags = IBV_SEND_SIGNALED };
	if (batch->count++)
		batch->wr[n - 1].next = &batch->wr[n];
}

static int forward(struct bump *bump, enum side from)
{
	struct tap *in = &bump->taps[from], *out = &bump->taps[!from];
	struct ibv_send_wr *bad;
	struct ibv_wc wc[BATCH];
	struct batch batch;
	int count = queue_poll(&in->queue, &in->queue.recv, wc, BATCH, 0);

	if (!count)
		return 0;
	reap(bump, !from, SEND_DEPTH - count);
	batch.count = 0;
	for (int i = 0; i < count; i++) {
		uint8_t *data = lane_buffer(&in->queue.recv, wc[i].wr_id);

		if (tap_succeeded(in, &wc[i])) {
			bump->totals.received++;
			if (inspect(bump, from, data, wc[i].byte_len))
				add_send(bump, !from, &batch, data,
					 wc[i].byte_len);
		}
		if (wc[i].status != IBV_WC_WR_FLUSH_ERR)
			queue_post_recv(&in->queue, wc[i].wr_id);
	}
	errno = batch.count ? ibv_post_send(out->queue.qp, batch.wr, &bad) : 0;
	if (errno)
		err(1, "cannot send on %s", out->dev.name);
	return count;
}

static int forward_both(struct bump *bump)
{
	int count = forward(bump, RESPONDER);

	return count + forward(bump, REQUESTER);
}

void bump_start(struct bump *bump, struct tracker *tracker,
		pcap_dumper_t *trace)
{
	bump->tracker = tracker;
	bump->trace = trace;
	bump->totals = (struct totals){};
	for (enum side side = 0; side < SIDES; side++)
		tap_start(&bump->taps[side], IBV_FLOW_ATTR_ALL_DEFAULT);
}

void bump_step(struct bump *bump, int timeout_ms)
{
	if (!forward_both(bump))
		queue_wait_either(&bump->taps[0].queue, &bump->taps[1].queue,
				  timeout_ms);
}

void bump_stop(struct bump *bump)
{
	struct totals *totals = &bump->totals;

	for (enum side side = 0; side < SIDES; side++) {
		int64_t drops = tap_stop(&bump->taps[side]);

		totals->drops_unknown |= drops < 0;
		totals->port_drops += MAX(drops, 0);
	}
	while (forward_both(bump))
		;
	for (enum side side = 0; side < SIDES; side++) {
		reap(bump, side, 0);
		totals->errors += bump->taps[side].errors;
	}
}
