// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The XDP kfunc, on the buffers that drivers give it in Linux 6.12 */
#include <kunit/test.h>
#include <linux/rtnetlink.h>
#include <net/busy_poll.h>
#include <net/netdev_rx_queue.h>
#include <net/xdp.h>

#include "frame/checksum.h"
#include "port/rx/source.h"

#ifdef CONFIG_INFINIBAND_NES_XDP

#define MAX_LEN 9018
#define BUFFER_SIZE 4096
#define VID 10
#define STAMP 1234567
#define NAPIS 40

struct layout {
	const char *name;
	u32 headroom;
	/* The most bytes before data_end, and in a fragment: 0 if there are none */
	u32 linear, fragment;
	/* If not 0, the size of the first fragment */
	u32 first_fragment;
};

static const struct layout layouts[] = {
	{ "ice, i40e", 192, 3072, 3072 },
	{ "i40e with legacy-rx", 0, 2048, 2048 },
	{ "ixgbe", 192, 3072 },
	{ "mlx5, one buffer", 256, 3520 },
	{ "mlx5, cyclic RQ", 256, 3520, 4096 },
	{ "mlx5, striding RQ", 256, 0, 4096 },
	{ "mlx5, striding RQ, from a page's last stride", 256, 0, 4096,
	  .first_fragment = 64 },
	{ "bnxt", 256, 3520, 4096 },
	{ "sfc", 128, 3520 },
	{ "ena", 256, 3520 },
	{ "gve", 2, 2046 },
	{ "virtio-net, small buffers", 268, 1518 },
	{ "virtio-net, mergeable buffers", 268, 1524, 1536 },
	{ "no driver's: just the headers are linear", 256, 256, 4096 },
	{ "no driver's: a header straddles two buffers", 256, 13, 4096 },
};

static const u32 lengths[] = { 60,   255,  256,	 257,  259,    260,
			       261,  1514, 1518, 2046, 3072,   3073,
			       3520, 4096, 4097, 8192, MAX_LEN };

struct rig {
	struct net_device *nic, *vlan;
	struct nes_port nic_port, vlan_port;
	struct xdp_rxq_info rxq;
	struct xdp_buff xdp;
	u8 *buffers;
	/* As on the wire, and as a port should see it */
	u8 wire[MAX_LEN], wanted[MAX_LEN];
	u32 wanted_len;
	/* What the ports answer, and what the last of them saw */
	bool takes;
	u32 calls;
	struct nes_frame_meta meta;
	bool intact;
	u8 got[MAX_LEN];
};

static bool receive(void *owner, struct nes_frame *frame)
{
	struct rig *rig = owner;

	rig->calls++;
	rig->meta = frame->meta;
	rig->intact = frame->len == rig->wanted_len &&
		      frame->head_len >=
			      min_t(u32, frame->len, NES_HEADER_WINDOW) &&
		      !memcmp(frame->head, rig->wanted, frame->head_len) &&
		      !nes_frame_read(frame, 0, rig->got, frame->len) &&
		      !memcmp(rig->got, rig->wanted, frame->len);
	nes_frame_parse(frame);
	rig->intact &= nes_checksum_ok(frame);
	return rig->takes;
}

/* UDP with right checksums. With @tagged, the VLAN's port should not see the tag. */
static void make_frame(struct rig *rig, u32 len, bool tagged)
{
	u32 tag_len = tagged ? VLAN_HLEN : 0, i;
	u8 *bytes = rig->wanted;

	len -= tag_len;
	for (i = 0; i < len; i++)
		bytes[i] = i * 7 + i / 251;
	bytes[0] = 1;
	put_unaligned_be32(ETH_P_IP << 16 | 0x4500, bytes + 12);
	put_unaligned_be16(len - ETH_HLEN, bytes + ETH_HLEN + 2);
	put_unaligned_be32(IPPROTO_UDP, bytes + ETH_HLEN + 6);
	put_unaligned_be16(len - ETH_HLEN - 20, bytes + ETH_HLEN + 24);
	nes_checksum_fill(bytes, len);
	rig->wanted_len = len;

	memcpy(rig->wire, bytes, 12);
	put_unaligned_be32(ETH_P_8021Q << 16 | 0x6000 | VID, rig->wire + 12);
	memcpy(rig->wire + 12 + tag_len, bytes + 12, len - 12);
}

/* Returns false if the driver has no layout for this length. */
static bool lay_out(struct rig *rig, const struct layout *layout, u32 len)
{
	u32 done = min(len, layout->linear), part;
	struct xdp_buff *xdp = &rig->xdp;
	struct skb_shared_info *shared;
	u8 *buffer = rig->buffers;

	if (done < len && !layout->fragment)
		return false;
	xdp_init_buff(xdp, BUFFER_SIZE, &rig->rxq);
	xdp_prepare_buff(xdp, buffer, layout->headroom, done, false);
	memset(buffer, 0xee, BUFFER_SIZE);
	memcpy(xdp->data, rig->wire, done);
	if (done == len)
		return true;

	xdp_buff_set_frags_flag(xdp);
	shared = xdp_get_shared_info_from_buff(xdp);
	shared->nr_frags = 0;
	shared->xdp_frags_size = len - done;
	do {
		buffer += BUFFER_SIZE;
		part = min(len - done, layout->fragment);
		if (layout->first_fragment && !shared->nr_frags)
			part = min(part, layout->first_fragment);
		memcpy(buffer, rig->wire + done, part);
		skb_frag_fill_page_desc(&shared->frags[shared->nr_frags++],
					virt_to_page(buffer),
					offset_in_page(buffer), part);
		done += part;
	} while (done < len);
	return true;
}

