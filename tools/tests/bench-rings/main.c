// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * One thread delivers frames to some queues as the kernel does. Another, on a second
 * CPU, polls each queue, reads every line of each frame, and posts the buffers again.
 * A feed's readers take the place of the queues in the same way.
 *
 * Each figure is a median over short bursts. A burst in which either thread loses its
 * CPU is one slow sample, so the median ignores it.
 */
#include <err.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/param.h>
#include <time.h>

#include "producer.h"
#include "readers.h"
#include "tests/plugin/device.h"

#define DEPTH 512
#define BUFFER 2048
#define PAGE 4096
#define MAX_BATCH 64
/* NAPI's budget */
#define BURST 64
#define BURSTS 20001
#define LINE 64

static _Alignas(PAGE) uint8_t buffers[PRODUCER_QUEUES][DEPTH][BUFFER];
static _Alignas(128) uint8_t frame[BUFFER];
/* The frames whose buffers every queue has posted again */
static _Alignas(128) atomic_uint consumed;
/* The frames of the bursts that have ended */
static _Alignas(128) atomic_uint produced;
static _Alignas(128) double writing[BURSTS], periods[BURSTS];
static cpu_set_t allowed;

struct workload {
	unsigned int queues, length, batch;
	bool feed;
	/* The reader takes only bursts that have ended, as one that sleeps would. */
	bool waits;
};

struct receiver {
	struct ibv_qp *qp;
	struct ibv_cq *cq;
	uint8_t (*buffers)[BUFFER];
	unsigned int received;
};

/* Keep to the @nth of the allowed CPUs. */
static void pin(int nth)
{
	cpu_set_t one;
	int cpu = 0;

	while (!CPU_ISSET(cpu, &allowed) || nth--)
		cpu++;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "CPU %d", cpu);
}

static int64_t nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* A burst starts when every queue has buffers for it, so that none is dropped. */
static void *produce(void *argument)
{
	const struct workload load = *(struct workload *)argument;
	int64_t start, end = 0;

	pin(1);
	for (unsigned int n = 0; n < BURSTS; n++) {
		int64_t last = end;

		while ((n + 1) * BURST - consumed > DEPTH)
			;
		start = nanoseconds();
		for (int i = 0; i < BURST; i++)
			if (load.feed)
				producer_feed(frame, load.length);
			else
				producer_deliver(frame, load.length,
						 load.queues);
		end = nanoseconds();
		if (load.waits)
			produced = (n + 1) * BURST;
		writing[n] = end - start;
		periods[n] = end - last;
	}
	return NULL;
}

static void post_receives(struct receiver *r, unsigned int first, int count)
{
	struct ibv_recv_wr wrs[MAX_BATCH], *bad;
	struct ibv_sge sges[MAX_BATCH];

	for (int i = 0; i < count; i++) {
		sges[i] = (struct ibv_sge){
			(uintptr_t)r->buffers[(first + i) % DEPTH], BUFFER,
			PRODUCER_KEY
		};
		wrs[i] = (struct ibv_recv_wr){ first + i, &wrs[i + 1], &sges[i],
					       1 };
	}
	wrs[count - 1].next = NULL;
	if (ibv_post_recv(r->qp, wrs, &bad))
		errx(1, "cannot post receive %lu", bad->wr_id);
}

static bool is_wrong(const uint8_t *data, unsigned int length,
		     const struct workload *load)
{
	bool wrong = length != load->length;

	for (unsigned int at = 0; at < load->length; at += LINE)
		wrong |= data[at] != frame[at];
	return wrong;
}

static void read_feed(struct nesdv_feed *feed, struct receiver *r,
		      const struct workload *load)
{
	struct nesdv_frame frames[MAX_BATCH];
	int got = nesdv_read_feed(feed, frames, load->batch);

	for (int i = 0; i < got; i++, r->received++)
		if (is_wrong(frames[i].data, frames[i].length, load))
			errx(1, "frame %u is wrong", r->received);
}

static void receive(struct receiver *r, const struct workload *load)
{
	struct ibv_wc wcs[MAX_BATCH];
	int got = ibv_poll_cq(r->cq, load->batch, wcs);

	if (got < 0)
		errx(1, "the CQ overflowed");
	for (int i = 0; i < got; i++, r->received++)
		if (wcs[i].status || wcs[i].wr_id != r->received ||
		    is_wrong(r->buffers[r->received % DEPTH], wcs[i].byte_len,
			     load))
			errx(1, "completion %u is wrong", r->received);
	if (got)
		post_receives(r, r->received - got + DEPTH, got);
}

