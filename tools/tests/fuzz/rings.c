// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The input is what a process does to a QP's rings, between doorbells and
 * arrivals. Each page of a ring or region is a heap block that ends where its
 * bytes do, so that AddressSanitizer sees any access beyond them.
 */
#include "fuzz.h"
#include "verbs/qp.h"

#define MTU 200
#define REGION 300
/* A region has this many bytes in its first page, and the rest in a second. */
#define FIRST_PART 100
#define MAX_RING_PAGES 6

enum {
	WRITABLE,
	READ_ONLY,
	FOREIGN,
	REGIONS
};

static struct nes_domain domains[2];
static struct nes_region regions[REGIONS];
static void *region_pages[REGIONS][2], *ring_pages[MAX_RING_PAGES];
static struct net_device netdev = { .mtu = MTU };
static struct ib_qp ibqp;
static struct nes_qp qp;
static struct nes_cq cq;
static struct input input;
/* Frames that the sender holds */
static u32 held;

void *xa_load(struct xarray *array, unsigned long key)
{
	return key - 1 < REGIONS ? &regions[key - 1] : NULL;
}

static u8 *first_part(int region)
{
	return region_pages[region][0] + PAGE_SIZE - FIRST_PART;
}

static void fill_region(int region, int value)
{
	memset(first_part(region), value, FIRST_PART);
	memset(region_pages[region][1], value, REGION - FIRST_PART);
}

static bool region_holds(int region, int value)
{
	return !memchr_inv(first_part(region), value, FIRST_PART) &&
	       !memchr_inv(region_pages[region][1], value, REGION - FIRST_PART);
}

/* Copy it as the engines do. Of the regions, only the foreign one is not all 0. */
static void check_send(const struct nes_send *send)
{
	u8 *copy = calloc(1, send->len);
	bool in_ring = send->spans->pages >= ring_pages &&
		       send->spans->pages < ring_pages + MAX_RING_PAGES;
	size_t len = 0;

	REQUIRE(send->count <= NES_MAX_SGE);
	for (u32 i = 0; i < send->count; i++)
		len += send->spans[i].len;
	REQUIRE(len == send->len && len >= ETH_HLEN);
	REQUIRE(len <= MTU + ETH_HLEN + send->needs_tag * VLAN_HLEN);

	nes_spans_read(send->spans, copy, send->len);
	REQUIRE(in_ring || !memchr_inv(copy, 0, len));
	free(copy);
}

/* In the port's place: it takes and finishes as many sends as the input says. */
struct nes_progress nes_sender_send(struct nes_sender *sender,
				    const struct nes_send *sends, u32 count)
{
	struct nes_progress progress = {};

	REQUIRE(held + count <= NES_SEND_WINDOW);
	for (u32 i = 0; i < count; i++)
		check_send(&sends[i]);

	while (progress.taken < count && take(&input, u8) != 0xff)
		progress.taken++;
	progress.too_long = progress.taken < count &&
			    sends[progress.taken].needs_tag;
	held += progress.taken;
	progress.done = held - take(&input, u8) % (held + 1);
	held -= progress.done;
	progress.waiting = held ||
			   (progress.taken < count && !progress.too_long);
	return progress;
}

void nes_sender_stop(struct nes_sender *sender)
{
	held = 0;
}

static void ignore_event(struct ib_event *event, void *context)
{
}

static void ignore_cq_event(void *owner, enum nes_cq_event event)
{
}

static void make_ring(struct nes_ring *ring, u32 depth, u32 stride)
{
	*ring = (struct nes_ring){
		.header = calloc(1,
				 sizeof(*ring->header) +
					 (depth + NES_RING_LOOKAHEAD) * stride),
		.index = -2,
		.peer = -2,
		.depth = depth,
		.mask = depth - 1,
		.stride = stride,
	};
	ring->header->producer = ring->index;
	ring->header->consumer = ring->index;
}

