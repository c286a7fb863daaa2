// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A cable to one of QEMU's socket netdevs: each frame follows its length, in
 * four big-endian bytes. The model always reads, and never waits to write.
 */
#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "model.h"

#define PREFIX sizeof(uint32_t)
#define HEADROOM (1u << 20) /* for the segments of one send */
#define PATIENCE (1000 * MILLISECOND)

bool wire_send(struct wire *wire, const void *data, size_t length)
{
	struct frame *frame = wire->fd < 0 ?
				      NULL :
				      fifo_push(&wire->out, PREFIX + length);
	uint32_t prefix = htobe32(length);

	if (!frame)
		return false;
	memcpy(frame->data, &prefix, PREFIX);
	memcpy(frame->data + PREFIX, data, length);
	return true;
}

static bool is_full(const struct wire *wire)
{
	return wire->out.bytes > FIFO_BYTES - HEADROOM;
}

/* Nobody waits for a partner that reads nothing: wire_send() drops instead. */
bool wire_has_room(const struct wire *wire)
{
	return !is_full(wire) || wire->stuck || wire->fd < 0;
}

void wire_advance(struct wire *wire, uint64_t now)
{
	if (!is_full(wire))
		wire->moved = now;
	wire->stuck = now - wire->moved >= PATIENCE;
}

void wire_flush(struct wire *wire, uint64_t now)
{
	while (wire->out.head) {
		const struct frame *frame = wire->out.head;
		ssize_t n = send(wire->fd, frame->data + wire->written,
				 frame->length - wire->written,
				 MSG_DONTWAIT | MSG_NOSIGNAL);

		if (n < 0)
			return;
		wire->moved = now;
		wire->stuck = false;
		wire->written += n;
		if (wire->written == frame->length) {
			wire->written = 0;
			fifo_pop(&wire->out);
		}
	}
}

void wire_receive(struct slot *slot, unsigned int port,
		  void (*deliver)(struct slot *slot, unsigned int port,
				  const void *frame, size_t length))
{
	struct wire *wire = &slot->wire[port];
	ssize_t n = recv(wire->fd, wire->in + wire->filled,
			 sizeof(wire->in) - wire->filled, MSG_DONTWAIT);
	size_t done = 0;
	uint32_t length;

	if (n < 0 && errno == EAGAIN)
		return;
	if (n <= 0) {
		close(wire->fd);
		wire->fd = -1;
		return;
	}
	wire->filled += n;
	while (wire->filled - done >= PREFIX) {
		memcpy(&length, wire->in + done, PREFIX);
		length = be32toh(length);
		if (length > WIRE_FRAME)
			errx(1, "QEMU sent a frame of %u bytes", length);
		if (wire->filled - done < PREFIX + length)
			break;
		deliver(slot, port, wire->in + done + PREFIX, length);
		done += PREFIX + length;
	}
	wire->filled -= done;
	memmove(wire->in, wire->in + done, wire->filled);
}
