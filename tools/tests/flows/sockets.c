// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sockets beside QPs: everyone who asked for a multicast frame gets it once. */
#include <fcntl.h>
#include <sched.h>
#include <sys/socket.h>

#include "scene.h"

#define PORT 5000
#define PAYLOAD 300
/* From linux/mroute.h and mroute6.h, which clash with libc's headers */
#define MRT_INIT 200

static const struct channel {
	int family;
	const char *group, *mac;
	/* The addresses of t0 and t1 */
	const char *far, *own;
} channels[] = {
	{ AF_INET, "239.1.2.3", TEST_MAC, "192.0.2.1", "192.0.2.2" },
	{ AF_INET6, "ff05::1:2:3", "33:33:00:02:00:03", "2001:db8::1",
	  "2001:db8::2" },
};

#define for_each_channel(ch) \
	for (const struct channel *ch = channels; ch < channels + 2; ch++)
#define DATAGRAM(ch, source, ...)                                  \
	FRAME(.dst = (ch)->mac, .to = (ch)->group, .from = source, \
	      .port = PORT, .payload = PAYLOAD, __VA_ARGS__)

static void begin(void)
{
	stay_on_this_cpu();
	private_pair();
}

static void set(const char *setting, int value)
{
	sh("echo %d >/sys/class/infiniband/%s/%s", value, rx_dev, setting);
}

static int member(const char *interface, const struct channel *ch)
{
	int fd = ip_socket(interface, ch->family, SOCK_DGRAM, PORT);

	join_group(fd, interface, ch->group);
	return fd;
}

static int talker(const char *interface, const struct channel *ch)
{
	int fd = ip_socket(interface, ch->family, SOCK_DGRAM, 0);

	connect_to(fd, ch->group, PORT);
	return fd;
}

static void talk(int fd, ssize_t len)
{
	static const char zeros[4000];

	EQUAL(send(fd, zeros, len, 0), len);
}

/* These two return how many copies wait, and discard them. */
static int datagrams(int fd)
{
	int count = 0;

	drain_backlog();
	while (recv(fd, NULL, 0, MSG_DONTWAIT) >= 0)
		count++;
	return count;
}

/* It leaves out short frames, such as the host's IGMP and MLD. */
static int completions(struct ep *ep)
{
	struct ibv_wc wc;
	int count = 0;

	drain_backlog();
	while (ibv_poll_cq(ep->rcq, 1, &wc) > 0) {
		EQUAL(wc.status, IBV_WC_SUCCESS);
		count += wc.byte_len >= PAYLOAD;
		post_buffers(ep, 1);
	}
	return count;
}

static struct ep *with_flow(const struct channel *ch, uint32_t flags)
{
	struct ep *ep = ep_open(rx_dev);

	post_buffers(ep, ep->depth);
	add_rule(ep->qp, .flags = flags,
		 .specs = { to_mac(ch->mac), to_ip(ch->group), to_udp(PORT) });
	return ep;
}

TEST(veth_socket_hears_beside_an_attach)
{
	begin();
	for_each_channel(ch) {
		struct ep *by_ip = listener(ch->group),
			  *by_mac = listener(ch->mac);
		int fd = member("t1", ch), out = talker("t0", ch);

		talk(out, PAYLOAD);
		EQUAL(datagrams(fd), 1);
		EQUAL(completions(by_ip), 1);
		EQUAL(completions(by_mac), 1);
		/* In three fragments */
		talk(out, 4000);
		EQUAL(datagrams(fd), 1);
		EQUAL(completions(by_ip), 3);
		ep_close(by_ip);
		ep_close(by_mac);
	}
}

/* Does the stack see a frame that a QP gets? It counts bytes that it then drops too. */
static bool reaches_stack(struct ep *from, struct ep *to, struct frame frame)
{
	static const char count[] =
		"awk '/^IpExt: [0-9]/ { n += $8 } /^Ip6InOctets/ { n += $2 } END { print n }' /proc/net/netstat /proc/net/snmp6";
	long before = atol(sh("%s", count));

	send_frame(from, frame);
	EQUAL(completions(to), 1);
	return atol(sh("%s", count)) - before >= PAYLOAD;
}

