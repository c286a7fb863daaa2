// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hw_timestamps in XDP mode. igb makes a stamp, and veth gives it to XDP. */
#include <net/if.h>
#include <linux/net_tstamp.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include "mode.h"
#include "relay.h"

#define PTP_MAC "01:1b:19:00:00:00"

static void stamp_on_v1(int filter)
{
	struct hwtstamp_config config = { .rx_filter = filter };
	struct ifreq request = { .ifr_name = "v1",
				 .ifr_data = (void *)&config };
	int fd = packet_socket("v1", 0);

	CHECK(!ioctl(fd, SIOCSHWTSTAMP, &request));
	close(fd);
}

TEST(completion_has_the_stamp_that_the_driver_gives_xdp)
{
	struct frame sync = raw_frame(PTP_MAC, RELAY_CUT + 64, 0);
	struct ibv_cq_ex *cq;
	struct ep *to;
	uint64_t stamp;

	if (!*sh("modinfo -n cls_bpf 2>/dev/null || :"))
		test_skip("this kernel has no cls_bpf");
	memcpy(sync.data + 12, "\x88\xf7\x00\x02", 4);
	sh("ip link add s0 index %d up type veth peer name s1", RELAY_IFINDEX);
	sh("ip link set s1 up && tc qdisc add dev v1 ingress");
	sh("tc filter add dev v1 ingress bpf da object \"$NES_TEST_RELAY\" section tc 2>&1");
	rx_dev = add_link("s1");
	configure(rx_dev, "hw_timestamps on");
	to = ep_open(rx_dev, .wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP);
	cq = (struct ibv_cq_ex *)to->rcq;
	post_buffers(to, 1);
	EQUAL(attach(to->qp, PTP_MAC), 0);
	open_all_filters("v1");
	stamp_on_v1(HWTSTAMP_FILTER_PTP_V2_L2_EVENT);

	send_frame(ep_open(tx_dev), sync);
	AWAIT(!ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}));
	memcpy(&stamp, ep_buffer(to, cq->wr_id) + ETH_HLEN, sizeof(stamp));
	EQUAL(xdp_setting(rx_dev), 1);
	EQUAL(ibv_wc_read_completion_ts(cq), stamp);
	ibv_end_poll(cq);

	stamp_on_v1(HWTSTAMP_FILTER_NONE);
	sh("tc qdisc del dev v1 ingress && ip link del s0");
}
