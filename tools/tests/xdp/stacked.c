// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* XDP mode on VLANs and bonds. Where the modes must agree, a test runs in both. */
#include "mode.h"

#define GROUP "239.1.2.3"

static const char *const modes[] = { "xdp off", "xdp on" };

static const char *add_vlan(const char *lower, int id)
{
	char name[16];

	snprintf(name, sizeof(name), "%s.%d", lower, id);
	sh("ip link add link %s name %s up type vlan id %d", lower, name, id);
	return add_link(name);
}

/* A private pair in which t1 has no link */
static void pair_with_bare_nic(void)
{
	private_pair();
	stay_on_this_cpu();
	sh("nes-ctl del t1");
}

static bool has_program(const char *interface)
{
	return strstr(sh("ip link show %s", interface), "prog/xdp");
}

static struct frame numbered(unsigned int number)
{
	return udp_frame(GROUP, 9, 40, number);
}

static uint64_t frames_counted(const char *interface, const char *direction)
{
	return atoll(sh("ip -s -j link show %s | jq '.[0].stats64.%s.packets'",
			interface, direction));
}

/* Was the frame taken at the driver, before a tap on @nic could see it? */
static bool comes_by_xdp(struct ep *from, struct frame sent, const char *nic,
			 struct ep *to, struct frame wanted)
{
	int tap = packet_socket(nic, ETH_P_ALL);
	bool seen = false;
	struct frame got;

	send_frame(from, sent);
	expect_frame(to, wanted);
	while (read_packet(tap, &got))
		seen |= !memcmp(got.data, sent.data, ETH_ALEN);
	close(tap);
	return !seen;
}

TEST(veth_vlan_gets_its_own_frames_untagged)
{
	struct ep *from, *to;
	uint64_t before;

	pair_with_bare_nic();
	rx_dev = add_vlan("t1", 10);
	from = ep_open(tx_dev);
	to = listener(TEST_MAC);
	for (size_t xdp = 0; xdp < ARRAY_SIZE(modes); xdp++) {
		configure(rx_dev, modes[xdp]);
		before = frames_counted("t1.10", "rx");
		send_frame(from, numbered(1));
		send_frame(from, with_tag(numbered(2), 11));
		send_frame(from, with_tag(with_tag(numbered(3), 10), 11));
		EQUAL(comes_by_xdp(from, with_tag(numbered(4), 0xb00a), "t1",
				   to, numbered(4)),
		      xdp);
		send_frame(from, with_tag(with_tag(numbered(5), 10), 0x2000));
		expect_frame(to, numbered(5));
		EQUAL(frames_counted("t1.10", "rx") - before, 2);

		sh("ip link set t1.10 type vlan reorder_hdr off");
		send_frame(from, with_tag(numbered(6), 0x200a));
		expect_frame(to, with_tag(numbered(6), 0x200a));
		sh("ip link set t1.10 type vlan reorder_hdr on");

		sh("ip link set t1.10 down");
		send_frame(from, with_tag(numbered(7), 10));
		drain_backlog();
		sh("ip link set t1.10 up");
		expect_empty(to->rcq);
	}
}

TEST(veth_vlan_tags_its_sends_with_its_priority)
{
	struct ep *from, *to;
	uint64_t before;

	pair_with_bare_nic();
	rx_dev = tx_dev;
	tx_dev = add_vlan("t1", 10);
	sh("ip link set t1.10 type vlan egress-qos-map 0:5");
	from = ep_open(tx_dev);
	to = ep_open(rx_dev);
	post_buffers(to, to->depth);
	add_rule(to->qp, .specs = { on_vlan(TEST_MAC, 10, 0xfff) });
	for (size_t xdp = 0; xdp < ARRAY_SIZE(modes); xdp++) {
		configure(tx_dev, modes[xdp]);
		EQUAL(sends_by_xdp(tx_dev), xdp);
		before = frames_counted("t1.10", "tx");
		send_frame(from, numbered(1));
		expect_frame(to, with_tag(numbered(1), 0xa00a));
		send_frame(from, with_tag(numbered(2), 7));
		expect_frame(to, with_tag(with_tag(numbered(2), 7), 0xa00a));
		EQUAL(frames_counted("t1.10", "tx") - before, 2);

		sh("ip link set t1.10 type vlan reorder_hdr off");
		send_frame(from, with_tag(numbered(3), 0x200a));
		expect_frame(to, with_tag(numbered(3), 0x200a));
		sh("ip link set t1.10 type vlan reorder_hdr on");
	}
}