static int bound_to(const struct channel *ch, const char *address, int port)
{
	struct sockaddr_storage at = address_of(address, port);
	int fd = socket(ch->family, SOCK_DGRAM, 0);

	CHECK(!bind(fd, (void *)&at, sizeof(at)));
	return fd;
}

TEST(veth_stack_gets_a_shared_frame_only_if_it_may_want_it)
{
	struct ep *from, *to;

	begin();
	from = ep_open(tx_dev);
	for_each_channel(ch) {
		struct frame frame = DATAGRAM(ch, ch->far);
		bool six = ch->family == AF_INET6;
		int fd, others[] = { bound_to(ch, ch->group, PORT + 1),
				     bound_to(ch, ch->own, PORT) };

		to = listener(ch->group);
		CHECK(!reaches_stack(from, to, frame));
		close(others[0]);
		close(others[1]);
		fd = bound_to(ch, ch->group, PORT);
		CHECK(reaches_stack(from, to, frame));
		close(fd);
		fd = socket(ch->family, SOCK_RAW, IPPROTO_UDP);
		CHECK(reaches_stack(from, to, frame));
		close(fd);
		fd = socket(ch->family, SOCK_RAW,
			    six ? IPPROTO_ICMPV6 : IPPROTO_IGMP);
		CHECK(!reaches_stack(from, to, frame));
		set_option(fd, six ? SOL_IPV6 : SOL_IP, MRT_INIT, 1);
		CHECK(reaches_stack(from, to, frame));
		close(fd);
		set("host_copy", 1);
		CHECK(reaches_stack(from, to, frame));
		set("host_copy", 0);
		ep_close(to);

		to = with_flow(ch, DONT_TRAP);
		CHECK(!reaches_stack(from, to, frame));
	}

	to = ep_open(rx_dev);
	post_buffers(to, to->depth);
	add_rule(to->qp, .type = IBV_FLOW_ATTR_SNIFFER);
	CHECK(reaches_stack(from, to,
			    FRAME(.dst = TEST_MAC, .to = "224.1.2.3",
				  .payload = PAYLOAD)));
}

TEST(veth_sockets_on_upper_devices_hear_beside_an_attach)
{
	struct ep *from, *to;

	begin();
	sh("ip link add link t1 name t1.10 up type vlan id 10 && ip addr add 203.0.113.2/24 dev t1.10");
	from = ep_open(tx_dev);
	to = listener(TEST_MAC);
	for (int fd = member("t1.10", channels); fd; fd = close(fd)) {
		send_frame(from,
			   DATAGRAM(channels, "203.0.113.1", .tci = { 10 }));
		EQUAL(datagrams(fd), 1);
		EQUAL(completions(to), 1);
	}

	/* A container's sockets are in no table of the link's namespace. */
	sh("ip link add link t1 name m0 type macvlan mode bridge");
	for (int home = open("/proc/self/ns/net", O_RDONLY); home;
	     home = close(home)) {
		int fd;

		new_namespace();
		sh("nsenter --net=/proc/%d/fd/%d ip link set m0 netns %d && ip addr add 192.0.2.3/24 dev m0 && ip link set m0 up",
		   getpid(), home, getpid());
		fd = member("m0", channels);
		CHECK(!setns(home, CLONE_NEWNET));
		send_frame(from, DATAGRAM(channels, "192.0.2.1"));
		CHECK(readable(fd, PATIENCE_MS));
		EQUAL(datagrams(fd), 1);
		EQUAL(completions(to), 1);
	}
}

