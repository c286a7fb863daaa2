// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The input is what a process does to a QP's rings, between doorbells and
 * arrivals. Each ring and region is a heap block of its exact size, so that
 * AddressSanitizer sees any access outside it.
 */
#include "context.h"
#include "cq.h"
#include "frame.h"
#include "fuzz.h"
#include "qp.h"

#define MTU 200
#define REGION 300

enum {
	WRITABLE,
	READ_ONLY,
	FOREIGN,
	REGIONS
};

static struct nes_pd pds[2];
static struct nes_mr mrs[REGIONS];
static struct net_device netdev = { .mtu = MTU };
static struct nes_port port = { .netdev = &netdev };
static struct ib_qp ibqp;
static struct nes_qp qp;
static struct nes_cq cq;
static struct input input;
/* Frames that the engine holds */
static u32 held;

void *xa_load(struct xarray *array, unsigned long key)
{
	return key - 1 < REGIONS ? &mrs[key - 1] : NULL;
}

/* The foreign region holds the only bytes that are not 0. */
static int engine_queue(struct nes_qp *sender, const struct nes_send *send)
{
	size_t len = 0;

	REQUIRE(send->count <= NES_MAX_SGE && held < NES_SEND_WINDOW);
	for (u32 i = 0; i < send->count; i++) {
		const struct kvec *seg = &send->segs[i];

		if (seg->iov_len && !(send->flags & NES_WQE_INLINE))
			REQUIRE(!memchr_inv(seg->iov_base, 0, seg->iov_len));
		else if (seg->iov_len)
			csum_partial(seg->iov_base, seg->iov_len, 0);
		len += seg->iov_len;
	}
	REQUIRE(len == send->len && len >= ETH_HLEN);
	REQUIRE(len <= MTU + ETH_HLEN + send->needs_tag * VLAN_HLEN);

	if (take(&input, u8) == 0xff)
		return send->needs_tag ? -EMSGSIZE : -EAGAIN;
	held++;
	return 0;
}

static u32 engine_push(struct nes_qp *sender)
{
	u32 kept = take(&input, u8) % (held + 1), done = held - kept;

	held = kept;
	return done;
}

static void engine_stop(struct nes_qp *sender)
{
	held = 0;
}

static const struct nes_send_engine engine = {
	.queue = engine_queue,
	.push = engine_push,
	.stop = engine_stop,
};

static void ignore_event(struct ib_event *event, void *context)
{
}

static void make_ring(struct nes_ring *ring, u32 depth, u32 stride)
{
	*ring = (struct nes_ring){
		.header = calloc(1, sizeof(*ring->header) + depth * stride),
		.index = -2,
		.depth = depth,
		.stride = stride,
	};
	ring->header->producer = ring->index;
	ring->header->consumer = ring->index;
}

static void make_work_ring(struct nes_ring *ring, u32 *max_sge)
{
	static const u32 depths[] = { 4, 1, 0, 64 };
	u8 shape = take(&input, u8);

	*max_sge = (shape / 4 + 2) % (NES_MAX_SGE + 1);
	make_ring(ring, depths[shape % 4],
		  sizeof(struct nes_wqe) + *max_sge * sizeof(struct nes_sge));
}

static void set_up(void)
{
	for (int i = 0; i < REGIONS; i++) {
		mrs[i].pd = &pds[i == FOREIGN];
		mrs[i].writable = i != READ_ONLY;
		mrs[i].region = (struct nes_region){
			.iova = i == READ_ONLY ? -REGION : 0,
			.length = REGION,
			.base = memset(calloc(1, REGION), i == FOREIGN, REGION),
			.key = i + 1,
		};
	}
	ibqp.event_handler = ignore_event;
	cq = (struct nes_cq){ .ibcq.event_handler = ignore_event };
	make_ring(&cq.ring, 64, sizeof(struct nes_cqe));

	qp = (struct nes_qp){ .state = NES_QP_RTS,
			      .ibqp = &ibqp,
			      .port = &port };
	make_work_ring(&qp.sq.ring, &qp.sq.max_sge);
	make_work_ring(&qp.rq.ring, &qp.rq.max_sge);
	qp.sq.max_inline = qp.sq.max_sge * sizeof(struct nes_sge);
	qp.sq.engine = &engine;
	qp.sq.cq = &cq;
	qp.rq.cq = &cq;
	qp.sq.keys = (struct nes_keys){ .pd = pds };
	qp.rq.keys = (struct nes_keys){ .pd = pds, .write = true };
	held = 0;
}

