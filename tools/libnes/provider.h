/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The part of libibverbs' private interface that a provider cannot do without.
 * Distributions ship no header for it, so it is declared here. All else goes to
 * the kernel through its public interface.
 */
#ifndef NES_PROVIDER_H
#define NES_PROVIDER_H

#include <infiniband/verbs.h>
#include <stdbool.h>

#if RDMA_CORE_VERSION == 0
#error "pkg-config does not find libibverbs: install libibverbs-dev and pkgconf"
#elif RDMA_CORE_VERSION < 36 || RDMA_CORE_VERSION > 56
#error "libnes knows the private layout of rdma-core 36 to 56 only"
#endif

/* Places in the table of operations, which is in alphabetical order */
enum verbs_slot {
	SLOT_ALLOC_PD = 5,
	SLOT_ATTACH_MCAST = 9,
	SLOT_CREATE_CQ = 15,
	SLOT_CREATE_CQ_EX = 16,
	SLOT_CREATE_FLOW = 17,
	SLOT_CREATE_QP = 19,
	SLOT_CREATE_QP_EX = 20,
	SLOT_DEALLOC_PD = 26,
	SLOT_DEREG_MR = 28,
	SLOT_DESTROY_CQ = 31,
	SLOT_DESTROY_FLOW = 32,
	SLOT_DESTROY_QP = 34,
	SLOT_DETACH_MCAST = 38,
	SLOT_FREE_CONTEXT = 39,
	SLOT_MODIFY_QP = 47,
	SLOT_POLL_CQ = 53,
	SLOT_POST_RECV = 54,
	SLOT_POST_SEND = 55,
	SLOT_QUERY_DEVICE_EX = 58,
	SLOT_QUERY_PORT = 60,
	SLOT_QUERY_QP = 61,
	SLOT_QUERY_RT_VALUES = 63,
	SLOT_REG_MR = 68,
	SLOT_REQ_NOTIFY_CQ = 69,
	/* The library reads as many as it has; leave it zeros to read. */
	SLOT_COUNT = 128,
};

#define VERBS_MATCH_DRIVER_ID 3

struct verbs_match_ent {
	void *driver_data;
	uint64_t driver_id;
	uint16_t vendor;
	uint16_t device;
	uint8_t kind;
};

struct verbs_device {
	struct ibv_device device;
	/* The library's own, with room to spare */
	uint64_t opaque[16];
};

struct verbs_device_ops {
	const char *name;
	uint32_t min_abi_version;
	uint32_t max_abi_version;
	const struct verbs_match_ent *match_table;
	void *static_providers;
	void *match_device;
	struct verbs_context *(*alloc_context)(struct ibv_device *device,
					       int cmd_fd, void *private_data);
	void *import_context;
	struct verbs_device *(*alloc_device)(void *sysfs_dev);
	void (*uninit_device)(struct verbs_device *device);
};

struct verbs_mr {
	struct ibv_mr mr;
	int type;
	int access;
};

#define VERBS_QP_EX (1 << 1)

struct verbs_qp {
	union {
		struct ibv_qp qp;
		struct ibv_qp_ex qp_ex;
	};
	uint32_t comp_mask;
	void *xrcd;
};

void verbs_register_driver_34(const struct verbs_device_ops *ops);
void *_verbs_init_and_alloc_context(struct ibv_device *device, int cmd_fd,
				    size_t size, struct verbs_context *offset,
				    uint32_t driver_id);
void verbs_set_ops(struct verbs_context *context, void *const ops[SLOT_COUNT]);
void verbs_uninit_context(struct verbs_context *context);

#endif
