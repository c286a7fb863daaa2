// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "scenario.h"
#include "tests/traffic/numbered.h"

#define HEADERS 42
#define MAX_LEN 256
#define DEPTH 256
/* Half an igb's ring. QEMU counts nothing that it drops while the receiving CPU stalls. */
#define MAX_LEAD 2048

static const char *group;
static struct frame pattern;

void stream_use_group(const char *name)
{
	group = name;
	pattern = udp_frame(group, STREAM_PORT, MAX_LEN - HEADERS, 9);
}

static void __attribute__((constructor)) use_default_group(void)
{
	stream_use_group(STREAM_GROUP);
}

uint64_t stream_number(const uint8_t *frame, uint32_t len)
{
	return frame_number(frame, len, &pattern) + 1ULL;
}

struct stream *stream_open(const char *from, const char *to)
{
	struct stream *stream = calloc(1, sizeof(*stream));

	stream->source = qp_source(from, MAX_LEN);
	stream->source->pattern = pattern;
	stream->source->varied = true;
	stream->source->signal_every = STREAM_BATCH;
	stream->sink = qp_sink(to, DEPTH, MAX_LEN);
	stream->sink->pattern = &stream->source->pattern;
	stream->sink->lossy = true;
	EQUAL(attach(stream->sink->ep->qp, group), 0);
	return stream;
}

static uint64_t take_arrivals(struct stream *stream)
{
	sink_poll(stream->sink);
	EQUAL(stream->sink->others, 0);
	return stream->received = stream->sink->polled;
}

void stream_step(void *arg)
{
	struct stream *stream = arg;

	if (!stream->source->posted)
		stay_on_this_cpu();
	else if (stream->source->posted % MAX_LEAD == 0)
		stream_balance(stream);
	stream->balanced = false;
	source_send(stream->source, STREAM_BATCH);
	take_arrivals(stream);
}

uint64_t stream_balance(struct stream *stream)
{
	struct ibv_qp *from = stream->source->ep->qp,
		      *to = stream->sink->ep->qp;
	uint64_t left = qp_counter(from, "tx_frames");

	EQUAL(left + qp_counter(from, TX_DROPS), stream->source->posted);
	AWAIT(take_arrivals(stream) + qp_counter(to, RX_DROPS) == left);
	stream->balanced = true;
	return left;
}

void stream_close(struct stream *stream)
{
	struct ep *from = stream->source->ep, *to = stream->sink->ep;

	stream_balance(stream);
	CHECK(stream->received);
	EQUAL(qp_counter(to->qp, "rx_frames"), stream->received);
	expect_empty(from->scq);
	tally("sent", stream->source->posted);
	tally("delivered", stream->received);
	ep_close(from);
	ep_close(to);
	free(stream->source);
	free(stream->sink);
	free(stream);
}
