# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
test-packages += perftest python3-pyverbs rdmacm-utils ibverbs-providers \
	ucx-utils libfabric-bin