TEST(veth_links_share_a_nic_and_leave_in_any_order)
{
	static const char *const interfaces[] = { "t1", "t1.10", "t1.20" };
	static const uint16_t ids[] = { 0, 10, 20 };
	const char *links[3];
	struct ep *from, *to[3];
	char *features;

	private_pair();
	configure(rx_dev, "xdp off");
	features = strdup(sh("ethtool -k t0; ethtool -k t1"));
	from = ep_open(tx_dev);
	for (int i = 0; i < 3; i++) {
		links[i] = rx_dev = i ? add_vlan("t1", ids[i]) : rx_dev;
		to[i] = listener(GROUP);
	}

	for (int first = 0; first < 3; first++) {
		/* At boot their units start together. */
		sh("for i in t1 t1.10 t1.20; do nes-ctl set $i xdp on 2>&1 & done; wait");
		for (int left = 0; left < 3; left++) {
			CHECK(has_program("t1"));
			for (int n = left; n < 3; n++) {
				struct frame frame = numbered(n);
				int i = (first + n) % 3;

				EQUAL(xdp_setting(links[i]), 1);
				CHECK(comes_by_xdp(from,
						   i ? with_tag(frame, ids[i]) :
						       frame,
						   "t1", to[i], frame));
			}
			configure(interfaces[(first + left) % 3], "xdp off");
		}
		CHECK(!has_program("t1"));
		CHECK(!strcmp(sh("ethtool -k t0; ethtool -k t1"), features));
	}

	configure("t1.10", "xdp on");
	configure("t1.20", "xdp on");
	sh("nes-ctl del t1.10");
	CHECK(has_program("t1"));
	sh("ip link del t1.20");
	AWAIT(!has_program("t1"));
	CHECK(!strcmp(sh("ethtool -k t0; ethtool -k t1"), features));
}

TEST(veth_nics_link_comes_before_its_vlans)
{
	struct ep *from, *below, *above;
	struct ibv_flow *flow;

	private_pair();
	stay_on_this_cpu();
	configure(rx_dev, "xdp off");
	from = ep_open(tx_dev);
	below = ep_open(rx_dev);
	post_buffers(below, below->depth);
	rx_dev = add_vlan("t1", 10);
	above = listener(TEST_MAC);
	for (size_t xdp = 0; xdp < ARRAY_SIZE(modes); xdp++) {
		configure(rx_dev, modes[xdp]);
		flow = add_rule(below->qp,
				.specs = { on_vlan(TEST_MAC, 10, 0xfff) });
		send_frame(from, with_tag(numbered(1), 10));
		expect_frame(below, with_tag(numbered(1), 10));
		remove_rule(flow);

		flow = add_rule(below->qp, .flags = DONT_TRAP,
				.specs = { on_vlan(TEST_MAC, 10, 0xfff) });
		send_frame(from, with_tag(numbered(2), 10));
		expect_frame(below, with_tag(numbered(2), 10));
		expect_frame(above, numbered(2));
		remove_rule(flow);
		expect_empty(below->rcq);
	}
}

TEST(veth_sockets_on_and_below_a_vlan_share_its_groups)
{
	struct frame frame = udp_frame(GROUP, 7000, 40, 1), got;
	struct ep *from, *to;
	int fd;

	pair_with_bare_nic();
	rx_dev = add_vlan("t1", 10);
	configure(rx_dev, "xdp on");
	from = ep_open(tx_dev);
	to = listener(GROUP);
	CHECK(comes_by_xdp(from, with_tag(frame, 10), "t1", to, frame));

	fd = packet_socket("t1", ETH_P_IP);
	send_frame(from, with_tag(frame, 10));
	expect_frame(to, frame);
	do
		CHECK(readable(fd, PATIENCE_MS) && read_packet(fd, &got));
	while (memcmp(got.data, frame.data, frame.len));
	close(fd);

	fd = ip_socket("t1.10", AF_INET, SOCK_DGRAM, 7000);
	join_group(fd, "t1.10", GROUP);
	send_frame(from, with_tag(frame, 10));
	expect_frame(to, frame);
	CHECK(readable(fd, PATIENCE_MS));
	EQUAL(read(fd, got.data, sizeof(got.data)), 40);
	expect_empty(to->rcq);
}

