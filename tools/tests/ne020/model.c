// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>

#include "model.h"

void tell(const char *line)
{
	char path[256];
	FILE *file;

	snprintf(path, sizeof(path), "%s/control", getenv("NE020_FILES"));
	file = fopen(path, "we");
	CHECK(file);
	fprintf(file, "%s\n", line);
	CHECK(!fclose(file));
	AWAIT(access(path, F_OK));
}

const char *model_log(const char *name)
{
	tell("");
	return sh("tail -n 100 \"$NE020_FILES\"/%s", name);
}

static const char *read_counts(void)
{
	tell("");
	return slurp("%s/counts", getenv("NE020_FILES"));
}

static uint64_t figure(const char *text, const char *name)
{
	char key[64];
	int len = snprintf(key, sizeof(key), "%s ", name);

	text = strstr(text, key);
	if (!text)
		FAIL("nothing is called %s", name);
	return strtoull(text + len, NULL, 10);
}

uint64_t model_count(const char *name)
{
	return figure(read_counts(), name);
}

static uint64_t sum_of_queues(int card, const int qps[4], const char *what)
{
	const char *counts = read_counts();
	uint64_t sum = 0;
	char name[32];

	for (int i = 0; i < 4; i++) {
		snprintf(name, sizeof(name), "card%d.qp%d.%s", card, qps[i],
			 what);
		/* A queue that has never existed may have no lines. */
		if (strstr(counts, name))
			sum += figure(counts, name);
	}
	return sum;
}

uint64_t ima_sent(void)
{
	return sum_of_queues(0, (int[]){ 26, 27, 30, 31 }, "sent");
}

uint64_t ima_received(void)
{
	return sum_of_queues(1, (int[]){ 20, 21, 22, 23 }, "received");
}

void expect_shown(struct ep *ep, const char *text)
{
	const char *shown = sh("rdma res show qp link %s/1 lqpn %u -dd",
			       ibv_get_device_name(ep->context->device),
			       ep->qp->qp_num);

	if (!strstr(shown, text))
		FAIL("no '%s' in: %s", text, shown);
}

uint64_t statistic(const char *device, const char *name)
{
	char key[64];

	snprintf(key, sizeof(key), " %s:", name);
	return figure(sh("ethtool -S %s", interface_of(device)), key);
}

uint64_t physical(const void *address)
{
	int fd = open("/proc/self/pagemap", O_RDONLY);
	uint64_t entry;

	EQUAL(pread(fd, &entry, sizeof(entry), (uintptr_t)address / PAGE * 8),
	      8);
	close(fd);
	return (entry & ((1ULL << 55) - 1)) * PAGE + (uintptr_t)address % PAGE;
}

void cross(struct ep *from, struct ep *to, struct frame frame)
{
	send_frame(from, frame);
	expect_frame(to, frame);
}

void send_burst(struct ep *from, struct frame frame, size_t count)
{
	struct ibv_send_wr *wrs = calloc(count, sizeof(*wrs)), *bad;
	struct ibv_sge sge = ep_sge(from, from->memory, frame.len);

	memcpy(from->memory, frame.data, frame.len);
	for (size_t i = 0; i < count; i++)
		wrs[i] = (struct ibv_send_wr){
			.next = i + 1 < count ? &wrs[i + 1] : NULL,
			.sg_list = &sge,
			.num_sge = 1,
			.opcode = IBV_WR_SEND,
		};
	EQUAL(ibv_post_send(from->qp, wrs, &bad), 0);
	free(wrs);
}

void set_link(const char *setting, bool on)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s/%s", rx_dev,
		 setting);
	spit(path, on ? "1" : "0");
}

int host_socket(const char *group)
{
	struct ip_mreqn request = {
		.imr_multiaddr.s_addr = inet_addr(group),
		.imr_ifindex = if_nametoindex(interface_of(rx_dev)),
	};
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(1),
				       .sin_addr = request.imr_multiaddr };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	CHECK(!bind(fd, (struct sockaddr *)&address, sizeof(address)));
	CHECK(!setsockopt(fd, IPPROTO_IP, IP_ADD_MEMBERSHIP, &request,
			  sizeof(request)));
	return fd;
}

void expect_datagram(int fd, struct frame frame)
{
	uint8_t payload[FRAME_MAX];

	CHECK(readable(fd, PATIENCE_MS));
	EQUAL(read(fd, payload, sizeof(payload)), frame.len - 42);
	CHECK(!memcmp(payload, frame.data + 42, frame.len - 42));
}
