// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * One multicast frame through a raw Ethernet queue pair. It needs CAP_NET_RAW.
 *
 *	cc hello.c -libverbs -o hello
 *	./hello nes1		wait for a frame, and print its text
 *	./hello nes0 TEXT	send one
 */
#include <arpa/inet.h>
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <net/ethernet.h>
#include <stdio.h>
#include <string.h>

/* A verb returns either NULL with errno set, or an error number. */
#define MAKE(call) ((call) ?: (err(1, "%s", #call), NULL))
#define DO(call) ((errno = (call)) ? err(1, "%s", #call) : (void)0)

/* A group's MAC goes in the last six bytes of a GID. */
static const union ibv_gid group = { .raw = { [10] = 0x03, 0, 0, 0, 0, 0x01 } };

/* The program writes and reads whole frames, headers and all. */
static struct {
	struct ether_header header;
	char text[ETH_DATA_LEN];
} frame;

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **list = MAKE(ibv_get_device_list(NULL));
	struct ibv_context *context = NULL;

	for (int i = 0; list[i]; i++)
		if (!strcmp(ibv_get_device_name(list[i]), name))
			context = MAKE(ibv_open_device(list[i]));
	ibv_free_device_list(list);
	if (!context)
		errx(1, "%s: no such device", name);
	return context;
}

/* Sleep until a request completes. Arm the CQ first, or its event is missed. */
static void complete(struct ibv_cq *cq, struct ibv_wc *wc)
{
	void *unused;

	DO(ibv_req_notify_cq(cq, 0));
	while (ibv_poll_cq(cq, 1, wc) < 1) {
		DO(ibv_get_cq_event(cq->channel, &cq, &unused) ? errno : 0);
		ibv_ack_cq_events(cq, 1);
		DO(ibv_req_notify_cq(cq, 0));
	}
	if (wc->status != IBV_WC_SUCCESS)
		errx(1, "%s", ibv_wc_status_str(wc->status));
}

static void send_text(struct ibv_qp *qp, struct ibv_sge sge, const char *text)
{
	struct ibv_send_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };
	union ibv_gid own; /* GID 0 starts with the interface's MAC. */
	struct ibv_wc wc;

	if (strlen(text) > sizeof(frame.text))
		errx(1, "the text does not fit in a frame");
	DO(ibv_query_gid(qp->context, 1, 0, &own) ? errno : 0);
	memcpy(frame.header.ether_dhost, group.raw + 10, ETH_ALEN);
	memcpy(frame.header.ether_shost, own.raw, ETH_ALEN);
	frame.header.ether_type = htons(ETH_P_802_EX1);
	memcpy(frame.text, text, strlen(text));

	sge.length = ETH_HLEN + strlen(text);
	wr.opcode = IBV_WR_SEND;
	wr.send_flags = IBV_SEND_SIGNALED;
	DO(ibv_post_send(qp, &wr, &bad));
	complete(qp->send_cq, &wc);
}

static void receive_text(struct ibv_qp *qp, struct ibv_sge sge)
{
	struct ibv_recv_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };
	struct ibv_wc wc;

	/* A frame that finds no buffer is dropped, so post before joining. */
	DO(ibv_post_recv(qp, &wr, &bad));
	DO(ibv_attach_mcast(qp, &group, 0));
	complete(qp->recv_cq, &wc);

	/* The wire pads a short frame with zeros, and may bring anything. */
	for (unsigned int i = 0; ETH_HLEN + i < wc.byte_len && frame.text[i];
	     i++)
		putchar(isprint((unsigned char)frame.text[i]) ? frame.text[i] :
								'.');
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.cap = { .max_send_wr = 1,
			 .max_send_sge = 1,
			 .max_recv_wr = 1,
			 .max_recv_sge = 1 },
	};
	struct ibv_sge sge = { .addr = (uintptr_t)&frame,
			       .length = sizeof(frame) };

	if (argc < 2 || argc > 3)
		errx(2, "usage: hello DEVICE [TEXT]");

	struct ibv_context *context = open_device(argv[1]);
	struct ibv_pd *pd = MAKE(ibv_alloc_pd(context));
	struct ibv_mr *mr = MAKE(
		ibv_reg_mr(pd, &frame, sizeof(frame), IBV_ACCESS_LOCAL_WRITE));
	struct ibv_comp_channel *channel =
		MAKE(ibv_create_comp_channel(context));

	sge.lkey = mr->lkey;
	attr.send_cq = MAKE(ibv_create_cq(context, 2, NULL, channel, 0));
	attr.recv_cq = attr.send_cq;

	/* A new QP is ready: nes needs no ibv_modify_qp(). */
	struct ibv_qp *qp = MAKE(ibv_create_qp(pd, &attr));

	if (argc == 3)
		send_text(qp, sge, argv[2]);
	else
		receive_text(qp, sge);
	/* The kernel frees every object, and leaves the group, at exit. */
	return 0;
}
