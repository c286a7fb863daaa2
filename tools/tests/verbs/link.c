// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The device follows its interface. */

#include "tests/harness/endpoint.h"

static struct ibv_port_attr port_of(struct ep *ep)
{
	struct ibv_port_attr attr;

	EQUAL(ibv_query_port(ep->context, 1, &attr), 0);
	return attr;
}

static void expect_gid(struct ep *ep, int index, const char *text)
{
	union ibv_gid gid, wanted = gid_of(text);

	EQUAL(ibv_query_gid(ep->context, 1, index, &gid), 0);
	CHECK(!memcmp(&gid, &wanted, sizeof(gid)));
}

TEST(veth_port_follows_state_mtu_and_mac)
{
	struct ep *ep;

	private_pair();
	ep = ep_open(tx_dev);
	EQUAL(port_of(ep).state, IBV_PORT_ACTIVE);
	EQUAL(port_of(ep).link_layer, IBV_LINK_LAYER_ETHERNET);
	EQUAL(port_of(ep).active_mtu, IBV_MTU_1024);

	sh("ip link set t1 down");
	EQUAL(next_event(ep->context), IBV_EVENT_PORT_ERR);
	EQUAL(port_of(ep).state, IBV_PORT_DOWN);
	send_frame(ep, raw_frame(TEST_MAC, 64, 0));
	EQUAL(counter(tx_dev, "tx_link_down"), 1);
	EQUAL(counter(tx_dev, "tx_frames"), 0);

	sh("ip addr flush t0 && ip link set t1 up");
	EQUAL(next_event(ep->context), IBV_EVENT_PORT_ACTIVE);
	EQUAL(port_of(ep).state, IBV_PORT_ACTIVE);

	sh("ip link set t0 mtu 9000 address 02:11:22:33:44:55");
	EQUAL(next_event(ep->context), IBV_EVENT_LID_CHANGE);
	EQUAL(port_of(ep).active_mtu, IBV_MTU_4096);
	expect_gid(ep, 0, "211:2233:4455::");
	expect_gid(ep, 1, "fe80::11:22ff:fe33:4455");
}

TEST(veth_interface_drops_are_counted)
{
	struct ep *ep;

	private_pair();
	sh("ip link set t1 mtu 1000");
	ep = ep_open(tx_dev);
	send_frame(ep, raw_frame(TEST_MAC, 1400, 0));
	send_frame(ep, raw_frame(TEST_MAC, 900, 0));
	EQUAL(counter(tx_dev, "tx_interface_drop"), 1);
	EQUAL(counter(tx_dev, "tx_frames"), 1);
	EQUAL(counter(tx_dev, "tx_bytes"), 900);
}

TEST(veth_removal_flushes_and_frees)
{
	struct ibv_sge sge;
	struct ep *ep;

	private_pair();
	ep = listener("239.1.2.3");
	sge = ep_sge(ep, ep->out, 64);
	sh("rdma link delete %s", rx_dev);
	EQUAL(next_event(ep->context), IBV_EVENT_DEVICE_FATAL);
	CHECK(!strstr(slurp("/proc/net/dev_mcast"), "01005e010203"));

	for (uint64_t i = 0; i < ep->depth; i++) {
		struct ibv_wc wc = next_wc(ep->rcq);

		CHECK(wc.wr_id == i && wc.status == IBV_WC_WR_FLUSH_ERR);
	}
	EQUAL(post_send(ep->qp, 0, &sge, 1, 0), 0);
	EQUAL(next_wc(ep->scq).status, IBV_WC_WR_FLUSH_ERR);
	ep_close(ep);
}

TEST(veth_links_have_distinct_guids)
{
	struct ibv_context *base, *vlan;

	private_pair();
	sh("ip link add link t0 name t0v type vlan id 7");
	base = open_device(tx_dev);
	vlan = open_device(add_link("t0v"));
	CHECK(ibv_get_device_guid(base->device));
	CHECK(ibv_get_device_guid(base->device) !=
	      ibv_get_device_guid(vlan->device));
}