TEST(veth_upper_devices_frames_do_not_loop_back_below)
{
	struct frame frame = DATAGRAM(channels, channels->own);
	struct ep *to;

	begin();
	sh("ip link add link t1 name m0 up type macvlan");
	to = listener(channels->group);
	send_packet(packet_socket("m0", 0), &frame);
	talk(talker("m0", channels), PAYLOAD);
	EQUAL(completions(to), 0);
	send_packet(packet_socket("t1", 0), &frame);
	EQUAL(completions(to), 1);
}

static void both_ways(const struct channel *ch)
{
	int fd = member("t1", ch), out = talker("t1", ch);
	struct ep *near = listener(ch->group), *from = ep_open(rx_dev);
	struct frame sent = DATAGRAM(ch, ch->own);
	struct ep *far = ep_open(tx_dev);

	post_buffers(far, far->depth);
	EQUAL(attach(far->qp, ch->group), 0);
	add_rule(near->qp, .type = IBV_FLOW_ATTR_SNIFFER);

	for (int qdisc = 0; qdisc < 2; qdisc++) {
		set("qdisc", qdisc);
		send_frame(from, sent);
		EQUAL(datagrams(fd), 1);
		EQUAL(completions(near), 1);
		EQUAL(completions(far), 1);
		talk(out, PAYLOAD);
		EQUAL(datagrams(fd), 1);
		EQUAL(completions(near), 1);
		EQUAL(completions(far), 1);
	}
	talk(out, 4000);
	EQUAL(datagrams(fd), 1);
	EQUAL(completions(near), 3);

	send_frame(from, DATAGRAM(ch, ch->own, .tci = { 0x2000 }));
	EQUAL(datagrams(fd), 1);
	send_frame(from, DATAGRAM(ch, ch->own, .tci = { 5 }));
	sent.data[sent.len - 1] ^= 1;
	send_frame(from, sent);
	EQUAL(datagrams(fd), 0);
	close(fd);
}

TEST(veth_multicast_passes_both_ways_on_one_interface)
{
	begin();
	spit("/proc/sys/net/ipv4/conf/all/rp_filter", "1");
	for_each_channel(ch)
		both_ways(ch);
}

TEST(veth_socket_hears_a_qp_on_a_link_with_no_rule)
{
	begin();
	for_each_channel(ch) {
		int fd = member("t1", ch);

		send_frame(ep_open(rx_dev), DATAGRAM(ch, ch->own));
		EQUAL(datagrams(fd), 1);
		close(fd);
	}
}

/* libvma sends for a VLAN or a bond through the link of the NIC below. */
static void heard_once_above(const char *upper, uint16_t tci)
{
	struct ep *from = ep_open(rx_dev);

	for_each_channel(ch) {
		int fd = member(upper, ch);
		struct ep *taker;

		send_frame(from, DATAGRAM(ch, ch->own, .tci = { tci }));
		EQUAL(datagrams(fd), 1);
		send_frame(from, DATAGRAM(ch, ch->own, .tci = { 11 }));
		send_frame(from, DATAGRAM(ch, ch->own, .tci = { 10, 10 }));
		EQUAL(datagrams(fd), 0);
		taker = with_flow(ch, 0);
		send_frame(from, DATAGRAM(ch, ch->own, .tci = { tci }));
		EQUAL(completions(taker), 1);
		EQUAL(datagrams(fd), 0);
	}
}

TEST(veth_socket_on_a_vlan_hears_a_qp_that_tags)
{
	begin();
	sh("ip link add link t1 name t1.10 up type vlan id 10");
	heard_once_above("t1.10", 0x200a);
}

static void enslave(void)
{
	begin();
	sh("ip -batch - <<END\n"
	   "link add bnd up type bond mode active-backup\n"
	   "link set t1 down\n"
	   "link set t1 master bnd\n"
	   "link add link bnd name bnd.10 up type vlan id 10\n"
	   "END");
}

TEST(veth_socket_on_a_bond_hears_a_qp_of_its_port)
{
	enslave();
	heard_once_above("bnd", 0);
}

