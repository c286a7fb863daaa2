# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# The module's receive queue against the plugin, natively on two CPUs. The module's
# files are built as the fuzzers' are, but optimized and with no sanitizer.

rings-dir = tools/tests/bench-rings
rings-module = drivers/infiniband/hw/nes
rings-kernel = $(addprefix $(rings-dir)/,producer.c spinlock.c) tools/tests/fuzz/feed_memory.c \
	$(addprefix $(rings-module)/,counters.c queue/cq.c queue/feed.c queue/rq.c)
rings-user = $(rings-dir)/main.c $(rings-dir)/readers.c tools/tests/plugin/device.c \
	$(filter-out %/driver.c,$(wildcard tools/libnes/*.c))
# With no objtool to patch them out, tracepoints would be on.
rings-kernel-cflags = $(filter-out -O1 $(kfuzz-sanitize),$(kfuzz-cflags)) -O2 -DNOTRACE \
	-include $(rings-dir)/prefetch.h

# The module and the plugin share names, so only producer.h's stay global.
$(O)/bench-rings-no-prefetch: rings-kernel-cflags += -DNO_PREFETCH
$(O)/bench-rings $(O)/bench-rings-no-prefetch: $(rings-kernel) $(rings-user) $(wildcard $(rings-dir)/*.h tools/libnes/*.h tools/libnesdv/* \
		include/uapi/rdma/*.h $(rings-module)/*.h $(rings-module)/*/*.h)
	@echo "  CC      $@"
	@clang $(rings-kernel-cflags) -nostdlib -r -o $@.o $(rings-kernel)
	@objcopy --wildcard --keep-global-symbol='producer_*' $@.o
	@$(CC) $(nes-cflags) $(CPPFLAGS) -O2 -no-pie -o $@ $@.o $(rings-user) \
		-pthread -Wl,--wrap=ioctl,--unresolved-symbols=ignore-all

# The module's build makes the header of kernel features.
.PHONY: bench-rings
bench-rings: ## time the receive rings on two real CPUs
	@tools/dev/vm/packages $(build-packages) $(guest-packages) clang binutils
	+@kernel=$$(tools/dev/vm/kernel 6.12) && \
		set -- KVER="$$(cat "$$kernel/release")" KDIR="$$kernel/build" && \
		$(MAKE) "$$@" modules && $(MAKE) "$$@" $(O)/bench-rings $(O)/bench-rings-no-prefetch
	@$(O)/bench-rings
	@printf '\nWith no prefetching:\n\n'
	@$(O)/bench-rings-no-prefetch
