// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * ne020-model-guest msi|intx INTERFACE: in a guest, from a card's folder in sysfs,
 * drive the card with no kernel driver. INTERFACE is its link partner, and is down.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "steps.h"

#define ETHERTYPE 0x88b5
#define FRAME_BYTES 1500
#define BACKLOG 300 /* frames: more than a socket holds */
#define ROUNDS 20
#define MSI_VECTOR \
	0xf2 /* Linux only counts it, in the row "PIN" of /proc/interrupts */

static volatile uint32_t *bar;
static int config, uio = -1;

uint32_t rd(uint32_t offset)
{
	return bar[offset / 4];
}

void wr(uint32_t offset, uint32_t value)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	bar[offset / 4] = value;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static void configure(off_t offset, uint32_t value, size_t size)
{
	check(pwrite(config, &value, size, offset) == (ssize_t)size);
}

static void map_card(void)
{
	uint64_t page;

	config = open("config", O_RDWR);
	configure(0x04, 6, 2);
	bar = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED,
		   open("resource0", O_RDWR), 0);
	ram = mmap(NULL, RAM_BYTES, PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | MAP_POPULATE, -1,
		   0);
	check(bar != MAP_FAILED && ram != MAP_FAILED);
	check(pread(open("/proc/self/pagemap", O_RDONLY), &page, 8,
		    (uintptr_t)ram / 4096 * 8) == 8);
	ram_address = (page & ((1ull << 55) - 1)) * 4096;
}

/* The socket listens everywhere: one bound to a link that is down misses its first frames. */
static int open_partner(const char *name)
{
	int fd = socket(AF_PACKET, SOCK_RAW, htons(ETHERTYPE)), room = 16 << 20;
	struct ifreq request = { .ifr_flags = IFF_UP };

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	check(!setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)));
	check(!ioctl(fd, SIOCSIFFLAGS, &request));
	while (!(request.ifr_flags & IFF_RUNNING))
		check(!ioctl(fd, SIOCGIFFLAGS, &request));
	/* This waits for the lock under which its transmit queue is started. */
	check(!ioctl(fd, SIOCSIFFLAGS, &request));
	return fd;
}

static void send_from(int fd, const char *name, const void *frame)
{
	struct sockaddr_ll address = { .sll_family = AF_PACKET,
				       .sll_ifindex = if_nametoindex(name) };

	same(sendto(fd, frame, FRAME_BYTES, 0, (struct sockaddr *)&address,
		    sizeof(address)),
	     FRAME_BYTES);
}

static unsigned long msis_seen(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	unsigned long seen = 0;
	char line[256];

	while (fgets(line, sizeof(line), file) &&
	       sscanf(line, " PIN: %lu", &seen) != 1)
		;
	fclose(file);
	return seen;
}

static void take_interrupt(unsigned int number)
{
	uint32_t seen;

	if (uio >= 0) {
		check(read(uio, &seen, sizeof(seen)) == sizeof(seen) &&
		      rd(0x08));
		same(seen, number);
		configure(0x04, 6, 2);
	} else {
		while (msis_seen() < number)
			usleep(1000);
		same(msis_seen(), number);
	}
	same(rd(0), BIT(8));
	same(nic_ceq[2 * ((number - 1) % 8)], HOST_QP);
	nic_ceq[2 * ((number - 1) % 8) + 1] = 0;
	wr(0, BIT(8));
	wr(0x04, IDLE_MASK);
}

int main(int argc, char **argv)
{
	uint8_t *frame, *buffer, copy[2 * FRAME_BYTES];
	struct queue host;
	int partner;

	check(argc == 3);
	alarm(60);
	map_card();
	if (strcmp(argv[1], "msi")) {
		uio = open("/dev/uio0", O_RDONLY);
		check(uio >= 0);
	} else {
		configure(0x54, 0xfee00000, 4);
		configure(0x5c, MSI_VECTOR, 2);
		configure(0x52, 1, 2);
	}
	bring_up();
	host = open_interface();
	frame = dma_alloc(FRAME_BYTES);
	buffer = dma_alloc(FRAME_BYTES);
	memset(frame, 0xff, FRAME_BYTES);
	frame[12] = ETHERTYPE >> 8;
	frame[13] = ETHERTYPE & 0xff;
	for (int i = 0; i < BACKLOG; i++) {
		frame[FRAME_BYTES - 1] = i;
		next_send(&host, SEND_PLAIN, frame, FRAME_BYTES);
		ring_send(&host);
		same(poll_cq(&host), 0x81000000);
	}
	partner = open_partner(argv[2]);
	for (int i = 0; i < BACKLOG; i++) {
		same(recv(partner, copy, sizeof(copy), 0), FRAME_BYTES);
		same(copy[FRAME_BYTES - 1], i & 0xff);
	}
	/* These find the ring empty. */
	for (int i = 0; i < BACKLOG; i++) {
		frame[FRAME_BYTES - 1] = i;
		send_from(partner, argv[2], frame);
	}
	for (int i = 0; i < ROUNDS; i++) {
		wr(0x44, ARM | HOST_QP);
		post_buffer(&host, buffer, FRAME_BYTES);
		take_interrupt(i + 1);
		same(poll_cq(&host), VALID | FRAME_BYTES);
		same(buffer[FRAME_BYTES - 1], i);
	}
	return 0;
}
