// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* From a send ring to the wire */
#include <inttypes.h>
#include <string.h>

#include "chip.h"
#include "packet.h"

#define SEND_COMPLETION BIT(31)
#define SEND_NO_CHECKSUMS BIT(30)
#define SEND_TAG BIT(23)
#define SEND_SEGMENT BIT(22)
#define SEND_UNDEFINED 0x3f1f0000
#define CQE_SEND BIT(24)
#define SEND_FAILED 0x08
#define FRAGMENTS 5
#define IMA_FRAGMENTS 4
#define MAX_SEGMENTED (ETH_HLEN + TAG_BYTES + 65536)

enum {
	TCP_FIN = 0x01,
	TCP_SYN = 0x02,
	TCP_PSH = 0x08,
	TCP_CWR = 0x80
};

struct send {
	struct card *card;
	unsigned int q;
	bool ima;
	uint32_t wqe[WQE_WORDS];
	size_t length;
	uint8_t data[MAX_SEGMENTED];
};

static void emit(const struct send *send, const uint8_t *data, size_t length)
{
	struct card *card = send->card;
	unsigned int nic = nic_of_qp(send->q), mac = mac_of_nic(card, nic);
	unsigned int port = mac_of_port(card, mac);
	uint8_t frame[MAX_FRAME + TAG_BYTES];

	memset(frame, 0, ETH_ZLEN);
	memcpy(frame, data, length);
	if (send->wqe[0] & SEND_TAG && length >= TAG_OFFSET) {
		put16(frame + TAG_OFFSET, ETH_P_8021Q);
		put16(frame + TAG_OFFSET + 2, send->wqe[3]);
		memcpy(frame + TAG_OFFSET + TAG_BYTES, data + TAG_OFFSET,
		       length - TAG_OFFSET);
		length += TAG_BYTES;
	}
	length = MAX(length, ETH_ZLEN);
	card->counts.qp[send->q].sent++;
	card->counts.qp[send->q].sent_bytes += length;
	count(card, X_NIC_TX_FRAMES, nic, 1);
	count(card, X_NIC_TX_BYTES, nic, length);
	if (!link_is_up(card, mac)) {
		count_port(card, X_PORT_TX_DISCARDS, mac);
		card->port[port].send_drops++;
		return;
	}
	count(card, X_MAC_TX_FRAMES, mac, 1);
	count(card, X_MAC_TX_BYTES, mac, length);
	if (card->host->transmit(card->config.number, port, frame, length))
		card->port[port].sent++;
	else
		card->port[port].send_drops++;
}

static void note_fragment(const struct send *send, unsigned int i,
			  uint64_t address, size_t length)
{
	struct card *card = send->card;

	if (i == 0)
		card->counts.qp[send->q].last_send_address = address;
	if (card->host->send_log)
		fprintf(card->host->send_log,
			"card%u qp%u %u 0x%" PRIx64 " %zu\n",
			card->config.number, send->q, i, address, length);
}

/* The last fragment may claim more than the frame needs, and later ones are stale. */
static bool gather(struct send *send)
{
	unsigned int fragments = send->ima && guessing(send->card,
						       GUESS_FOUR_FRAGMENTS) ?
					 IMA_FRAGMENTS :
					 FRAGMENTS;
	size_t done = 0;

	for (unsigned int i = 0; i < fragments && done < send->length; i++) {
		size_t length = (uint16_t)(send->wqe[3 + (i + 1) / 2] >>
					   (i % 2 ? 0 : 16));
		uint64_t address = address_in(send->wqe + 6 + 2 * i);

		length = MIN(length, send->length - done);
		if (!length)
			break;
		if (!dma_read(send->card, address, send->data + done, length,
			      "send fragment"))
			return false;
		note_fragment(send, i, address, length);
		done += length;
	}
	if (done < send->length)
		violation(
			send->card,
			"bad send: QP %u has %zu of %zu bytes in its first %u fragments",
			send->q, done, send->length, fragments);
	return done == send->length;
}

