// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sending by XDP, and changing the mode or a bond under traffic */
#include <sys/wait.h>

#include "mode.h"
#include "tests/traffic/numbered.h"

#define BATCH 16
#define NUMBER_AT 14

/* A tap on the sender sees skbs, and no XDP frames. */
static void expect_path(struct ep *from, struct ep *to, const char *path)
{
	int tap = packet_socket(interface_of(tx_dev), ETH_P_ALL);
	const char *entry;
	bool seen = false;
	char wanted[32];
	struct frame got;

	send_frame(from, raw_frame(TEST_MAC, 64, 0));
	expect_frame(to, raw_frame(TEST_MAC, 64, 0));
	while (read_packet(tap, &got))
		seen |= is_test_frame(got.data);
	close(tap);
	EQUAL(seen, !!strcmp(path, "xdp"));

	entry = sh("rdma -dd res show qp link %s/1", tx_dev);
	snprintf(wanted, sizeof(wanted), "path %s", path);
	if (!strstr(entry, wanted))
		FAIL("no '%s' in: %s", wanted, entry);
}

TEST(qdisc_and_traffic_classes_make_sends_skbs)
{
	struct ep *from = ep_open(tx_dev), *to = listener(TEST_MAC);

	expect_path(from, to, "xdp");
	configure(tx_dev, "qdisc on");
	expect_path(from, to, "qdisc");
	configure(tx_dev, "qdisc off");
	expect_path(from, to, "xdp");
	sh("tc qdisc add dev v0 root mqprio num_tc 2 map 0 1 queues 1@0 1@1 hw 0");
	expect_path(from, to, "netdev");
	sh("tc qdisc del dev v0 root");
	expect_path(from, to, "xdp");
}

/* Post the frames with the numbers from @first, and wait until they are done. */
static void send_batch(struct ep *from, uint32_t first)
{
	struct frame frame = raw_frame(TEST_MAC, 64, 0);
	struct ibv_send_wr wrs[BATCH], *bad;
	struct ibv_sge sges[BATCH];

	for (uint32_t i = 0, number = first; i < BATCH; i++, number++) {
		memcpy(frame.data + NUMBER_AT, &number, sizeof(number));
		memcpy(ep_buffer(from, i), frame.data, frame.len);
		sges[i] = ep_sge(from, ep_buffer(from, i), frame.len);
		wrs[i] = (struct ibv_send_wr){
			.next = i + 1 < BATCH ? &wrs[i + 1] : NULL,
			.sg_list = &sges[i],
			.num_sge = 1,
			.opcode = IBV_WR_SEND,
			.send_flags = i + 1 < BATCH ? 0 : IBV_SEND_SIGNALED,
		};
	}
	EQUAL(ibv_post_send(from->qp, wrs, &bad), 0);
	EQUAL(next_wc(from->scq).status, IBV_WC_SUCCESS);
}

static uint32_t number_of(struct ep *to, struct ibv_wc wc)
{
	uint32_t number;

	EQUAL(wc.status, IBV_WC_SUCCESS);
	EQUAL(wc.byte_len, 64);
	memcpy(&number, ep_buffer(to, wc.wr_id) + NUMBER_AT, sizeof(number));
	return number;
}

static struct ep *deep_listener(void)
{
	struct ep *to = ep_open(rx_dev, .depth = 2048, .slot = 64);

	post_buffers(to, to->depth);
	EQUAL(attach(to->qp, TEST_MAC), 0);
	return to;
}

/* A count of the driver's, whose name has the queue's number for %d */
static uint64_t queue_count(const char *interface, const char *format,
			    int queue)
{
	char name[64];

	snprintf(name, sizeof(name), format, queue);
	return atoll(
		sh("ethtool -S %s | sed -n 's/^ *%s: //p'", interface, name));
}

static void check_order_across_cpus(const char *interface, const char *count)
{
	struct ep *from = ep_open(tx_dev), *to = deep_listener();
	uint64_t before[2];

	for (int queue = 0; queue < 2; queue++)
		before[queue] = queue_count(interface, count, queue);
	for (uint32_t i = 0; i < to->depth / BATCH; i++) {
		move_to_cpu(i % 2);
		send_batch(from, i * BATCH);
	}
	for (uint32_t i = 0; i < to->depth; i++)
		EQUAL(number_of(to, next_wc(to->rcq)), i);
	for (int queue = 0; queue < 2; queue++)
		AWAIT(queue_count(interface, count, queue) > before[queue]);
}

TEST(order_holds_across_cpus_on_igb)
{
	check_order_across_cpus("v0", "tx_queue_%d_packets");
}

