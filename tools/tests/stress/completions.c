// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Order, wrapping, overflow and wake-ups */
#include <semaphore.h>
#include <sys/ioctl.h>

#include "scenario.h"

/* A stream from each CPU and nothing else, for the most frames in the time */
TEST(flood)
{
	pid_t other = spawn();
	struct stream *stream;

	move_to_cpu(!other);
	if (other)
		stream_use_group("239.9.9.10");
	stream = stream_open(tx_dev, rx_dev);
	for (unsigned int i = 0; i < rounds(50); i++)
		stream_step(stream);
	stream_close(stream);
	if (other)
		reap(other);
}

static void run_across_the_wrap(uint32_t depth)
{
	struct ep *ep = ep_open(rx_dev, .depth = depth, .shared_cq = true);
	uint64_t posted = 0, sent = 0, received = 0, last = 0;

	restart_at(ep->qp, -1U - below(8));
	EQUAL(attach(ep->qp, STREAM_GROUP), 0);
	post_buffers(ep, depth);
	while (sent < rounds(24) || received < rounds(24)) {
		struct ibv_wc wc;
		uint64_t number;

		if (posted < rounds(24))
			posted += post_sends(ep, posted, 1 + below(depth));
		wc = next_wc(ep->rcq);
		EQUAL(wc.status, IBV_WC_SUCCESS);
		EQUAL(wc.wr_id, wc.opcode == IBV_WC_SEND ? sent++ : received++);
		if (wc.opcode == IBV_WC_SEND)
			continue;
		number = stream_number(ep_buffer(ep, wc.wr_id), wc.byte_len);
		CHECK(number > last);
		last = number;
		post_buffers(ep, 1);
	}
	ep_close(ep);
}

SCENARIO(indices_wrap_on_a_shared_cq)
{
	run_across_the_wrap(1);
	run_across_the_wrap(16);
}

static void overrun(bool send)
{
	struct ep *ep = ep_open(rx_dev, .cqe = 3);
	struct ibv_cq *cq = send ? ep->scq : ep->rcq;
	struct ibv_wc wcs[8];

	EQUAL(ibv_req_notify_cq(cq, 1), 0);
	post_buffers(ep, send ? 0 : 8);
	EQUAL(attach(ep->qp, STREAM_GROUP), 0);
	if (send)
		EQUAL(post_sends(ep, 0, 8), 8);
	EQUAL(next_event(ep->context), IBV_EVENT_CQ_ERR);
	EQUAL(next_event(ep->context), IBV_EVENT_QP_FATAL);
	CHECK(readable(ep->channel->fd, 0));

	EQUAL(ibv_poll_cq(cq, 8, wcs), 4);
	for (int i = 0; i < 4; i++) {
		EQUAL(wcs[i].status, IBV_WC_SUCCESS);
		EQUAL(wcs[i].wr_id, i);
		if (!send)
			stream_number(ep_buffer(ep, i), wcs[i].byte_len);
	}
	EQUAL(ring_doorbell(ep->qp), 0);
	EQUAL(ibv_poll_cq(cq, 8, wcs), -EOVERFLOW);
	EQUAL(qp_counter(ep->qp, "rx_cq_overrun"), !send);
	CHECK(!readable(ep->context->async_fd, 0));
	ep_close(ep);
}

SCENARIO(cq_overrun_keeps_earlier_completions)
{
	overrun(false);
	overrun(true);
}

/* The far producer stands for entries that move faster than the search. */
TEST(search_that_gives_up_wakes_the_sleeper)
{
	struct ep *ep = ep_open(rx_dev, .cqe = 3);
	struct nes_ring *ring = cq_ring(ep->rcq);

	restart_at(ep->qp, 0);
	post_buffers(ep, 1);
	EQUAL(move_to(ep->qp, IBV_QPS_ERR), 0);
	EQUAL(next_wc(ep->rcq).status, IBV_WC_WR_FLUSH_ERR);
	EQUAL(ibv_req_notify_cq(ep->rcq, 1), 0);
	CHECK(!readable(ep->channel->fd, 0));

	memset(ring_entry(ring, 0), 0, ring->stride);
	ring->header->producer += 1000;
	EQUAL(ibv_req_notify_cq(ep->rcq, 1), 0);
	CHECK(readable(ep->channel->fd, 0));
}

