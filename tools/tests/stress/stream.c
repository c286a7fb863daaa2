// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "scenario.h"

#define HEADERS 42
#define NUMBERED (HEADERS + sizeof(uint64_t))
#define DEPTH 256

static const char *group;
static struct frame pattern;

void stream_use_group(const char *name)
{
	group = name;
	pattern = udp_frame(group, STREAM_PORT, STREAM_LEN - HEADERS, 9);
}

static void __attribute__((constructor)) use_default_group(void)
{
	stream_use_group(STREAM_GROUP);
}

static uint32_t length_of(uint64_t number)
{
	return 60 + number * 37 % (STREAM_LEN - 59);
}

uint64_t stream_number(const uint8_t *frame, uint32_t len)
{
	uint64_t number;

	memcpy(&number, frame + HEADERS, sizeof(number));
	EQUAL(len, length_of(number));
	CHECK(!memcmp(frame, pattern.data, HEADERS));
	CHECK(!memcmp(frame + NUMBERED, pattern.data + NUMBERED,
		      len - NUMBERED));
	return number;
}

struct stream *stream_open(const char *from, const char *to)
{
	struct stream *stream = calloc(1, sizeof(*stream));

	stream->from = ep_open(from, .depth = STREAM_BATCH, .slot = STREAM_LEN);
	stream->to = ep_open(to, .depth = DEPTH, .slot = STREAM_LEN);
	for (int i = 0; i < STREAM_BATCH; i++)
		memcpy(ep_buffer(stream->from, i), pattern.data, STREAM_LEN);
	post_buffers(stream->to, DEPTH);
	EQUAL(attach(stream->to->qp, group), 0);
	return stream;
}

static void send_batch(struct stream *stream)
{
	struct ibv_send_wr wrs[STREAM_BATCH], *bad;
	struct ibv_sge sges[STREAM_BATCH];
	struct ibv_wc wc;

	for (int i = 0; i < STREAM_BATCH; i++) {
		uint8_t *frame = ep_buffer(stream->from, i);
		uint64_t number = ++stream->sent;
		bool last = i == STREAM_BATCH - 1;

		memcpy(frame + HEADERS, &number, sizeof(number));
		sges[i] = ep_sge(stream->from, frame, length_of(number));
		wrs[i] = (struct ibv_send_wr){
			.wr_id = number,
			.next = last ? NULL : &wrs[i + 1],
			.sg_list = &sges[i],
			.num_sge = 1,
			.opcode = IBV_WR_SEND,
			.send_flags = last ? IBV_SEND_SIGNALED : 0,
		};
	}
	EQUAL(ibv_post_send(stream->from->qp, wrs, &bad), 0);
	wc = next_wc(stream->from->scq);
	EQUAL(wc.status, IBV_WC_SUCCESS);
	EQUAL(wc.wr_id, stream->sent);
}

static void take_arrivals(struct stream *stream)
{
	struct ibv_wc wcs[DEPTH];
	int got = ibv_poll_cq(stream->to->rcq, DEPTH, wcs);

	CHECK(got >= 0);
	for (struct ibv_wc *wc = wcs; wc < wcs + got; wc++) {
		uint64_t number;

		EQUAL(wc->status, IBV_WC_SUCCESS);
		EQUAL(wc->wr_id, stream->received++);
		number = stream_number(ep_buffer(stream->to, wc->wr_id),
				       wc->byte_len);
		if (number <= stream->last)
			FAIL("frame %lu came after %lu", number, stream->last);
		stream->last = number;
	}
	post_buffers(stream->to, got);
}

void stream_step(void *arg)
{
	struct stream *stream = arg;

	if (!stream->sent)
		stay_on_this_cpu();
	stream->balanced = false;
	send_batch(stream);
	take_arrivals(stream);
}

static uint64_t accounted_for(struct stream *stream)
{
	take_arrivals(stream);
	return stream->received + qp_counter(stream->to->qp, RX_DROPS);
}

uint64_t stream_balance(struct stream *stream)
{
	uint64_t left = qp_counter(stream->from->qp, "tx_frames");

	EQUAL(left + qp_counter(stream->from->qp, TX_DROPS), stream->sent);
	AWAIT(accounted_for(stream) == left);
	stream->balanced = true;
	return left;
}

void stream_close(struct stream *stream)
{
	stream_balance(stream);
	CHECK(stream->received);
	EQUAL(qp_counter(stream->to->qp, "rx_frames"), stream->received);
	expect_empty(stream->from->scq);
	tally("sent", stream->sent);
	tally("delivered", stream->received);
	ep_close(stream->from);
	ep_close(stream->to);
	free(stream);
}