static bool segment(const struct send *send)
{
	size_t ip = ipv4_offset(send->data, send->length),
	       tcp = send->wqe[2] >> 4;
	size_t headers = tcp + 4 * bits(send->wqe[2], 3, 0),
	       mss = bits(send->wqe[0], 15, 0);
	uint8_t frame[MAX_FRAME];
	size_t done = 0;

	if (!ip || tcp < ip + IP_MIN_HEADER ||
	    tcp != ip + 4 * (send->data[ip] & 0xf) ||
	    headers < tcp + TCP_MIN_HEADER || headers > send->length || !mss ||
	    headers + mss > MAX_FRAME) {
		violation(
			send->card,
			"bad send: QP %u asks for TSO with MSS %zu and word 2 0x%x",
			send->q, mss, send->wqe[2]);
		return false;
	}
	do {
		size_t left = send->length - headers - done,
		       piece = MIN(mss, left);
		uint32_t sequence = get32(send->data + tcp + 4) + done;

		memcpy(frame, send->data, headers);
		memcpy(frame + headers, send->data + headers + done, piece);
		put16(frame + ip + 2, headers - ip + piece);
		put16(frame + ip + 4, get16(frame + ip + 4) + done / mss);
		put16(frame + tcp + 4, sequence >> 16);
		put16(frame + tcp + 6, sequence);
		if (done)
			frame[tcp + 13] &= ~(TCP_SYN | TCP_CWR);
		if (piece < left)
			frame[tcp + 13] &= ~(TCP_FIN | TCP_PSH);
		insert_checksums(frame, headers + piece);
		emit(send, frame, headers + piece);
		done += piece;
	} while (headers + done < send->length);
	return true;
}

static bool transmit(struct send *send)
{
	uint32_t flags = send->wqe[0];
	bool no_tso = send->card->config.revision == 4 &&
		      nic_of_qp(send->q) % 4 >= 2;

	send->length = send->wqe[1];
	if (flags & SEND_UNDEFINED || (flags & SEND_SEGMENT && no_tso) ||
	    send->length > (flags & SEND_SEGMENT ? MAX_SEGMENTED : MAX_FRAME)) {
		violation(send->card,
			  "bad send: QP %u has flags 0x%08x and %zu bytes",
			  send->q, flags, send->length);
		return false;
	}
	if (flags & SEND_TAG &&
	    (flags & SEND_SEGMENT || !(flags & SEND_NO_CHECKSUMS)) &&
	    !send->ima && guessing(send->card, GUESS_TAG_OR_CHECKSUMS)) {
		violation(send->card,
			  "bad send: QP %u asks for both a tag and checksums",
			  send->q);
		return false;
	}
	if (!gather(send))
		return false;
	if (flags & SEND_SEGMENT)
		return segment(send);
	if (!(flags & SEND_NO_CHECKSUMS))
		insert_checksums(send->data, send->length);
	if (send->length)
		emit(send, send->data, send->length);
	return true;
}

static void send_one(struct card *card, unsigned int q)
{
	struct work_ring *ring = &card->chip.queues.qp[q].sq;
	uint32_t entry[NIC_CQE_WORDS] = { [3] = CQE_SEND };
	struct send send;
	bool readable = wqe_peek(card, ring, send.wqe);

	wqe_retire(ring);
	if (!readable)
		return;
	send.card = card;
	send.q = q;
	send.ima = card->chip.queues.qp[q].ima;
	if (fault_strikes(card, &card->faults.send_error) || !transmit(&send))
		entry[3] |= SEND_FAILED << 16;
	if (send.wqe[0] & SEND_COMPLETION)
		cq_complete(card, q, entry, ARRAY_SIZE(entry));
}

/* Without a link, frames are discarded before they reach the wire. */
static bool waits_for_room(struct card *card, unsigned int q)
{
	unsigned int mac = mac_of_nic(card, nic_of_qp(q));

	return link_is_up(card, mac) &&
	       !card->host->has_room(card->config.number,
				     mac_of_port(card, mac));
}

void send_run(struct card *card, unsigned int q)
{
	const struct qp *qp = &card->chip.queues.qp[q];

	if (card->faults.hang && mac_of_nic(card, nic_of_qp(q)) == 0)
		return;
	while (qp->sq.posted && !card->faults.hold_sends &&
	       !cq_is_full(card, q) && pci_is_master(card, qp->function) &&
	       !waits_for_room(card, q))
		send_one(card, q);
}