/*
 * QEMU's igb sends a frame as soon as it is rung, so none could overtake. A
 * veth's frames wait in its peer's queues, here for two threads.
 */
TEST(veth_order_holds_across_cpus)
{
	private_pair();
	sh("ethtool -L t0 rx 2 && ethtool -L t1 rx 2");
	sh("unshare -m sh -c 'mount -t sysfs none /sys && echo 1 >/sys/class/net/t1/threaded'");
	check_order_across_cpus("t1", "rx_queue_%d_xdp_packets");
}

static void take_each_once(struct ep *to, uint8_t *seen, uint32_t sent)
{
	struct ibv_wc wc;

	while (ibv_poll_cq(to->rcq, 1, &wc)) {
		uint32_t number = number_of(to, wc);

		CHECK(number < sent);
		EQUAL(seen[number]++, 0);
		post_buffers(to, 1);
	}
}

/* On CPU 1, with the devices' names in $TX and $RX */
static pid_t start(const char *command)
{
	pid_t pid = fork();

	CHECK(pid >= 0);
	if (pid)
		return pid;
	move_to_cpu(1);
	setenv("TX", tx_dev, 1);
	setenv("RX", rx_dev, 1);
	sh("{ %s; } 2>&1", command);
	exit(0);
}

static bool has_ended(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, WNOHANG) != pid)
		return false;
	EQUAL(status, 0);
	return true;
}

/*
 * Send until a frame that was sent after @command arrives. A change may lose frames
 * in the driver. None may come twice, or damaged.
 */
static void change_under_traffic(struct ep *from, struct ep *to,
				 const char *command)
{
	static uint8_t seen[1 << 24];
	static uint32_t sent;
	uint32_t fresh = UINT32_MAX;
	uint64_t end = 0;
	pid_t pid = start(command);

	while (fresh >= sent || !memchr(seen + fresh, 1, sent - fresh)) {
		if (!end && has_ended(pid)) {
			fresh = sent;
			end = now_ms() + PATIENCE_MS;
		}
		if (end && now_ms() > end)
			FAIL("nothing arrives after: %s", command);
		CHECK(sent + BATCH <= sizeof(seen));
		send_batch(from, sent);
		sent += BATCH;
		usleep(1000);
		take_each_once(to, seen, sent);
	}
	EQUAL(counter(tx_dev, "tx_bad_request"), 0);
}

static void check_toggling(int rounds)
{
	struct ep *from = ep_open(tx_dev), *to = deep_listener();

	while (rounds--) {
		change_under_traffic(from, to, "nes-ctl set $RX xdp off");
		change_under_traffic(from, to, "nes-ctl set $TX xdp off");
		change_under_traffic(from, to, "nes-ctl set $RX xdp on");
		change_under_traffic(from, to, "nes-ctl set $TX xdp on");
	}
}

TEST(toggling_under_traffic_on_igb)
{
	check_toggling(1);
}

TEST(veth_toggling_under_traffic)
{
	private_pair();
	check_toggling(2);
}

/* Each frame must arrive once and in order. The host gets them too. */
static void change_without_loss(struct source *source, const char *command)
{
	struct sink *sink = qp_sink(rx_dev, SOURCE_DEPTH, 0);
	bool ended;
	pid_t pid;

	EQUAL(attach(sink->ep->qp, TEST_MAC), 0);
	sink->next[source->id] = sink->received[source->id] = source->posted;
	move_to_cpu(0);
	pid = start(command);
	do {
		ended = has_ended(pid);
		source_send(source, SOURCE_DEPTH / 2);
		sink_await(sink, source);
	} while (!ended);
	ep_close(sink->ep);
}

/* The NIC's link keeps the program attached, so the driver drops nothing. */
TEST(veth_vlan_changes_its_mode_without_loss)
{
	private_pair();
	sh("for i in 0 1; do ip link add link t$i name t$i.9 up type vlan id 9 || exit; done");
	tx_dev = add_link("t0.9");
	rx_dev = add_link("t1.9");
	change_without_loss(
		qp_source(tx_dev, 100),
		"for i in $(seq 10); do nes-ctl set $RX xdp on && nes-ctl set $RX xdp off || exit; done");
}

/* Between VLANs on the bonds b0 and b1, for the pairs p0-p1 and q0-q1 to join */
static void link_bonds(const char *tx_mode, const char *rx_mode)
{
	new_namespace();
	sh("ip link add p0 type veth peer name p1");
	sh("ip link add q0 type veth peer name q1");
	for (int i = 0; i < 2; i++) {
		sh("ip link add b%d address 02:00:00:00:0b:0%d up type bond miimon 20 mode %s",
		   i, i, i ? rx_mode : tx_mode);
		sh("ip link add link b%d name b%d.9 up type vlan id 9", i, i);
	}
	tx_dev = add_link("b0.9");
	rx_dev = add_link("b1.9");
	configure(tx_dev, "xdp on");
	configure(rx_dev, "xdp on");
}