static void tear_down(void)
{
	REQUIRE(!memchr_inv(mrs[FOREIGN].region.base, 1, REGION));
	for (int i = 0; i < REGIONS; i++)
		free(mrs[i].region.base);
	free(qp.sq.ring.header);
	free(qp.rq.ring.header);
	free(cq.ring.header);
}

/* Most inputs give a plausible value, or few requests would get far. */
static int mostly_below(int limit)
{
	u8 byte = take(&input, u8);

	return byte < 0xf0 ? byte % limit : take(&input, s16);
}

static void post(struct nes_ring *ring)
{
	struct nes_wqe *wqe;
	u32 room = (ring->stride - sizeof(*wqe)) / sizeof(*wqe->sge);

	if (!ring->depth)
		return;
	wqe = nes_ring_entry(ring, ring->header->producer++);
	wqe->flags = mostly_below(ring == &qp.sq.ring ? 8 : 1);
	wqe->count = mostly_below(wqe->flags & NES_WQE_INLINE ? 64 : 4);
	for (u32 i = 0; i < min(wqe->count, room); i++) {
		wqe->sge[i].lkey = 1 + mostly_below(REGIONS);
		wqe->sge[i].addr = mostly_below(REGION);
		wqe->sge[i].length = mostly_below(REGION);
		if (wqe->sge[i].lkey == 1 + READ_ONLY)
			wqe->sge[i].addr -= REGION;
	}
}

static void scribble(struct nes_ring *ring)
{
	u32 size = ring->depth * ring->stride;

	if (size)
		take_bytes(&input,
			   (void *)(ring->header + 1) +
				   take(&input, u16) * 4 % size,
			   4);
}

static void arrive(void)
{
	u32 len = ETH_HLEN + take(&input, u8) * 2;
	u8 *bytes = memset(calloc(1, len), 2, len);
	struct nes_frame frame;

	nes_frame_init_flat(&frame, bytes, len);
	nes_rq_deliver(&qp, &frame, 0);
	REQUIRE(!memchr_inv(mrs[READ_ONLY].region.base, 0, REGION));
	memset(mrs[WRITABLE].region.base, 0, REGION);
	free(bytes);
}

static void step(u8 choice)
{
	struct nes_ring *ring = choice & 1 ? &qp.sq.ring : &qp.rq.ring;
	u32 before = ring->index, completions = cq.ring.index;
	u32 others = qp.sq.ring.index + qp.rq.ring.index;

	switch (choice / 2 % 8) {
	case 0 ... 2:
		post(ring);
		break;
	case 3:
		scribble(ring);
		break;
	case 4:
		ring->header->producer += take(&input, s8);
		break;
	case 5:
		cq.ring.header->consumer = cq.ring.index - take(&input, s8);
		break;
	default:
		if (choice & 1)
			nes_sq_ring(&qp);
		else
			arrive();
	}

	/* The work is bounded, and no request completes twice. */
	REQUIRE(ring->index - before <= 2 * ring->depth + 1);
	REQUIRE(cq.ring.index - completions <=
		qp.sq.ring.index + qp.rq.ring.index - others);

	if (qp.state == NES_QP_ERR) {
		nes_qp_flush(&qp);
		qp.state = NES_QP_RTS;
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	input = (struct input){ data, size };
	set_up();
	while (input.size)
		step(take(&input, u8));
	tear_down();
	return 0;
}
