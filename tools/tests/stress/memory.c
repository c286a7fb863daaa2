// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Regions: their edges, their keys and rights, and their end */
#include <fcntl.h>
#include <sys/mman.h>

#include "scenario.h"

#define SPAN (4 * PAGE)
#define HUGE_PAGE (2UL << 20)
#define LEN 60

/* "inner" is under test; "outer" is across the wire. */
struct bench {
	struct ep *inner, *outer;
	/* SPAN bytes around the region, and what they should hold */
	uint8_t *span, model[SPAN];
};

static struct ep *open_end(const char *device)
{
	struct ep *ep = ep_open(
		device, .create_flags = IBV_QP_CREATE_BLOCK_SELF_MCAST_LB);

	EQUAL(attach(ep->qp, TEST_MAC), 0);
	return ep;
}

static void open_bench(struct bench *bench)
{
	bench->inner = open_end(rx_dev);
	bench->outer = open_end(tx_dev);
	post_buffers(bench->outer, 8);
}

/* @bytes is what the SGE should reach, or NULL if it must be refused. */
static void send_through(struct bench *bench, struct ibv_sge sge,
			 const uint8_t *bytes)
{
	struct frame frame = raw_frame(TEST_MAC, LEN, random32());
	struct ep *ep = bench->inner;
	struct ibv_sge sges[] = { ep_sge(ep, ep->out, LEN), sge };

	memcpy(ep->out, frame.data, LEN);
	EQUAL(post_send(ep->qp, 0, sges, 2, IBV_SEND_SIGNALED), 0);
	EQUAL(next_wc(ep->scq).status,
	      bytes ? IBV_WC_SUCCESS : IBV_WC_LOC_PROT_ERR);
	if (!bytes) {
		restart_at(ep->qp, 0);
		return;
	}
	memcpy(frame.data + LEN, bytes, sge.length);
	frame.len += sge.length;
	expect_frame(bench->outer, frame);
}

/* Likewise; the frame's bytes are put in @bytes. */
static void receive_through(struct bench *bench, struct ibv_sge sge,
			    uint8_t *bytes)
{
	struct frame frame = raw_frame(TEST_MAC, 1000, random32());
	struct ep *ep = bench->inner;
	struct ibv_sge sges[] = { sge, ep_sge(ep, ep->out, 1000) };

	EQUAL(post_recv(ep->qp, 0, sges, 2), 0);
	send_frame(bench->outer, frame);
	EQUAL(next_wc(ep->rcq).status,
	      bytes ? IBV_WC_SUCCESS : IBV_WC_LOC_PROT_ERR);
	if (bytes)
		memcpy(bytes, frame.data, sge.length);
	else
		restart_at(ep->qp, 0);
}

static void try_range(struct bench *bench, const struct ibv_mr *mr,
		      uint64_t iova, int64_t offset, uint32_t length)
{
	struct ibv_sge sge = { iova + offset, length, mr->lkey };
	uint8_t *bytes = NULL;

	if (!length)
		bytes = bench->model;
	else if (offset >= 0 && offset + length <= (int64_t)mr->length)
		bytes = bench->model + ((uint8_t *)mr->addr - bench->span) +
			offset;
	send_through(bench, sge, bytes);
	receive_through(bench, sge, bytes);
	CHECK(!memcmp(bench->span, bench->model, SPAN));
}

static void try_edges(struct bench *bench, uint8_t *span)
{
	int64_t start = PAGE + below(PAGE), size = PAGE + below(PAGE);
	uint64_t iova = ONE_OF(0, (uintptr_t)span, -2 * PAGE - PAGE) +
			start % PAGE;
	uint32_t length = 1 + below(900);
	struct ibv_mr *mr;

	bench->span = span;
	random_bytes(bench->model, SPAN);
	memcpy(span, bench->model, SPAN);
	mr = ibv_reg_mr_iova2(bench->inner->pd, span + start, size, iova,
			      IBV_ACCESS_LOCAL_WRITE);
	CHECK(mr);

	try_range(bench, mr, iova, 0, length);
	try_range(bench, mr, iova, -1, length);
	try_range(bench, mr, iova, size - length, length);
	try_range(bench, mr, iova, size - length + 1, length);
	try_range(bench, mr, iova, PAGE - start % PAGE - 1, 2);
	try_range(bench, mr, iova, size + 1, 0);
	try_range(bench, mr, iova, ONE_OF(size + 1, 1UL << 32, INT64_MIN), 1);
	try_range(bench, mr, iova, ONE_OF(1, size), ONE_OF(-1U, 1U << 31));
	EQUAL(ibv_dereg_mr(mr), 0);
}