static int run(struct rig *rig)
{
	int verdict;

	rig->calls = 0;
	rig->intact = false;
	local_bh_disable();
	verdict = bpf_nes_xdp_receive((struct xdp_md *)&rig->xdp);
	local_bh_enable();
	return verdict;
}

static void add_port(struct rig *rig, struct nes_port *port,
		     struct net_device *netdev)
{
	port->netdev = netdev;
	port->owner = rig;
	port->receive = receive;
	port->xdp.source = NES_XDP_PLAIN;
	nes_bloom_init(&port->bloom);
	nes_bloom_open(&port->bloom, true);
}

static void free_rig(void *data)
{
	struct rig *rig = data;

	rtnl_lock();
	hlist_del_init_rcu(&rig->nic_port.node);
	hlist_del_init_rcu(&rig->vlan_port.xdp.vlan_node);
	rtnl_unlock();
	synchronize_net();
	free_percpu(vlan_dev_priv(rig->vlan)->vlan_pcpu_stats);
	free_netdev(rig->vlan);
	free_netdev(rig->nic);
}

/* With @on_vlan, the only port is on a VLAN of the NIC. */
static struct rig *make_rig(struct kunit *test, bool on_vlan)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	struct nes_port_xdp *xdp = &rig->vlan_port.xdp;
	struct vlan_dev_priv *vlan;

	KUNIT_ASSERT_NOT_NULL(test, rig);
	rig->buffers = kunit_kmalloc(test, 8 * BUFFER_SIZE, GFP_KERNEL);
	rig->nic = alloc_etherdev_mq(0, NAPIS);
	rig->vlan = alloc_etherdev(sizeof(*vlan));
	KUNIT_ASSERT_TRUE(test, rig->buffers && rig->nic && rig->vlan);
	vlan = vlan_dev_priv(rig->vlan);
	vlan->flags = VLAN_FLAG_REORDER_HDR;
	vlan->vlan_pcpu_stats = netdev_alloc_pcpu_stats(struct vlan_pcpu_stats);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_rig, rig),
			0);
	KUNIT_ASSERT_TRUE(test, vlan->vlan_pcpu_stats);
	rig->vlan->flags |= IFF_UP;
	rig->rxq.dev = rig->nic;
	rig->takes = true;

	add_port(rig, &rig->nic_port, rig->nic);
	add_port(rig, &rig->vlan_port, rig->vlan);
	xdp->netdev = rig->nic;
	xdp->tag = ETH_P_8021Q << 16 | VID;
	rtnl_lock();
	if (on_vlan)
		hlist_add_head_rcu(&xdp->vlan_node,
				   nes_vlan_bucket(rig->nic, xdp->tag));
	else
		hlist_add_head_rcu(&rig->nic_port.node,
				   nes_port_bucket(rig->nic));
	rtnl_unlock();
	return rig;
}

static void check_layouts(struct kunit *test, bool on_vlan)
{
	struct rig *rig = make_rig(test, on_vlan);
	const struct layout *layout;
	u64 taken = 0, counted = 0;
	const u32 *len;
	int verdict, cpu;

	for (layout = layouts; layout < layouts + ARRAY_SIZE(layouts);
	     layout++) {
		for (len = lengths; len < lengths + ARRAY_SIZE(lengths);
		     len++) {
			make_frame(rig, *len, on_vlan);
			if (!lay_out(rig, layout, *len))
				break;
			rig->takes = !rig->takes;
			taken += rig->takes;
			verdict = run(rig);
			KUNIT_EXPECT_TRUE_MSG(
				test,
				rig->calls == 1 && rig->intact &&
					verdict == (rig->takes ? XDP_DROP :
								 XDP_PASS) &&
					!memcmp(rig->xdp.data, rig->wire,
						rig->xdp.data_end -
							rig->xdp.data),
				"%s, %u bytes", layout->name, *len);
		}
	}
	for_each_possible_cpu(cpu)
		counted += u64_stats_read(
			&per_cpu_ptr(vlan_dev_priv(rig->vlan)->vlan_pcpu_stats,
				     cpu)
				 ->rx_multicast);
	KUNIT_EXPECT_EQ(test, counted, on_vlan ? taken : 0);
}

static void xdp_delivers_each_layout(struct kunit *test)
{
	check_layouts(test, false);
}

static void xdp_delivers_each_layout_to_a_vlan(struct kunit *test)
{
	check_layouts(test, true);
}