TEST(veth_socket_on_a_bonds_vlan_hears_a_qp_of_its_port)
{
	enslave();
	heard_once_above("bnd.10", 10);
}

TEST(veth_qp_hears_a_socket_as_another_socket_would)
{
	begin();
	for_each_channel(ch) {
		bool six = ch->family == AF_INET6;
		int out = talker("t1", ch), level = six ? SOL_IPV6 : SOL_IP;
		int loop = six ? IPV6_MULTICAST_LOOP : IP_MULTICAST_LOOP;
		struct ep *to = listener(ch->mac);

		/* With no member, the stack loops nothing back by itself. */
		talk(out, PAYLOAD);
		EQUAL(completions(to), 1);
		EQUAL(attach(to->qp, ch->group), 0);
		set_option(out, level, loop, 0);
		talk(out, PAYLOAD);
		EQUAL(completions(to), 0);
		set_option(out, level, loop, 1);
		set_option(out, level,
			   six ? IPV6_MULTICAST_HOPS : IP_MULTICAST_TTL, 0);
		talk(out, PAYLOAD);
		EQUAL(completions(to), 1);
		ep_close(to);
	}
}

/* libvma has a flow and a bound socket, and reads both. */
static void once_as_in_libvma(const struct channel *ch)
{
	int fd = member("t1", ch), near = talker("t1", ch),
	    far = talker("t0", ch);
	struct ep *to = with_flow(ch, 0), *neighbour = listener(ch->group);

	talk(far, PAYLOAD);
	talk(near, PAYLOAD);
	send_frame(to, DATAGRAM(ch, ch->own));
	drain_backlog();
	EQUAL(datagrams(fd), 0);
	EQUAL(completions(to), 3);
	EQUAL(completions(neighbour), 3);
	/* Fragments match no UDP spec. */
	talk(far, 4000);
	talk(near, 4000);
	drain_backlog();
	EQUAL(datagrams(fd), 2);
	EQUAL(completions(to), 0);
	close(fd);
}

TEST(veth_flow_takes_multicast_from_every_sender_from_its_socket)
{
	begin();
	for_each_channel(ch)
		once_as_in_libvma(ch);
}

static void redirect_through_an_ifb(const char *action)
{
	sh("ip link add i0 up type ifb && tc qdisc add dev t1 ingress && tc filter add dev t1 ingress matchall action mirred egress %s dev i0",
	   action);
}

TEST(veth_qps_hear_through_an_ifb)
{
	begin();
	redirect_through_an_ifb("redirect");
	for_each_channel(ch) {
		struct ep *to = listener(ch->group);
		int fd = member("t1", ch);

		talk(talker("t0", ch), PAYLOAD);
		send_frame(to, DATAGRAM(ch, ch->own));
		drain_backlog();
		EQUAL(datagrams(fd), 2);
		EQUAL(completions(to), 2);
		close(fd);
		ep_close(to);
		once_as_in_libvma(ch);
	}
}

TEST(veth_mirror_to_an_ifb_makes_no_second_copy)
{
	struct ep *to;

	begin();
	redirect_through_an_ifb("mirror");
	to = listener(channels->group);
	talk(talker("t0", channels), PAYLOAD);
	drain_backlog();
	EQUAL(completions(to), 1);
}

TEST(veth_sockets_and_qps_share_multicast_on_lo)
{
	begin();
	sh("ip link set lo multicast on && ip -6 route add local ff05::/16 dev lo");
	rx_dev = add_link("lo");
	for_each_channel(ch) {
		struct ep *to = listener(ch->group);
		int fd = member("lo", ch);

		talk(talker("lo", ch), PAYLOAD);
		send_frame(to, DATAGRAM(ch, ch->own));
		EQUAL(datagrams(fd), 2);
		EQUAL(completions(to), 2);
		close(fd);
		ep_close(to);
	}
}