SCENARIO(regions_end_where_they_should)
{
	uint8_t *huge = mmap(NULL, 2 * HUGE_PAGE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1, 0);
	uint8_t *small = map_pages(SPAN);
	struct bench bench;

	CHECK(huge != MAP_FAILED);
	open_bench(&bench);
	for (unsigned int i = 0; i < rounds(1); i++) {
		try_edges(&bench, small);
		try_edges(&bench, huge + HUGE_PAGE - SPAN / 2);
	}
}

static struct ibv_sge all_of(const struct ibv_mr *mr)
{
	CHECK(mr);
	return (struct ibv_sge){ (uintptr_t)mr->addr, mr->length, mr->lkey };
}

static void expect_no_way_in(struct bench *bench, struct ibv_sge sge)
{
	send_through(bench, sge, NULL);
	receive_through(bench, sge, NULL);
}

SCENARIO(keys_open_only_their_own_regions)
{
	const int writable = IBV_ACCESS_LOCAL_WRITE;
	uint8_t *secret = map_pages(PAGE), scratch[LEN];
	struct ep *stranger = ep_open(rx_dev);
	struct ibv_sge stale;
	struct bench bench;
	struct ibv_pd *pd;
	struct ibv_mr *mr;

	open_bench(&bench);
	pd = ibv_alloc_pd(bench.inner->context);
	expect_no_way_in(&bench, all_of(ibv_reg_mr(pd, secret, LEN, writable)));
	expect_no_way_in(&bench, all_of(ibv_reg_mr(stranger->pd, secret, LEN,
						   writable)));
	CHECK(all_bytes(secret, 0, PAGE));

	mr = ibv_reg_mr(bench.inner->pd, secret, LEN, writable);
	stale = all_of(mr);
	receive_through(&bench, stale, scratch);
	send_through(&bench, stale, scratch);
	EQUAL(ibv_dereg_mr(mr), 0);
	CHECK(ibv_reg_mr(bench.inner->pd, secret, LEN, writable));
	expect_no_way_in(&bench, stale);
	CHECK(!memcmp(secret, scratch, LEN));
}

SCENARIO(read_only_file_is_never_written)
{
	const char *path = "/run/read-only";
	struct bench bench;
	struct ibv_sge sge;
	uint8_t *text;

	close(creat(path, 0444));
	spit(path, "as it was");
	text = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, open(path, O_RDONLY), 0);
	open_bench(&bench);
	REFUSED(ibv_reg_mr(bench.inner->pd, text, LEN, IBV_ACCESS_LOCAL_WRITE),
		EFAULT);
	sge = all_of(ibv_reg_mr(bench.inner->pd, text, LEN, 0));
	send_through(&bench, sge, text);
	receive_through(&bench, sge, NULL);
	CHECK(!strcmp(slurp("%s", path), "as it was"));
}

static void keep_posted(void *arg)
{
	struct ep *ep = arg;
	struct nes_ring_header *receives = inside(ep->qp)->rq.ring.header;
	struct nes_ring_header *completions = cq_ring(ep->rcq)->header;

	store_release(&completions->consumer,
		      load_acquire(&completions->producer));
	store_release(&receives->producer,
		      load_acquire(&receives->consumer) + ep->depth);
	usleep(500);
}

/* The queue keeps the key, and frames keep coming, when the region goes. */
static void deregister_under_flood(struct ep *ep, bool unmap_first)
{
	uint8_t *buffer = map_pages(PAGE);
	struct ibv_mr *mr = ibv_reg_mr(ep->pd, buffer, PAGE,
				       IBV_ACCESS_LOCAL_WRITE);
	struct ibv_sge sge = all_of(mr);

	restart_at(ep->qp, 0);
	for (uint32_t i = 0; i < ep->depth; i++)
		EQUAL(post_recv(ep->qp, i, &sge, 1), 0);
	repeat(keep_posted, ep);
	AWAIT(load_acquire(buffer));

	if (unmap_first) {
		CHECK(mmap(buffer, PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
			   0) == buffer);
		await_traffic();
	}
	EQUAL(ibv_dereg_mr(mr), 0);
	if (!unmap_first)
		memset(buffer, 0, PAGE);
	AWAIT(state_of(ep->qp) == IBV_QPS_ERR);
	stop_threads();
	CHECK(all_bytes(buffer, 0, PAGE));
	munmap(buffer, PAGE);
}

SCENARIO(nothing_is_written_after_dereg)
{
	struct ep *ep = ep_open(rx_dev, .cqe = 4096);

	EQUAL(attach(ep->qp, STREAM_GROUP), 0);
	for (unsigned int i = 0; i < rounds(6); i++)
		deregister_under_flood(ep, i % 3 == 2);
	CHECK(pinned_kb());
	ep_close(ep);
	EQUAL(pinned_kb(), 0);
}
