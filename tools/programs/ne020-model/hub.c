// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * --hub: joins every port and the first port's wire. A card must not be entered
 * while it sends, so its frames wait for hub_run(), behind their sender's number.
 */
#include <string.h>

#include "model.h"

#define SENDER(card, port) ((card)*MAX_PORTS + (port))
#define FROM_WIRE SENDER(MAX_CARDS, 0)

static void repeat(struct model *model, unsigned int sender, const void *frame,
		   size_t length)
{
	for (unsigned int i = 0; i < model->cards; i++) {
		struct slot *slot = &model->slot[i];

		for (unsigned int port = 0; port < slot->config.ports; port++)
			if (SENDER(i, port) != sender)
				card_receive(slot->card, port, frame, length);
	}
	/* If QEMU does not read and the wire is full, only this copy is lost. */
	if (sender != FROM_WIRE)
		wire_send(&model->slot[0].wire[0], frame, length);
}

bool hub_from_port(struct model *model, unsigned int card, unsigned int port,
		   const void *data, size_t length)
{
	struct frame *frame = fifo_push(&model->hub_queue, 1 + length);

	if (!frame)
		return false;
	frame->data[0] = SENDER(card, port);
	memcpy(frame->data + 1, data, length);
	return true;
}

void hub_from_wire(struct model *model, const void *frame, size_t length)
{
	repeat(model, FROM_WIRE, frame, length);
}

void hub_run(struct model *model)
{
	while (model->hub_queue.head) {
		const struct frame *frame = model->hub_queue.head;

		repeat(model, frame->data[0], frame->data + 1,
		       frame->length - 1);
		fifo_pop(&model->hub_queue);
	}
}