static void xdp_passes_what_is_too_short(struct kunit *test)
{
	const struct layout *layout;
	struct rig *rig;
	u32 len;
	int i;

	for (i = 0; i < 2; i++) {
		rig = make_rig(test, i);
		make_frame(rig, ETH_ZLEN, i);
		for (layout = layouts; layout < layouts + ARRAY_SIZE(layouts);
		     layout++) {
			for (len = 0; len < (i ? VLAN_ETH_HLEN + 2 : ETH_HLEN);
			     len++) {
				lay_out(rig, layout, len);
				KUNIT_EXPECT_EQ(test, run(rig), XDP_PASS);
				KUNIT_EXPECT_EQ(test, rig->calls, 0);
			}
		}
	}
}

static int stamp(const struct xdp_md *ctx, u64 *time)
{
	*time = STAMP;
	return 0;
}

static void xdp_asks_only_a_drivers_own_buffer_for_a_stamp(struct kunit *test)
{
	static const struct xdp_metadata_ops ops = { .xmo_rx_timestamp =
							     stamp };
	struct rig *rig = make_rig(test, true);
	struct xdp_rxq_info live_run;

	rig->nic->xdp_metadata_ops = &ops;
	rig->vlan_port.hw_timestamps = true;
	make_frame(rig, ETH_ZLEN, true);
	lay_out(rig, layouts, ETH_ZLEN);

	/* As from a cpumap, and from generic XDP */
	KUNIT_EXPECT_EQ(test, run(rig), XDP_DROP);
	KUNIT_EXPECT_EQ(test, rig->meta.time, 0);
	rig->xdp.rxq = &__netif_get_rx_queue(rig->nic, 0)->xdp_rxq;
	KUNIT_EXPECT_EQ(test, run(rig), XDP_DROP);
	KUNIT_EXPECT_EQ(test, rig->meta.time, 0);

	KUNIT_ASSERT_EQ(test, xdp_rxq_info_reg(&rig->rxq, rig->nic, 0, 0), 0);
	live_run = rig->rxq;
	rig->xdp.rxq = &live_run;
	KUNIT_EXPECT_EQ(test, run(rig), XDP_DROP);
	KUNIT_EXPECT_EQ(test, rig->meta.time, 0);

	rig->xdp.rxq = &rig->rxq;
	run(rig);
	KUNIT_EXPECT_EQ(test, rig->meta.time, STAMP);
	rig->vlan_port.hw_timestamps = false;
	run(rig);
	KUNIT_EXPECT_EQ(test, rig->meta.time, 0);
	xdp_rxq_info_unreg(&rig->rxq);
}

static u32 napi_ids(struct rig *rig, u32 *ids)
{
	u32 count;

	rcu_read_lock();
	count = nes_port_napi_ids(&rig->nic_port, rig->meta.napi_id, ids);
	rcu_read_unlock();
	return count;
}

static void xdp_frame_leads_busy_polling_to_its_queue(struct kunit *test)
{
	struct napi_struct *napis = kunit_kcalloc(test, NAPIS, sizeof(*napis),
						  GFP_KERNEL);
	struct rig *rig = make_rig(test, false);
	u32 ids[NES_BUSY_POLL_NAPIS], i, j;
	u64 polled = 0;

	KUNIT_ASSERT_NOT_NULL(test, napis);
	for (i = 0; i < NAPIS; i++) {
		napis[i].napi_id = MIN_NAPI_ID + i;
		list_add_tail(&napis[i].dev_list, &rig->nic->napi_list);
	}
	rig->rxq.queue_index = NAPIS - 1;
	make_frame(rig, ETH_ZLEN, false);
	lay_out(rig, layouts, ETH_ZLEN);
	run(rig);

	/* The driver names no NAPI. Missing one in all these polls has odds of 2^-140. */
	for (i = 0; i < 200; i++) {
		KUNIT_EXPECT_EQ(test, napi_ids(rig, ids), NES_BUSY_POLL_NAPIS);
		for (j = 0; j < NES_BUSY_POLL_NAPIS; j++)
			polled |= BIT_ULL(ids[j] - MIN_NAPI_ID);
	}
	KUNIT_EXPECT_EQ(test, polled, BIT_ULL(NAPIS) - 1);

	__netif_get_rx_queue(rig->nic, NAPIS - 1)->napi = &napis[NAPIS - 1];
	KUNIT_EXPECT_EQ(test, napi_ids(rig, ids), 1);
	KUNIT_EXPECT_EQ(test, ids[0], MIN_NAPI_ID + NAPIS - 1);
	INIT_LIST_HEAD(&rig->nic->napi_list);
}

static struct kunit_case nes_xdp_cases[] = {
	KUNIT_CASE(xdp_delivers_each_layout),
	KUNIT_CASE(xdp_delivers_each_layout_to_a_vlan),
	KUNIT_CASE(xdp_passes_what_is_too_short),
	KUNIT_CASE(xdp_asks_only_a_drivers_own_buffer_for_a_stamp),
	KUNIT_CASE(xdp_frame_leads_busy_polling_to_its_queue),
	{}
};

static struct kunit_suite nes_xdp_suite = {
	.name = "nes_xdp",
	.test_cases = nes_xdp_cases,
};
kunit_test_suite(nes_xdp_suite);

#endif