static void open_both_halves(struct receiver *r, struct ibv_pd *pd,
			     unsigned int n)
{
	static void *pages[PRODUCER_QUEUES][sizeof(*buffers) / PAGE];
	struct ibv_cq_ex *cq = fake_create_cq(pd, DEPTH, 0);

	*r = (struct receiver){ fake_create_qp(pd, cq, 0, DEPTH),
				ibv_cq_ex_to_cq(cq), buffers[n], 0 };
	memset(buffers[n], 0, sizeof(*buffers));
	for (size_t i = 0; i < sizeof(*buffers) / PAGE; i++)
		pages[n][i] = (char *)buffers[n] + i * PAGE;
	producer_open(n, &(struct producer_setup){
				 .rq_header = fake.qps[n].rq.header,
				 .cq_header = fake.cqs[n].ring.header,
				 .depth = DEPTH,
				 .pages = pages[n],
				 .length = sizeof(*buffers),
			 });
	for (int i = 0; i < DEPTH; i++)
		post_receives(r, i, 1);
}

static int ascending(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static void measure(struct workload load)
{
	struct receiver receivers[PRODUCER_QUEUES] = {};
	struct nesdv_feed *feeds[PRODUCER_READERS];
	struct ibv_pd *pd = fake_open();
	unsigned int least = 0;
	pthread_t thread;

	if (load.feed)
		open_readers(feeds, load.queues);
	for (unsigned int n = 0; !load.feed && n < load.queues; n++)
		open_both_halves(&receivers[n], pd, n);
	consumed = 0;
	produced = 0;
	if (pthread_create(&thread, NULL, produce, &load))
		errx(1, "cannot start a thread");
	while (least < BURSTS * BURST) {
		while (load.waits && least == produced)
			;
		least = BURSTS * BURST;
		for (unsigned int n = 0; n < load.queues; n++) {
			if (load.feed)
				read_feed(feeds[n], &receivers[n], &load);
			else
				receive(&receivers[n], &load);
			least = MIN(least, receivers[n].received);
		}
		if (least / BURST != consumed / BURST)
			consumed = least;
	}
	pthread_join(thread, NULL);

	qsort(writing, BURSTS, sizeof(*writing), ascending);
	qsort(periods, BURSTS, sizeof(*periods), ascending);
	printf("| %u%s | %u | %u%s | %.0f | %.0f to %.0f | %.1f |\n",
	       load.queues, load.feed ? " of a feed" : "", load.length,
	       load.batch, load.waits ? ", after the burst" : "",
	       writing[BURSTS / 2] / BURST, writing[BURSTS / 4] / BURST,
	       writing[BURSTS * 3 / 4] / BURST,
	       1e3 * BURST / periods[BURSTS / 2]);
}

int main(void)
{
	if (sched_getaffinity(0, sizeof(allowed), &allowed) ||
	    CPU_COUNT(&allowed) < 2)
		errx(1, "this needs two CPUs");
	pin(0);
	memset(frame, 1, sizeof(frame));
	setlinebuf(stdout);
	puts("| Queues or readers | Bytes | Reader's batch | Writer's ns a frame | Its quartiles | Million frames a second |");
	puts("|--:|--:|--:|--:|--:|--:|");
	measure((struct workload){ .queues = 1, .length = 64, .batch = 32 });
	measure((struct workload){ .queues = 1, .length = 64, .batch = 1 });
	measure((struct workload){
		.queues = PRODUCER_QUEUES, .length = 64, .batch = 32 });
	measure((struct workload){
		.queues = PRODUCER_QUEUES, .length = 200, .batch = 32 });
	measure((struct workload){ .queues = PRODUCER_QUEUES,
				   .length = 64,
				   .batch = 32,
				   .waits = true });
	measure((struct workload){ .queues = PRODUCER_QUEUES,
				   .length = 200,
				   .batch = 32,
				   .waits = true });
	measure((struct workload){
		.queues = 1, .length = 64, .batch = 32, .feed = true });
	measure((struct workload){ .queues = PRODUCER_READERS,
				   .length = 64,
				   .batch = 32,
				   .feed = true });
	measure((struct workload){ .queues = PRODUCER_READERS,
				   .length = 200,
				   .batch = 32,
				   .feed = true });
	measure((struct workload){ .queues = PRODUCER_READERS,
				   .length = 64,
				   .batch = 32,
				   .feed = true,
				   .waits = true });
	return 0;
}