static void check_loop_back(const char *interface)
{
	struct frame frame = udp_frame(GROUP, 7000, 40, 1);
	int fd = ip_socket(interface, AF_INET, SOCK_DGRAM, 7000);
	const char *link = add_link(interface);
	struct ep *from = ep_open(link);

	join_group(fd, interface, GROUP);
	for (size_t xdp = 0; xdp < ARRAY_SIZE(modes); xdp++) {
		configure(link, modes[xdp]);
		EQUAL(sends_by_xdp(link), xdp);
		send_frame(from, frame);
		drain_backlog();
		EQUAL(recv(fd, NULL, 0, MSG_DONTWAIT | MSG_TRUNC), 40);
		EQUAL(recv(fd, NULL, 0, MSG_DONTWAIT), -1);
	}
	close(fd);
}

TEST(veth_sockets_on_a_bond_and_its_vlan_hear_their_qps)
{
	pair_with_bare_nic();
	sh("ip -batch - <<END\n"
	   "link add bnd up type bond mode active-backup\n"
	   "link set t1 down\n"
	   "link set t1 master bnd\n"
	   "link add link bnd name bnd.10 up type vlan id 10\n"
	   "END");
	AWAIT(!strstr(sh("ip link show bnd.10"), "NO-CARRIER"));
	check_loop_back("bnd");
	check_loop_back("bnd.10");
}

TEST(veth_bond_hears_only_its_active_port)
{
	struct ep *from[2], *to;

	pair_with_bare_nic();
	sh("ip -batch - <<END\n"
	   "link add u0 up type veth peer name u1\n"
	   "link add bnd up type bond mode active-backup\n"
	   "link set t1 down\n"
	   "link set t1 master bnd\n"
	   "link set u1 master bnd\n"
	   "END");
	from[0] = ep_open(tx_dev);
	from[1] = ep_open(add_link("u0"));
	rx_dev = add_link("bnd");
	to = listener(TEST_MAC);
	for (size_t xdp = 0; xdp < ARRAY_SIZE(modes); xdp++) {
		configure(rx_dev, modes[xdp]);
		for (int active = 0; active < 2; active++) {
			const char *nic = active ? "u1" : "t1";

			sh("ip link set bnd type bond active_slave %s", nic);
			send_frame(from[!active], numbered(1));
			EQUAL(comes_by_xdp(from[active], numbered(2), nic, to,
					   numbered(2)),
			      xdp);
		}
	}

	CHECK(!has_feature("u1", "rx-vlan-offload"));
	sh("ip link set u1 nomaster");
	AWAIT(has_feature("u1", "rx-vlan-offload"));
	sh("ip link set u1 master bnd");
	CHECK(!has_feature("u1", "rx-vlan-offload"));
	sh("ip link del bnd");
	AWAIT(has_feature("t1", "rx-vlan-offload") &&
	      has_feature("u1", "rx-vlan-offload"));
}

static void expect_refusal(const char *interface, const char *reason)
{
	const char *said = sh("! nes-ctl add %s xdp on 2>&1", interface);

	if (!strstr(said, reason))
		FAIL("no '%s' in: %s", reason, said);
}

TEST(veth_what_cannot_work_is_refused_with_the_reason)
{
	pair_with_bare_nic();
	sh("ip -batch - <<END\n"
	   "link add link t1 name mvl type macvlan\n"
	   "link add link t1 name outer type vlan id 5\n"
	   "link add link outer name inner type vlan id 6\n"
	   "link add u0 type veth peer name u1\n"
	   "link add name alb type bond mode balance-alb\n"
	   "link add bnd type bond mode active-backup\n"
	   "link set u1 master bnd\n"
	   "link add dum type dummy\n"
	   "link set dum master bnd\n"
	   "END");
	expect_refusal("mvl", "macvlan's siblings");
	expect_refusal("inner", "only a NIC, a bond of NICs, or a VLAN");
	expect_refusal("alb", "balance-alb");
	expect_refusal("bnd", "no native XDP");
	sh("ip link set dum nomaster");
	configure(add_link("bnd"), "xdp on");
	expect_refusal("u1", "port of a bond that is in XDP mode");
	CHECK(!has_program("t1"));
}

TEST(veth_vlan_in_a_container_leaves_the_nic_alone)
{
	const char *link;

	pair_with_bare_nic();
	link = add_vlan("t1", 10);
	configure(link, "xdp on");
	sh("ip netns add box && ip link set t1.10 netns box");
	AWAIT(!has_program("t1"));
	CHECK(has_feature("t1", "rx-vlan-offload"));
	EQUAL(xdp_setting(link), 0);
	CHECK(strstr(sh("! ip netns exec box nes-ctl set t1.10 xdp on 2>&1"),
		     "NIC is in another network namespace"));
	sh("ip netns delete box");
}
