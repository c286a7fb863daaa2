/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finding a device by an address, through librdmacm */
#ifndef CM_H
#define CM_H

#include <rdma/rdma_cma.h>

#include "packet.h"

/* An RDMA_PS_UDP id, bound to the address and port 0 */
struct rdma_cm_id *bind_address(const char *address);
void expect_bound_to(const struct rdma_cm_id *id, const char *device);

#endif
