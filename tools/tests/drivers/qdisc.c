// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The qdisc setting, on a veth pair */
#include "tests/traffic/numbered.h"

#define HTB(rate)                                         \
	"qdisc add dev t0 root handle 1: htb default 1\n" \
	"class add dev t0 parent 1: classid 1:1 htb quantum 1514 rate " rate

/* Returns a sink on the far end. */
static struct sink *make_pair(void)
{
	stay_on_this_cpu();
	rig_enter("");
	ip("link add t0 type veth peer name t1\n"
	   "link add v5 link t0 type vlan id 5");
	rig_up("t0 t1 v5");
	return tap_sink("t1");
}

TEST(htb_shapes_only_with_the_qdisc_setting)
{
	struct sink *sink = make_pair();
	const char *device = rig_link("t0");
	struct source *source = qp_source(device, 1000);
	uint64_t began;

	tc(HTB("4mbit"));
	EQUAL(atoi(slurp("/sys/class/infiniband/%s/qdisc", device)), 0);
	source_send(source, 200);
	sink_await(sink, source);
	EQUAL(qdisc_frames("t0"), 0);

	set_qdisc_setting(device, true);
	began = now_ms();
	source_send(source, 200);
	sink_await(sink, source);
	/* 400 ms, less the burst */
	AT_MOST(380, now_ms() - began);
	EQUAL(qdisc_frames("t0"), 200);
	EQUAL(qp_counter(source->ep->qp, TX_DROPS), 0);
}

TEST(egress_filter_applies_and_its_drops_are_counted)
{
	struct sink *sink = make_pair();
	const char *device = rig_link("t0");
	struct source *passed = qp_source(device, 100);
	struct source *dropped = qp_source(device, 100);

	tc("qdisc add dev t0 clsact\n"
	   "filter add dev t0 egress matchall action drop");
	source_send(passed, 100);

	set_qdisc_setting(device, true);
	source_send(dropped, 100);
	EQUAL(qp_counter(dropped->ep->qp, "tx_interface_drop"), 100);
	EQUAL(qp_counter(dropped->ep->qp, "tx_frames"), 0);
	EQUAL(counter(device, "tx_interface_drop"), 100);

	tc("filter del dev t0 egress");
	source_send(passed, 100);
	sink_await(sink, passed);
	EQUAL(sink->received[dropped->id], 0);
}

/* The qdisc is short, and slower than any guest, so frames are offered again. */
static void check_seen_once(const char *interface, bool with_setting)
{
	struct sink *sinks[3] = { make_pair() };
	const char *device = rig_link(interface);
	struct source *source = qp_source(device, 1000);

	tc(HTB("1mbit") "\nqdisc add dev t0 parent 1:1 pfifo limit 5");
	sinks[1] = tap_sink(interface);
	sinks[2] = sniffer_sink(device);
	for (int on = 0; on <= with_setting; on++) {
		set_qdisc_setting(device, on);
		source_send(source, 100);
		for (int i = 0; i < 3; i++)
			sink_await(sinks[i], source);
	}
	CHECK(qp_counter(source->ep->qp, "tx_stalls"));
	EQUAL(qp_counter(sinks[2]->ep->qp, RX_ALL), source->posted);
}

TEST(sniffer_and_tcpdump_see_a_frame_once)
{
	check_seen_once("t0", true);
}

/* With the setting, dev_queue_xmit() shows tcpdump each offer of a frame. */
TEST(sniffer_and_tcpdump_see_a_frame_once_on_a_vlan)
{
	check_seen_once("v5", false);
}

static void check_toggling(const char *interface, const char *qdisc)
{
	struct sink *sink = make_pair();
	struct source *source = qp_source(rig_link(interface), 1000);

	tc("%s", qdisc);
	toggle_qdisc_under(source, sink, 10);
	CHECK(qdisc_frames(interface));
	AT_MOST(qdisc_frames(interface), source->posted - 60);
}

TEST(order_holds_when_the_setting_changes_under_htb)
{
	check_toggling("t0", HTB("10mbit"));
}

TEST(order_holds_when_the_setting_changes_under_netem)
{
	check_toggling("t0",
		       "qdisc add dev t0 root netem rate 10mbit delay 9ms");
}

TEST(order_holds_when_the_setting_changes_on_a_vlan)
{
	check_toggling("v5",
		       "qdisc add dev v5 root netem rate 10mbit delay 9ms");
}
