// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/if.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include "scenario.h"

void leave_the_host(void)
{
	new_namespace();
	spit("/proc/sys/net/ipv6/conf/default/addr_gen_mode", "1");
}

void link_up(const char *interface)
{
	/* An earlier scenario may have unplugged it. */
	if (!if_nametoindex(interface))
		spit("/sys/bus/pci/rescan", "1");
	set_interface(interface, IFLA_OPERSTATE, true);
	EQUAL(link_add(interface, interface), 0);
}

void link_down(const char *interface)
{
	EQUAL(link_delete(interface), 0);
	set_interface(interface, IFLA_OPERSTATE, false);
}

void make_pair(void)
{
	add_interface("t0", "t1");
	link_up("t0");
	link_up("t1");
}

void set_queues(const char *interface, unsigned int count)
{
	struct ethtool_channels channels = {
		.cmd = ETHTOOL_SCHANNELS,
		.rx_count = 1,
		.tx_count = count,
	};
	struct ifreq request = { .ifr_data = (void *)&channels };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	snprintf(request.ifr_name, IFNAMSIZ, "%s", interface);
	CHECK(!ioctl(fd, SIOCETHTOOL, &request));
	close(fd);
}

static bool stalled(struct pump *pump)
{
	pump_step(pump);
	return qp_counter(pump->ep->qp, "tx_stalls");
}

void stall(struct pump *pump)
{
	AWAIT(stalled(pump));
}
