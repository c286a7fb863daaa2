// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <netinet/ether.h>

#include "frames.h"

void parse_mac(const char *text, uint8_t mac[6])
{
	CHECK(ether_aton_r(text, (struct ether_addr *)mac));
}

union ibv_gid gid_of(const char *text)
{
	union ibv_gid gid = {};

	if (inet_pton(AF_INET, text, gid.raw + 12) == 1)
		memset(gid.raw + 10, 0xff, 2);
	else if (inet_pton(AF_INET6, text, gid.raw) != 1)
		parse_mac(text, gid.raw + 10);
	return gid;
}

static void put16(uint8_t *at, uint16_t value)
{
	at[0] = value >> 8;
	at[1] = value;
}

struct frame raw_frame(const char *mac, size_t len, unsigned int seed)
{
	struct frame frame;

	CHECK(len <= FRAME_MAX);
	frame.len = len;
	for (size_t i = 0; i < len; i++)
		frame.data[i] = (seed >> i % 4 * 8) + i * 7 + i / 256;
	parse_mac(mac, frame.data);
	parse_mac("02:00:00:00:00:99", frame.data + 6);
	put16(frame.data + 12, TEST_ETHERTYPE);
	return frame;
}

uint16_t sum16(const void *data, size_t len, uint32_t sum)
{
	const uint8_t *bytes = data;

	for (size_t i = 0; i < len; i++)
		sum += i % 2 ? bytes[i] : bytes[i] << 8;
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return sum;
}

static uint16_t transport_sum(const uint8_t *ip)
{
	bool six = ip[0] >> 4 == 6;
	size_t len = six ? ip[4] << 8 | ip[5] : (ip[2] << 8 | ip[3]) - 20;
	uint16_t pseudo = six ? sum16(ip + 8, 32, len + ip[6]) :
				sum16(ip + 12, 8, len + ip[9]);

	return sum16(ip + (six ? 40 : 20), len, pseudo);
}

bool checksums_right(const uint8_t *frame)
{
	const uint8_t *ip = frame + 14;

	return (ip[0] >> 4 == 6 || sum16(ip, 20, 0) == 0xffff) &&
	       transport_sum(ip) == 0xffff;
}

struct frame udp_frame(const char *group, uint16_t port, size_t payload,
		       unsigned int seed)
{
	bool six = strchr(group, ':');
	size_t ip_size = six ? 40 : 20;
	struct frame frame = raw_frame(six ? "33:33:0:0:0:0" : "1:0:5e:0:0:0",
				       14 + ip_size + 8 + payload, seed);
	uint8_t *ip = frame.data + 14, *udp = ip + ip_size;
	union ibv_gid gid = gid_of(group);

	memset(ip, 0, ip_size + 8);
	if (six) {
		memcpy(frame.data + 2, gid.raw + 12, 4);
		put16(frame.data + 12, ETHERTYPE_IPV6);
		ip[0] = 0x60;
		put16(ip + 4, 8 + payload);
		ip[6] = IPPROTO_UDP;
		ip[7] = 1;
		inet_pton(AF_INET6, "2001:db8::99", ip + 8);
		memcpy(ip + 24, gid.raw, 16);
	} else {
		memcpy(frame.data + 3, gid.raw + 13, 3);
		frame.data[3] &= 0x7f;
		put16(frame.data + 12, ETHERTYPE_IP);
		ip[0] = 0x45;
		put16(ip + 2, 28 + payload);
		ip[8] = 1;
		ip[9] = IPPROTO_UDP;
		inet_pton(AF_INET, "192.0.2.99", ip + 12);
		memcpy(ip + 16, gid.raw + 12, 4);
		put16(ip + 10, ~sum16(ip, 20, 0));
	}
	put16(udp, 4000);
	put16(udp + 2, port);
	put16(udp + 4, 8 + payload);
	put16(udp + 6, (uint16_t)~transport_sum(ip) ?: 0xffff);
	return frame;
}

struct frame with_tag(struct frame frame, uint16_t tci)
{
	memmove(frame.data + 16, frame.data + 12, frame.len - 12);
	put16(frame.data + 12, ETHERTYPE_VLAN);
	put16(frame.data + 14, tci);
	frame.len += 4;
	return frame;
}
