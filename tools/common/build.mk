# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# A program adds $(common.src) to its sources and $(common.libs) to its libs.

common.src = tools/common/counter.c tools/common/device.c tools/common/queue.c
tap.src = $(common.src) tools/common/tap.c
common.libs = -libverbs
build-packages += libibverbs-dev
