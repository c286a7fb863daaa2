// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/wait.h>

#include "tests/harness/endpoint.h"

/* 8139cp has a carrier and a running queue before its first open gives it rings. */
TEST(sending_while_a_nic_is_first_opened)
{
	struct frame frame = raw_frame(TEST_MAC, 64, 0);
	const char *link;
	struct ep *ep;
	pid_t opener;

	sh("modprobe 8139cp");
	link = add_link("eth0");
	ep = ep_open(link);
	send_frame(ep, frame);
	EQUAL(counter(link, "tx_link_down"), 1);

	opener = fork();
	if (!opener) {
		sh("ip link set eth0 up && ip link set eth0 down");
		_exit(0);
	}
	while (!waitpid(opener, NULL, WNOHANG))
		send_frame(ep, frame);
	CHECK(counter(link, "tx_frames") > 0);
}
