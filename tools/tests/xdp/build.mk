# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
test-programs += nes-test-xdp
nes-test-xdp.src = $(filter-out %.bpf.c,$(wildcard tools/tests/xdp/*.c)) $(traffic.src)
nes-test-xdp.libs = $(traffic.libs)
test-packages += bubblewrap clang ethtool jq

# As Documentation/xdp.md builds its example
bpf-objects = $(O)/xdp_filter.bpf.o $(O)/relay.bpf.o
test-programs: $(bpf-objects)
$(O)/xdp_filter.bpf.o: Documentation/examples/xdp_filter.bpf.c
$(O)/relay.bpf.o: tools/tests/xdp/relay.bpf.c tools/tests/xdp/relay.h
$(bpf-objects):
	@mkdir -p $(@D)
	@echo "  CLANG   $<"
	@clang -O2 -g -Wall -Werror -target bpf -I/usr/include/$$($(CC) -dumpmachine) -c -o $@ $<
