/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * For sources written against OFED's IMA. Include this file, or build with
 * "-include infiniband/nes.h". New programs need only <infiniband/verbs.h>.
 */
#ifndef INFINIBAND_NES_H
#define INFINIBAND_NES_H

#include <infiniband/verbs.h>

#define IBV_QPT_RAW_ETH IBV_QPT_RAW_PACKET

#endif
