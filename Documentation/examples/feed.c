// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A feed handler: it prints each UDP datagram of one multicast group and port, and
 * reports loss and reordering. tutorial.md explains it step by step.
 *
 *	cc feed.c -libverbs -o feed
 *	sudo ./feed nes0 eth0 239.1.2.3 5000
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A verb returns either NULL with errno set, or an error number. */
#define MAKE(call) ((call) ?: (err(1, "%s", #call), NULL))
#define DO(call) ((errno = (call)) ? err(1, "%s", #call) : (void)0)

#define DEPTH 1024
#define BATCH 32
#define BUFFER_SIZE 2048
#define WINDOW 64

struct feed {
	struct ibv_context *context;
	struct ibv_comp_channel *channel;
	struct ibv_cq_ex *cq;
	struct ibv_qp *qp;
	uint8_t buffers[DEPTH][BUFFER_SIZE];
	struct ibv_sge sges[DEPTH];
	struct ibv_recv_wr requests[DEPTH];
	bool started;
	uint32_t newest;
	uint64_t seen; /* bit n: message newest - n has come */
	uint64_t missing; /* bit n: it was reported missing, and has not come */
	uint32_t late; /* messages in a row from before the window */
};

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

static void make_queues(struct feed *feed)
{
	struct ibv_cq_init_attr_ex cq = {
		.cqe = DEPTH,
		.channel = MAKE(ibv_create_comp_channel(feed->context)),
		.wc_flags = IBV_WC_EX_WITH_BYTE_LEN |
			    IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK,
	};
	struct ibv_qp_init_attr qp = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.cap = { .max_recv_wr = DEPTH, .max_recv_sge = 1 },
	};
	struct ibv_qp_attr state = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	struct ibv_pd *pd = MAKE(ibv_alloc_pd(feed->context));

	feed->channel = cq.channel;
	feed->cq = MAKE(ibv_create_cq_ex(feed->context, &cq));
	qp.recv_cq = ibv_cq_ex_to_cq(feed->cq);
	qp.send_cq = qp.recv_cq;
	feed->qp = MAKE(ibv_create_qp(pd, &qp));

	DO(ibv_modify_qp(feed->qp, &state, IBV_QP_STATE | IBV_QP_PORT));
	state.qp_state = IBV_QPS_RTR;
	DO(ibv_modify_qp(feed->qp, &state, IBV_QP_STATE));
}

static void post_buffers(struct feed *feed)
{
	struct ibv_mr *mr = MAKE(ibv_reg_mr(feed->qp->pd, feed->buffers,
					    sizeof(feed->buffers),
					    IBV_ACCESS_LOCAL_WRITE));
	struct ibv_recv_wr *bad;

	for (int i = 0; i < DEPTH; i++) {
		feed->sges[i].addr = (uintptr_t)feed->buffers[i];
		feed->sges[i].length = BUFFER_SIZE;
		feed->sges[i].lkey = mr->lkey;
		feed->requests[i].wr_id = i;
		feed->requests[i].sg_list = &feed->sges[i];
		feed->requests[i].num_sge = 1;
		DO(ibv_post_recv(feed->qp, &feed->requests[i], &bad));
	}
}

static void steer(struct feed *feed, struct in_addr group, uint16_t port)
{
	const uint8_t *ip = (const uint8_t *)&group;
	struct {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_eth eth;
		struct ibv_flow_spec_ipv4 ip;
		struct ibv_flow_spec_tcp_udp udp;
	} rule = {
		.attr = { .size = sizeof(rule),
			  .num_of_specs = 3,
			  .port = 1,
			  .flags = IBV_FLOW_ATTR_FLAGS_DONT_TRAP },
		.eth = { IBV_FLOW_SPEC_ETH, sizeof(rule.eth),
			 .val.dst_mac = { 1, 0, 0x5e, ip[1] & 0x7f, ip[2],
					  ip[3] },
			 .mask.dst_mac = { 255, 255, 255, 255, 255, 255 } },
		.ip = { IBV_FLOW_SPEC_IPV4, sizeof(rule.ip),
			.val.dst_ip = group.s_addr, .mask.dst_ip = ~0U },
		.udp = { IBV_FLOW_SPEC_UDP, sizeof(rule.udp),
			 .val.dst_port = htons(port), .mask.dst_port = 0xffff },
	};

	if (!ibv_create_flow(feed->qp, &rule.attr))
		err(1, "ibv_create_flow");
}

/* The membership lasts as long as the socket, which is never closed or read. */
static void join_group(const char *interface, struct in_addr group)
{
	struct ip_mreqn request = { .imr_multiaddr = group,
				    .imr_ifindex = if_nametoindex(interface) };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (!request.imr_ifindex ||
	    setsockopt(fd, IPPROTO_IP, IP_ADD_MEMBERSHIP, &request,
		       sizeof(request)))
		err(1, "cannot join on %s", interface);
}

/* The Ethernet header and each tag end with the type of what follows. */
static bool is_ip(const uint8_t *frame, uint32_t at)
{
	return (frame[at - 2] << 8 | frame[at - 1]) == ETHERTYPE_IP;
}

/* Another VLAN's group of the same address is another feed. Id 0 is no VLAN. */
static bool is_on_a_vlan(const uint8_t *frame, uint32_t len)
{
	for (uint32_t at = ETH_HLEN; at + 2 <= len && !is_ip(frame, at);
	     at += 4)
		if ((frame[at] & 0xf) || frame[at + 1])
			return true;
	return false;
}

