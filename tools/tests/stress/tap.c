// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <net/if.h>
#include <linux/if_tun.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

#include "scenario.h"

int make_tap(void)
{
	struct ifreq request = {
		.ifr_name = "t0",
		.ifr_flags = IFF_TAP | IFF_NO_PI | IFF_VNET_HDR,
	};
	int tap = open("/dev/net/tun", O_RDWR);

	CHECK(!ioctl(tap, TUNSETIFF, &request));
	link_up("t0");
	return tap;
}

bool write_tap(int tap, struct virtio_net_hdr offloads,
	       const struct frame *frame)
{
	struct iovec parts[] = { { &offloads, sizeof(offloads) },
				 { (void *)frame->data, frame->len } };

	return writev(tap, parts, 2) > 0;
}

struct frame tcp_frame(size_t payload)
{
	struct frame frame = udp_frame("239.1.1.1", 80, 12 + payload, 0);
	uint8_t *ip = frame.data + 14, *tcp = ip + 20;

	ip[9] = IPPROTO_TCP;
	memset(ip + 10, 0, 2);
	memcpy(ip + 10, &(uint16_t){ htons(~sum16(ip, 20, 0)) }, 2);
	memset(tcp + 4, 0, 16);
	tcp[12] = 5 << 4;
	random_bytes(tcp + 20, payload);
	return frame;
}

struct frame write_burst(int tap, size_t payload, uint16_t mss, bool partial)
{
	struct frame frame = tcp_frame(payload);
	uint16_t pseudo = sum16(frame.data + 26, 8, 20 + payload + IPPROTO_TCP);
	struct virtio_net_hdr offloads = {
		.flags = partial ? VIRTIO_NET_HDR_F_NEEDS_CSUM : 0,
		.gso_type = VIRTIO_NET_HDR_GSO_TCPV4,
		.hdr_len = TCP_HEADERS,
		.gso_size = mss,
		.csum_start = 34,
		.csum_offset = 16,
	};

	memcpy(frame.data + 50, &(uint16_t){ htons(pseudo) }, 2);
	CHECK(write_tap(tap, offloads, &frame));
	return frame;
}
