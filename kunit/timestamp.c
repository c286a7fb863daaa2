// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Timestamps that are in the skb, and those that a driver such as igc keeps */
#include <kunit/test.h>
#include <net/busy_poll.h>

#include "port/rx/source.h"

#ifdef CONFIG_NET_RX_BUSY_POLL

static ktime_t read_stamp(struct net_device *netdev,
			  const struct skb_shared_hwtstamps *stamps,
			  bool cycles)
{
	return *(const ktime_t *)stamps->netdev_data + cycles;
}

static ktime_t hw_time(const struct nes_port *port, struct sk_buff *skb)
{
	struct nes_frame frame = { .skb = skb, .meta.napi_id = skb->napi_id };
	ktime_t time;

	rcu_read_lock();
	time = nes_skb_hw_time(port, &frame);
	rcu_read_unlock();
	return time;
}

static void only_the_receiving_nic_reads_its_stamp(struct kunit *test)
{
	static const struct net_device_ops igc = { .ndo_get_tstamp =
							   read_stamp };
	static const struct net_device_ops other;
	struct napi_struct *napi = kunit_kzalloc(test, sizeof(*napi),
						 GFP_KERNEL);
	struct nes_port *port = kunit_kzalloc(test, sizeof(*port), GFP_KERNEL);
	struct sk_buff *skb = alloc_skb(0, GFP_KERNEL);
	struct net_device *nic = alloc_etherdev(0);
	ktime_t kept = 77;

	KUNIT_ASSERT_TRUE(test, napi && port && skb && nic);
	port->netdev = nic;
	nic->netdev_ops = &igc;
	napi->napi_id = MIN_NAPI_ID;
	list_add(&napi->dev_list, &nic->napi_list);

	skb_hwtstamps(skb)->hwtstamp = 99;
	KUNIT_EXPECT_EQ(test, hw_time(port, skb), 99);

	skb_shinfo(skb)->tx_flags = SKBTX_HW_TSTAMP_NETDEV;
	skb_hwtstamps(skb)->netdev_data = &kept;
	skb->napi_id = MIN_NAPI_ID + 1;
	KUNIT_EXPECT_EQ(test, hw_time(port, skb), 0);
	skb->napi_id = MIN_NAPI_ID;
	KUNIT_EXPECT_EQ(test, hw_time(port, skb), 77);
	nic->netdev_ops = &other;
	KUNIT_EXPECT_EQ(test, hw_time(port, skb), 0);

	list_del(&napi->dev_list);
	free_netdev(nic);
	kfree_skb(skb);
}

static struct kunit_case nes_timestamp_cases[] = {
	KUNIT_CASE(only_the_receiving_nic_reads_its_stamp), {}
};

static struct kunit_suite nes_timestamp_suite = {
	.name = "nes_timestamp",
	.test_cases = nes_timestamp_cases,
};
kunit_test_suite(nes_timestamp_suite);

#endif
