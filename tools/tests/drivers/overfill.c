// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Queues that stop no sender: frames pass them in order, or are counted. */
#include "tests/traffic/numbered.h"

#define MAX_BACKLOG "/proc/sys/net/core/netdev_max_backlog"

struct senders {
	struct source *qps[MAX_SOURCES];
	int count;
};

static struct senders open_senders(const char *device, int count, uint32_t len)
{
	struct senders all = { .count = count };

	for (int i = 0; i < count; i++)
		all.qps[i] = qp_source(device, len);
	return all;
}

static void limit_all(struct senders *all, uint32_t rate, uint32_t burst)
{
	struct ibv_qp_rate_limit_attr attr = { .rate_limit = rate,
					       .max_burst_sz = burst };

	for (int i = 0; i < all->count; i++)
		EQUAL(ibv_modify_qp_rate_limit(all->qps[i]->ep->qp, &attr), 0);
}

static bool all_sent(struct senders *all, uint32_t each)
{
	bool done = true;

	for (int i = 0; i < all->count; i++) {
		struct source *qp = all->qps[i];

		source_post(qp, each - qp->posted);
		done &= qp->posted == each && source_idle(qp);
	}
	return done;
}

static void expect_all(struct senders *all, struct sink *sink, uint32_t each)
{
	AWAIT(all_sent(all, each));
	for (int i = 0; i < all->count; i++) {
		EQUAL(qp_counter(all->qps[i]->ep->qp, TX_DROPS), 0);
		sink_await(sink, all->qps[i]);
	}
}

/* Returns a sink on the far end. */
static struct sink *make_pair(void)
{
	rig_enter("");
	ip("link add t0 type veth peer name t1");
	rig_up("t0 t1");
	return tap_sink("t1");
}

TEST(overfill_spares_netem_below_an_ipvlan)
{
	struct sink *sink;
	struct senders all;

	stay_on_this_cpu();
	sink = make_pair();
	ip("link add top link t0 type ipvlan mode l2");
	rig_up("top");
	tc("qdisc add dev t0 root netem rate 5mbit limit 1000");
	all = open_senders(rig_link("top"), 12, 500);
	expect_all(&all, sink, 250);
}

static const char *shaped_link(const char *leaf)
{
	const char *device = rig_link("t0");

	tc("qdisc add dev t0 root handle 1: tbf rate 5mbit burst 5k limit 1m\n"
	   "qdisc add dev t0 parent 1:1 %s",
	   leaf);
	set_qdisc_setting(device, true);
	return device;
}

TEST(overfill_spares_sfq_below_tbf)
{
	struct sink *sink;
	struct senders all;

	stay_on_this_cpu();
	sink = make_pair();
	all = open_senders(shaped_link("sfq"), 2, 500);
	expect_all(&all, sink, 1000);
}

/* nes cannot read SFQ's limit. It drops from the head, and answers NET_XMIT_CN. */
TEST(overfill_of_a_short_sfq_is_counted)
{
	const char *device;
	struct senders all;
	uint64_t dropped;

	make_pair();
	device = shaped_link("sfq depth 4 headdrop");
	all = open_senders(device, 1, 1500);
	AWAIT(all_sent(&all, 200));
	dropped = counter(device, "tx_interface_drop");
	CHECK(dropped);
	EQUAL(counter(device, "tx_frames"), 200 - dropped);
	AWAIT(qdisc_frames("t0") == 200 - dropped);
}

TEST(overfill_spares_a_qdisc_below_a_tunnel)
{
	struct sink *sink;
	struct senders all;

	if (!*sh("modinfo -n vxlan 2>/dev/null || :"))
		test_skip("the kernel has no VXLAN");
	stay_on_this_cpu();
	sink = make_pair();
	ip("address add 192.0.2.1/24 dev t0\n"
	   "neighbour add 192.0.2.2 lladdr 02:00:00:00:00:02 dev t0\n"
	   "link add top type vxlan id 1 remote 192.0.2.2 dstport 4789");
	rig_up("top");
	tc("qdisc add dev t0 root netem rate 5mbit limit 100");
	all = open_senders(rig_link("top"), 2, 1000);
	expect_all(&all, sink, 250);
}

/* s0's qdisc keeps the first frames for good. */
TEST(overfill_of_one_port_does_not_stop_a_bridge)
{
	struct sink *sink = make_pair();
	struct senders all;

	ip("link add top type bridge\n"
	   "link add s0 type veth peer name s1\n"
	   "link set t0 master top\n"
	   "link set s0 master top");
	rig_up("s0 s1 top");
	tc("qdisc add dev s0 root netem delay 200s limit 8");
	all = open_senders(rig_link("top"), 1, 100);
	expect_all(&all, sink, 500);
}

/* The first burst spends the credit, so that timers send the rest, all at once. */
TEST(overfill_spares_the_backlog_of_lo)
{
	const char *device;
	struct senders all;

	stay_on_this_cpu();
	rig_enter("");
	rig_up("lo");
	device = rig_link("lo");
	all = open_senders(device, 32, 100);
	limit_all(&all, 1, 6400);
	for (int i = 0; i < all.count; i++)
		source_post(all.qps[i], SOURCE_DEPTH);
	limit_all(&all, 500, 6400);
	AWAIT(all_sent(&all, 2 * SOURCE_DEPTH));
	EQUAL(counter(device, "tx_frames"), 32 * 2 * SOURCE_DEPTH);
	EQUAL(atoi(slurp(NET "/lo/statistics/rx_packets")),
	      32 * 2 * SOURCE_DEPTH);
}

/* lo reports success for a frame that the backlog refuses. */
TEST(overfill_of_a_short_backlog_is_counted)
{
	char *usual = strdup(slurp(MAX_BACKLOG));
	const char *device;
	struct source *qp;
	uint64_t arrived;

	/* The setting shows only in the first namespace. */
	rig_enter("");
	rig_up("lo");
	device = rig_link("lo");
	qp = qp_source(device, 100);
	sh("nsenter -n -t %d sh -c 'echo 4 >" MAX_BACKLOG "'", getppid());
	source_post(qp, 32);
	sh("nsenter -n -t %d sh -c 'echo %d >" MAX_BACKLOG "'", getppid(),
	   atoi(usual));
	AWAIT(source_idle(qp));
	arrived = atoi(slurp(NET "/lo/statistics/rx_packets"));
	CHECK(arrived < 32);
	EQUAL(counter(device, "tx_frames"), arrived);
	EQUAL(counter(device, "tx_bytes"), 100 * arrived);
	EQUAL(counter(device, "tx_interface_drop"), 32 - arrived);
}

TEST(order_holds_when_a_paced_sender_changes_cpu)
{
	struct sink *sink = make_pair();
	struct senders all = open_senders(rig_link("t0"), 2, 100);
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	if (cpus < 2)
		test_skip("there is one CPU");
	limit_all(&all, 4000, 0);
	for (int round = 0; round < 400; round++) {
		move_to_cpu(round % cpus);
		for (int i = 0; i < 8; i++)
			source_post(all.qps[i % 2], 4);
		sink_poll(sink);
	}
	expect_all(&all, sink, 400 * 16);
}
