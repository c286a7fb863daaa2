# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

build-packages += libibverbs-dev

# libibverbs 1.14.44.0 is from rdma-core 44.
rdma-core := $(word 3,$(subst ., ,$(shell pkg-config --modversion libibverbs 2>/dev/null)))
plugin = $(O)/lib/libnes-rdmav34.so
plugin-objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard tools/libnes/*.c))

override CPPFLAGS += -DRDMA_CORE_VERSION=$(or $(rdma-core),0)
$(plugin-objects): nes-cflags += -fPIC -fvisibility=hidden

$(plugin): $(plugin-objects)
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs -o $@ $^ -libverbs -pthread

-include $(plugin-objects:.o=.d)