/* Each frame must arrive once. Those on the new port may overtake. */
static void change_without_order(const char *command)
{
	static uint8_t seen[1 << 24];
	struct ep *from = ep_open(tx_dev), *to = deep_listener();
	pid_t pid = start(command);
	uint32_t sent = 0;
	bool ended;

	do {
		ended = has_ended(pid);
		CHECK(sent + BATCH <= sizeof(seen));
		memset(seen + sent, 0, BATCH);
		send_batch(from, sent);
		sent += BATCH;
		AWAIT((take_each_once(to, seen, sent),
		       !memchr(seen + sent - BATCH, 0, BATCH)));
	} while (!ended);
	ep_close(from);
	ep_close(to);
}

/* @first is the active port of the sender's bond, and the receiver hears both. */
static void check_release(const char *bond, const char *first,
			  const char *second)
{
	const char *const ports[] = { first, second };
	struct source *source = qp_source(tx_dev, 100);
	char command[400];

	for (int i = 0; i < 2; i++) {
		snprintf(
			command, sizeof(command),
			"ip link set %1$s nomaster && ip link set %1$s master %2$s && until ip -d link show %1$s | grep -q 'mii_status UP'; do sleep 0.1; done",
			ports[i], bond);
		change_without_loss(source, command);
		snprintf(
			command, sizeof(command),
			"ip link set %2$s type bond active_slave %1$s && ip link set %2$s type bond active_slave %3$s",
			ports[i], bond, ports[!i]);
		change_without_order(command);
		CHECK(sends_by_xdp(tx_dev));
	}
}

TEST(veth_bond_releases_and_fails_over_without_loss)
{
	link_bonds("active-backup", "balance-xor");
	sh("for port in p1 q1 p0 q0; do ip link set $port master b${port#?} || exit; done");
	AWAIT(!strstr(sh("ip link show type vlan"), "NO-CARRIER"));
	check_release("b0", "p0", "q0");
}

/* q0 takes no XDP frames, since its peer has neither a program nor GRO. */
TEST(veth_failover_changes_the_send_path)
{
	struct ep *from, *to;

	link_bonds("active-backup", "balance-xor");
	sh("ip link set q1 up && for port in p1 p0 q0; do ip link set $port master b${port#?} || exit; done");
	AWAIT(!strstr(sh("ip link show"), "NO-CARRIER"));
	from = ep_open(tx_dev);
	to = listener(TEST_MAC);
	expect_path(from, to, "xdp");
	sh("until ip link set b0 type bond active_slave q0; do sleep 0.1; done");
	send_frame(from, raw_frame(TEST_MAC, 64, 0));
	CHECK(!sends_by_xdp(tx_dev));
	sh("ip link set b0 type bond active_slave p0");
	expect_path(from, to, "xdp");
}

/* For the suite xdp-stacked. An igb is reset while it is still the bond's choice. */
TEST(nic_bond_releases_and_fails_over_without_loss)
{
	sh("ip link set bond0 type bond active_slave igb0");
	check_release("bond0", "igb0", "igb2");
}

static void check_bond_changes(const char *mode)
{
	static const char *const changes[] = {
		"ip link set p0 master b0 && ip link set p1 master b1",
		"ip link set q0 master b0 && ip link set q1 master b1",
		"ip link set p0 down",
		"ip link set p0 up",
		"ip link set q0 nomaster && ip link set q1 nomaster",
		"ip link set q0 master b0 && ip link set q1 master b1",
		"ip link del p0",
	};
	struct ep *from, *to;

	link_bonds(mode, mode);
	from = ep_open(tx_dev);
	to = deep_listener();

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		change_under_traffic(from, to, changes[i]);
		CHECK(xdp_setting(tx_dev) && xdp_setting(rx_dev));
	}
	AWAIT(sends_by_xdp(tx_dev));
	change_under_traffic(from, to, ":");
	configure(rx_dev, "xdp off");
	CHECK(has_feature("q1", "rx-vlan-offload"));
}

TEST(veth_active_backup_bond_changes_under_traffic)
{
	check_bond_changes("active-backup");
}

TEST(veth_lacp_bond_changes_under_traffic)
{
	check_bond_changes("802.3ad lacp_rate fast");
}
