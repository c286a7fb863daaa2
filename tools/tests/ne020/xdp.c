// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Native XDP: each verdict, on the interface's queue and on an IMA queue */
#include <linux/bpf.h>
#include <linux/if_link.h>
#include <net/if.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "model.h"

/* The first group goes to an IMA queue, and the second cannot. */
static const char *const groups[] = { TEST_MAC, "33:33:00:00:01:02" };

/*
 * Give rx_dev a program that returns @action for frames of TEST_ETHERTYPE, and
 * redirects to its own interface. Closing the result detaches it.
 */
static int try_program(int action)
{
	int ifindex = if_nametoindex(interface_of(rx_dev)), link;
	const struct bpf_insn program[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, XDP_PASS },
		{ BPF_LDX | BPF_MEM | BPF_W, 2, 1,
		  offsetof(struct xdp_md, data), 0 },
		{ BPF_LDX | BPF_MEM | BPF_W, 3, 1,
		  offsetof(struct xdp_md, data_end), 0 },
		{ BPF_ALU64 | BPF_ADD | BPF_K, 2, 0, 0, 14 },
		{ BPF_JMP | BPF_JGT | BPF_X, 2, 3, 5, 0 },
		{ BPF_LDX | BPF_MEM | BPF_B, 2, 2, -1, 0 },
		{ BPF_JMP | BPF_JNE | BPF_K, 2, 0, 3, TEST_ETHERTYPE & 0xff },
		{ BPF_ALU64 | BPF_MOV | BPF_K, 1, 0, 0, ifindex },
		{ BPF_ALU64 | BPF_MOV | BPF_K, 2, 0, 0, 0 },
		action == XDP_REDIRECT ?
			(struct bpf_insn){ BPF_JMP | BPF_CALL, 0, 0, 0,
					   BPF_FUNC_redirect } :
			(struct bpf_insn){ BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0,
					   action },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	union bpf_attr attr;
	int fd;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_XDP;
	attr.insns = (uintptr_t)program;
	attr.insn_cnt = ARRAY_SIZE(program);
	attr.license = (uintptr_t) "GPL";
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	CHECK(fd >= 0);

	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = fd;
	attr.link_create.target_ifindex = ifindex;
	attr.link_create.attach_type = BPF_XDP;
	attr.link_create.flags = XDP_FLAGS_DRV_MODE;
	link = syscall(SYS_bpf, BPF_LINK_CREATE, &attr, sizeof(attr));
	close(fd);
	return link;
}

static int program(int action)
{
	int link = try_program(action);

	CHECK(link >= 0);
	return link;
}

static struct ep *in_both_groups(const char *device)
{
	struct ep *ep = ep_open(
		device, .create_flags = IBV_QP_CREATE_BLOCK_SELF_MCAST_LB);

	post_buffers(ep, ep->depth);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		EQUAL(attach(ep->qp, groups[i]), 0);
	return ep;
}

TEST(card_xdp_drops_and_passes)
{
	static const char *const counts[] = {
		[XDP_ABORTED] = "rx_xdp_errors", [XDP_DROP] = "rx_xdp_drop"
	};
	struct ep *to = in_both_groups(rx_dev), *from = ep_open(tx_dev);

	for (int action = XDP_ABORTED; action <= XDP_DROP; action++) {
		uint64_t before = statistic(rx_dev, counts[action]);
		int link = program(action);

		for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
			send_frame(from, raw_frame(groups[i], 64, i));
		AWAIT(statistic(rx_dev, counts[action]) == before + 2);
		close(link);
	}
	program(XDP_PASS);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		cross(from, to, raw_frame(groups[i], 1514, i));
		cross(from, to, with_tag(raw_frame(groups[i], 64, i), 0x2005));
	}
}

static void expect_echoes(int action, const char *count)
{
	struct ep *to = in_both_groups(rx_dev);
	struct ep *from = in_both_groups(tx_dev);
	uint64_t before = statistic(rx_dev, count);

	program(action);
	for (int i = 0; i < 6; i++) {
		struct frame frame = raw_frame(groups[i % 2], 64 + 290 * i, i);

		cross(from, from, frame);
	}
	AWAIT(statistic(rx_dev, count) == before + 6);
	expect_empty(to->rcq);
}

TEST(card_xdp_sends_frames_back)
{
	expect_echoes(XDP_TX, "rx_xdp_tx");
}

TEST(card_xdp_redirects_and_takes_redirected_frames)
{
	expect_echoes(XDP_REDIRECT, "tx_xdp_xmit");
}

TEST(card_xdp_needs_frames_that_fit_a_page)
{
	const char *interface = interface_of(rx_dev);
	int link = program(XDP_PASS);

	sh("! ip link set %s mtu 9000 2>&1", interface);
	close(link);
	sh("ip link set %s mtu 9000", interface);
	link = try_program(XDP_PASS);
	sh("ip link set %s mtu 1500", interface);
	EQUAL(link, -1);
}

/* The ring fills, XDP_TX fails, and the stack can send again afterwards. */
TEST(card_xdp_shares_a_full_send_queue)
{
	struct ep *to = in_both_groups(rx_dev);
	struct ep *from = ep_open(tx_dev, .depth = 1024);
	uint64_t errors = statistic(rx_dev, "rx_xdp_errors");
	uint64_t sent = statistic(rx_dev, "rx_xdp_tx");

	program(XDP_TX);
	tell("card1 hold-sends");
	/* For a second after a change of MTU, the card discards what overfills a ring. */
	send_burst(from, raw_frame(TEST_MAC, 200, 0), 300);
	AWAIT(statistic(rx_dev, "rx_xdp_tx") >= sent + 300);
	send_burst(from, raw_frame(TEST_MAC, 200, 0), 300);
	AWAIT(statistic(rx_dev, "rx_xdp_errors") >= errors + 600 - 511);
	tell("card1 heal");
	sh("busybox ping -c 1 -w 30 -I %s 192.0.2.9", interface_of(rx_dev));
	expect_empty(to->rcq);
}

TEST(in_xdp_mode_a_qp_with_no_ima_queue_sends_by_xdp)
{
	struct ep *to = in_both_groups(tx_dev), *from;
	uint64_t before = statistic(rx_dev, "tx_xdp_xmit");

	for (int i = 0; i < 5; i++)
		from = ep_open(rx_dev);
	cross(from, to, raw_frame(TEST_MAC, 1514, 0));
	expect_shown(from, "path xdp ");
	EQUAL(statistic(rx_dev, "tx_xdp_xmit"), before + 1);
}