/* Returns the UDP payload's length, or -1 if the frame's headers do not add up. */
static int find_payload(const uint8_t *frame, uint32_t len,
			const uint8_t **payload)
{
	uint32_t at = ETH_HLEN, size;
	struct udphdr udp;

	/* Pass any priority tag. */
	while (at < len && !is_ip(frame, at))
		at += 4;
	if (at >= len)
		return -1;
	at += (frame[at] & 0xf) * 4;
	if (at + sizeof(udp) > len)
		return -1;
	memcpy(&udp, frame + at, sizeof(udp));
	size = ntohs(udp.len);
	if (size < sizeof(udp) || at + size > len)
		return -1;
	*payload = frame + at + sizeof(udp);
	return size - sizeof(udp);
}

/* A gap may be only reordering, until it is WINDOW numbers old. */
static void advance(struct feed *feed, uint32_t ahead)
{
	uint32_t lost = ahead > WINDOW ? ahead - WINDOW : 0;

	for (uint32_t n = 1; n <= ahead && n <= WINDOW; n++) {
		lost += feed->missing >> (WINDOW - 1);
		feed->missing = feed->missing << 1 | 1;
		feed->seen <<= 1;
	}
	feed->newest += ahead;
	if (ahead > 1)
		printf("missing %u\n", ahead - 1);
	if (lost)
		printf("lost %u\n", lost);
}

static void check_order(struct feed *feed, uint32_t number)
{
	uint32_t ahead = number - feed->newest, behind = -ahead;
	uint64_t bit = 1;

	if (!feed->started) {
		feed->started = true;
		feed->newest = number;
	} else if (behind < WINDOW) {
		bit <<= behind;
		puts(feed->seen & bit ? "repeated" : "reordered");
	} else if (ahead <= INT32_MAX) {
		advance(feed, ahead);
	} else if (++feed->late == WINDOW) {
		puts("restarted");
		feed->newest = number;
		feed->seen = 0;
		feed->missing = 0;
	} else {
		puts("late");
		return;
	}
	feed->seen |= bit;
	feed->missing &= ~bit;
	feed->late = 0;
}

/* This feed's messages start with their number, in 32 bits of network order. */
static void handle(struct feed *feed, const uint8_t *frame, uint32_t len,
		   unsigned long long ns)
{
	const uint8_t *payload;
	int size = find_payload(frame, len, &payload);
	uint32_t number;

	if (is_on_a_vlan(frame, len))
		return;
	if (size < (int)sizeof(number)) {
		puts("malformed");
		return;
	}
	memcpy(&number, payload, sizeof(number));
	number = ntohl(number);
	check_order(feed, number);
	printf("%llu.%09llu message %u, %d bytes\n", ns / 1000000000,
	       ns % 1000000000, number, size);
}

/* Returns how many completions there were. */
static int take_batch(struct feed *feed)
{
	struct ibv_recv_wr *chain = NULL, **end = &chain, *bad;
	struct ibv_poll_cq_attr attr = {};
	struct ibv_cq_ex *cq = feed->cq;
	int count = 0, error;

	error = ibv_start_poll(cq, &attr);
	if (error == ENOENT)
		return 0;
	DO(error);
	do {
		if (cq->status == IBV_WC_SUCCESS)
			handle(feed, feed->buffers[cq->wr_id],
			       ibv_wc_read_byte_len(cq),
			       ibv_wc_read_completion_wallclock_ns(cq));
		else if (cq->status == IBV_WC_LOC_LEN_ERR)
			puts("too long");
		else
			errx(1, "the feed has ended: %s",
			     ibv_wc_status_str(cq->status));
		*end = &feed->requests[cq->wr_id];
		end = &(*end)->next;
	} while (++count < BATCH && !ibv_next_poll(cq));
	ibv_end_poll(cq);

	*end = NULL;
	DO(ibv_post_recv(feed->qp, chain, &bad));
	return count;
}

static void take_device_event(struct feed *feed)
{
	struct ibv_async_event event;

	if (ibv_get_async_event(feed->context, &event))
		err(1, "the feed has ended");
	ibv_ack_async_event(&event);
	if (event.event_type == IBV_EVENT_DEVICE_FATAL)
		errx(1, "the feed has ended: the device is gone");
	warnx("%s", ibv_event_type_str(event.event_type));
}

static void sleep_until_news(struct feed *feed)
{
	struct pollfd fds[] = { { feed->context->async_fd, POLLIN, 0 },
				{ feed->channel->fd, POLLIN, 0 } };
	struct ibv_cq *cq = ibv_cq_ex_to_cq(feed->cq);
	void *unused;

	errno = ibv_req_notify_cq(cq, 0);
	if (errno)
		err(1, "the feed has ended");
	/* A frame may have come just before the arming. */
	if (take_batch(feed))
		return;

	fflush(stdout);
	if (poll(fds, 2, -1) < 0 && errno != EINTR)
		err(1, "poll");
	if (fds[0].revents)
		take_device_event(feed);
	if (fds[1].revents && !ibv_get_cq_event(feed->channel, &cq, &unused))
		ibv_ack_cq_events(cq, 1);
}

int main(int argc, char **argv)
{
	static struct feed feed;
	struct in_addr group;
	char *rest;
	long port;

	if (argc != 5)
		errx(2, "usage: feed DEVICE INTERFACE GROUP PORT");
	if (!inet_pton(AF_INET, argv[3], &group) ||
	    !IN_MULTICAST(ntohl(group.s_addr)))
		errx(2, "%s is not an IPv4 multicast group", argv[3]);
	port = strtol(argv[4], &rest, 10);
	if (*rest || port < 1 || port > 65535)
		errx(2, "%s is not a port", argv[4]);

	feed.context = open_device(argv[1]);
	make_queues(&feed);
	post_buffers(&feed);
	steer(&feed, group, port);
	join_group(argv[2], group);
	warnx("listening");

	for (;;)
		if (!take_batch(&feed))
			sleep_until_news(&feed);
}
