/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The port interface: what the verbs layer needs from the interface below it.
 * Every port has a net_device, and can do everything through that. A port with
 * hardware of its own takes over what it can through its operations.
 */
#ifndef NES_PORT_H
#define NES_PORT_H

#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/uio.h>
#include <rdma/nes-abi.h>

struct nes_filter;
struct nes_port;
struct nes_qp;

/* The most requests that an engine holds at once. A power of two below 64. */
#define NES_SEND_WINDOW 32

/* A send request that has passed its checks. The bytes are still the user's. */
struct nes_send {
	u32 len;
	u32 count;
	/* enum nes_wqe_flags */
	u32 flags;
	/* It fits the MTU only if it has a VLAN tag */
	bool needs_tag;
	/* In vmalloc space. An empty segment has no address. */
	struct kvec segs[NES_MAX_SGE];
};

/* Sends the frames of one QP, in order. */
struct nes_send_engine {
	/* What "rdma res show qp -dd" gives as the path */
	const char *name;
	/*
	 * Take one frame: 0, -EAGAIN to be asked again later, or -EMSGSIZE. The
	 * segments stay valid until push reports it, or drain or stop returns.
	 * Runs under sq.lock and RCU.
	 */
	int (*queue)(struct nes_qp *qp, const struct nes_send *send);
	/*
	 * Start what is queued. Returns how many of the oldest frames have been
	 * sent or dropped, and counted, since the last call. It is called again
	 * soon while any remain, or at nes_sq_resume(). Runs like queue.
	 */
	u32 (*push)(struct nes_qp *qp);
	/*
	 * Optional. Wait until no frame queued so far needs its segments. Runs
	 * beside any other operation.
	 */
	void (*drain)(struct nes_qp *qp);
	/* Forget all frames. May sleep; queue and push do not run meanwhile. */
	void (*stop)(struct nes_qp *qp);
};

/* All are optional, may sleep, and cannot fail: the netdev is always there. */
struct nes_port_ops {
	/* May give a new QP another engine. */
	void (*attach_qp)(struct nes_qp *qp);
	void (*detach_qp)(struct nes_qp *qp);
	/* Under RTNL, once for each rule, while the netdev's filter is open */
	void (*open_filter)(struct nes_port *port, struct nes_filter *filter);
	void (*close_filter)(struct nes_port *port, struct nes_filter *filter);
};

struct nes_port {
	/* Counted, and the same for the port's whole life */
	struct net_device *netdev;
	/* Only ever compared; the netdev's namespace until it is gone */
	const struct net *net;
	const struct nes_port_ops *ops;
	void *ops_data;

	/* The rest is written under RTNL. */
	/* The netdev is leaving: touch it no more. */
	bool gone;
	bool active;
	u8 mac[ETH_ALEN];
	struct list_head filters;
	unsigned int sniffers;
	struct nf_hook_ops hook;
	struct packet_type tap;
};

/*
 * Under RCU, which holds off whoever has seen to any of these being false. An
 * interface is "running" while it is being opened, and "up" while being closed.
 */
static inline bool nes_port_can_send(const struct nes_port *port)
{
	const struct net_device *netdev = port->netdev;

	return !READ_ONCE(port->gone) && READ_ONCE(netdev->flags) & IFF_UP &&
	       netif_running(netdev) && netif_carrier_ok(netdev) &&
	       netif_device_present(netdev);
}

enum nes_port_change {
	NES_PORT_STATE = BIT(0),
	NES_PORT_MAC = BIT(1),
};

void nes_port_init(struct nes_port *port, struct net_device *netdev,
		   const struct nes_port_ops *ops, void *ops_data);
unsigned int nes_port_refresh(struct nes_port *port);
u32 nes_port_speed(struct nes_port *port);
void nes_port_shut(struct nes_port *port);
void nes_port_release(struct nes_port *port);
int nes_port_add_filter(struct nes_port *port, struct nes_filter *filter);
void nes_port_del_filter(struct nes_port *port, struct nes_filter *filter);

#endif