/* One thread sends, and another sleeps until the send has completed. */
struct rally {
	int server_cpu, sleeper_cpu;
	struct ep *ep;
	sem_t turn;
	pthread_t server, sleeper;
};

static _Atomic uint64_t wakeups;

static void dawdle(void)
{
	for (volatile int spins = below(1 << below(14)); spins; spins--)
		;
}

/* One completion at a time, so that no later one can cover for a lost event. */
static void *serve(void *arg)
{
	struct rally *rally = arg;

	move_to_cpu(rally->server_cpu);
	for (uint64_t i = 0; !sem_wait(&rally->turn); i++) {
		dawdle();
		EQUAL(post_sends(rally->ep, i, 1), 1);
	}
	return NULL;
}

static void *arm_and_sleep(void *arg)
{
	struct rally *rally = arg;
	struct ep *ep = rally->ep;
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *unused;

	move_to_cpu(rally->sleeper_cpu);
	for (uint64_t i = 0; wakeups < rounds(200); i++, wakeups++) {
		sem_post(&rally->turn);
		dawdle();
		EQUAL(ibv_req_notify_cq(ep->scq, 0), 0);
		EQUAL(ibv_get_cq_event(ep->channel, &cq, &unused), 0);
		ibv_ack_cq_events(cq, 1);
		EQUAL(ibv_poll_cq(cq, 1, &wc), 1);
		EQUAL(wc.wr_id, i);
	}
	CHECK(!readable(ep->channel->fd, 0));
	return NULL;
}

TEST(no_wakeup_is_lost)
{
	struct rally rallies[] = { { .server_cpu = 0, .sleeper_cpu = 1 },
				   { .server_cpu = 0, .sleeper_cpu = 0 },
				   { .server_cpu = 1, .sleeper_cpu = 1 } };
	struct rally *end = rallies + ARRAY_SIZE(rallies), *rally;

	alarm(0);
	for (rally = rallies; rally < end; rally++) {
		rally->ep = ep_open(rx_dev, .depth = 1);
		sem_init(&rally->turn, 0, 0);
		pthread_create(&rally->server, NULL, serve, rally);
	}
	for (rally = rallies; rally < end; rally++)
		pthread_create(&rally->sleeper, NULL, arm_and_sleep, rally);
	for (uint64_t seen = 0; seen < rounds(200); seen = wakeups) {
		usleep(100000);
		AWAIT(wakeups > seen);
	}
	for (rally = rallies; rally < end; rally++) {
		AWAIT(!pthread_tryjoin_np(rally->sleeper, NULL));
		/* It may still be in its last post, and its rally is on this stack. */
		pthread_cancel(rally->server);
		pthread_join(rally->server, NULL);
	}
	tally("wakeups", wakeups);
}

static void *poll_with_no_patience(void *qp)
{
	EQUAL(ioctl(inside(qp)->sksq, NES_SKSQ_POLL, 0UL) ? errno : 0, ENODEV);
	return NULL;
}

/* Post just as the polling thread goes to sleep, which it does every tick. */
SCENARIO(sqpoll_misses_no_request)
{
	struct ep *ep = ep_open(rx_dev, .depth = 1);
	int file = dup(inside(ep->qp)->sksq);
	pthread_t poller;

	EQUAL(pthread_create(&poller, NULL, poll_with_no_patience, ep->qp), 0);
	inside(ep->qp)->sqpoll = true;
	for (unsigned int i = 0; i < rounds(40); i++) {
		EQUAL(post_sends(ep, i, 1), 1);
		EQUAL(next_wc(ep->scq).wr_id, i);
		usleep(below(8000));
	}
	ep_close(ep);
	pthread_join(poller, NULL);
	EQUAL(ioctl(file, NES_SKSQ_RING, 0UL) ? errno : 0, ENODEV);
}
