// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The card's life, and the order in which its parts get to work */
#include <stdlib.h>

#include "chip.h"

static void reset_all(struct card *card)
{
	for (unsigned int f = 0; f < card->config.functions; f++)
		pci_reset(card, f);
	power_on(card);
}

void card_bus_reset(struct card *card)
{
	reset_all(card);
	card->faults.all_ones &= !card->faults.frozen;
	card->faults.frozen = false;
	card->counts.bus_resets++;
}

struct card *card_new(const struct card_config *config,
		      const struct card_host *host)
{
	struct card *card = allocated(calloc(1, sizeof(*card)));

	card->config = *config;
	card->host = host;
	card->faults.flap_due = NEVER;
	reset_all(card);
	return card;
}

void card_free(struct card *card)
{
	discard_state(card);
	free(card);
}

/* Do all that the last event has made possible. */
void settle(struct card *card)
{
	if (card->faults.all_ones)
		return;
	irq_note_quiet(card);
	trouble_advance(card);
	drain_advance(card);
	for (unsigned int f = 0; f < card->config.functions; f++)
		control_run(card, f);
	receive_run(card);
	if (!receive_stalls_card(card))
		for (unsigned int q = FIRST_NIC_QP; q < FIRST_REASSEMBLY_QP;
		     q++)
			send_run(card, q);
	irq_send_messages(card);
}

uint32_t card_config_read(struct card *card, unsigned int f, uint32_t offset,
			  unsigned int size)
{
	return pci_read(card, f, offset, size, irq_raised(card, f));
}

static bool all_asleep(const struct card *card)
{
	for (unsigned int f = 0; f < card->config.functions; f++)
		if (!pci_is_asleep(card, f))
			return false;
	return true;
}

void card_config_write(struct card *card, unsigned int f, uint32_t offset,
		       unsigned int size, uint32_t value)
{
	bool was_asleep = pci_is_asleep(card, f);

	pci_write(card, f, offset, size, value);
	if (!was_asleep && all_asleep(card)) {
		power_on(card);
		card->counts.power_losses++;
	} else if (was_asleep && !pci_is_asleep(card, f)) {
		pci_reset(card, f);
		function_reset(card, f);
	}
	settle(card);
}

void card_receive(struct card *card, unsigned int port, const void *frame,
		  size_t length)
{
	receive_from_wire(card, port, frame, length);
	settle(card);
}

void card_resume_sends(struct card *card)
{
	settle(card);
}

void card_advance(struct card *card, uint64_t now)
{
	bool due = card_deadline(card) <= now;

	card->now = now;
	if (due) {
		timer_advance(card);
		settle(card);
	}
}

uint64_t card_deadline(const struct card *card)
{
	uint64_t timer = timer_deadline(card), receive = receive_deadline(card);
	uint64_t drain = drain_deadline(card);

	if (card->faults.all_ones)
		return NEVER;
	return MIN(MIN(timer, receive), MIN(drain, card->faults.flap_due));
}
