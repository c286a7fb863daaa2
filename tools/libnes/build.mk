# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

build-packages += libibverbs-dev

# libibverbs 1.14.44.0 is from rdma-core 44.
rdma-core := $(word 3,$(subst ., ,$(shell pkg-config --modversion libibverbs 2>/dev/null)))

# libibverbs looks for a file, and offers a function, named for its private ABI.
# The number is that of the release that last changed it.
private-abi := $(firstword $(shell for abi in 65 64 59 57; do \
	[ 0$(rdma-core) -lt $$abi ] || echo $$abi; done) 34)

plugin = $(O)/lib/libnes-rdmav$(private-abi).so
plugin-objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard tools/libnes/*.c))

override CPPFLAGS += -DRDMA_CORE_VERSION=$(or $(rdma-core),0)
$(plugin-objects): nes-cflags += -fPIC -fno-plt -fvisibility=hidden

$(O)/obj/tools/libnes/driver.o: nes-cflags += \
	-Dverbs_register_driver=verbs_register_driver_$(private-abi)

# Build afresh after an upgrade of libibverbs.
$(plugin-objects): $(O)/obj/rdma-core.$(rdma-core)
$(O)/obj/rdma-core.$(rdma-core):
	@mkdir -p $(@D)
	@rm -f $(O)/obj/rdma-core.*
	@touch $@

$(plugin): $(plugin-objects)
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs -o $@ $^ -libverbs -pthread

-include $(plugin-objects:.o=.d)