static void make_wq(struct nes_wq *wq, u32 least_sge)
{
	static const u32 depths[] = { 4, 1, 0, 64 };
	u8 shape = take(&input, u8);

	wq->max_sge = max_t(u32, (shape / 4 + 2) % (NES_MAX_SGE + 1),
			    least_sge);
	make_ring(&wq->ring, depths[shape % 4],
		  sizeof(struct nes_wqe) +
			  wq->max_sge * sizeof(struct nes_sge));
	wq->cq = &cq;
	wq->keys = (struct nes_keys){ .domain = domains, .listed = true };
	wq->fail = nes_qp_fail;
	wq->owner = &qp;
}

static void make_region(int i)
{
	region_pages[i][0] = calloc(1, FIRST_PART) - (PAGE_SIZE - FIRST_PART);
	region_pages[i][1] = calloc(1, REGION - FIRST_PART);
	fill_region(i, i == FOREIGN);
	regions[i].domain = &domains[i == FOREIGN];
	regions[i].writable = i != READ_ONLY;
	regions[i].extent = (struct nes_extent){
		.iova = i == READ_ONLY ? -REGION : 0,
		.length = REGION,
		.pages = region_pages[i],
		.offset = PAGE_SIZE - FIRST_PART,
		.key = i + 1,
	};
}

static void set_up(void)
{
	for (int i = 0; i < REGIONS; i++)
		make_region(i);
	ibqp.event_handler = ignore_event;
	cq = (struct nes_cq){ .raise = ignore_cq_event,
			      .receive_flags = U8_MAX };
	make_ring(&cq.ring, 64, sizeof(struct nes_cqe));

	qp = (struct nes_qp){ .ibqp = &ibqp, .sq.netdev = &netdev };
	/* Nothing looks inside it. */
	qp.sq.sender = (void *)&held;
	make_wq(&qp.sq.wq, 0);
	make_wq(&qp.rq.wq, 1);
	qp.rq.wq.keys.write = true;
	qp.sq.max_inline = qp.sq.wq.max_sge * sizeof(struct nes_sge);
	for (int i = 0; i < MAX_RING_PAGES; i++)
		ring_pages[i] = (void *)qp.sq.wq.ring.header + i * PAGE_SIZE;
	qp.sq.wq.ring.pages = ring_pages;
	nes_qp_set_state(&qp, NES_QP_RTS);
	held = 0;
}

static void tear_down(void)
{
	REQUIRE(region_holds(FOREIGN, 1));
	for (int i = 0; i < REGIONS; i++) {
		free(first_part(i));
		free(region_pages[i][1]);
	}
	free(qp.sq.wq.ring.header);
	free(qp.rq.wq.ring.header);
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
	wqe->flags = mostly_below(ring == &qp.sq.wq.ring ? 8 : 1);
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

	nes_frame_from_buffer(&frame, bytes, len);
	nes_frame_parse(&frame);
	nes_rq_deliver(&qp.rq, &frame, 0);
	REQUIRE(region_holds(READ_ONLY, 0));
	fill_region(WRITABLE, 0);
	free(bytes);
}

static void step(u8 choice)
{
	struct nes_ring *ring = choice & 1 ? &qp.sq.wq.ring : &qp.rq.wq.ring;
	u32 before = ring->index, completions = cq.ring.index;
	u32 others = qp.sq.wq.ring.index + qp.rq.wq.ring.index;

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
			nes_qp_send(&qp);
		else
			arrive();
	}

	/* The work is bounded, and no request completes twice. */
	REQUIRE(ring->index - before <= 2 * ring->depth + 1);
	REQUIRE(cq.ring.index - completions <=
		qp.sq.wq.ring.index + qp.rq.wq.ring.index - others);

	if (qp.state == NES_QP_ERR) {
		nes_qp_flush(&qp);
		nes_qp_set_state(&qp, NES_QP_RTS);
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
