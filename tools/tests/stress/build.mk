# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

test-programs += nes-stress
nes-stress.src = $(wildcard tools/tests/stress/*.c) $(traffic.src) \
	tools/libnes/command.c tools/libnes/settings.c $(feed-rig.src)
nes-stress.libs = $(harness.libs) -lmnl
test-packages += libmnl-dev

.PHONY: stress
stress: ## run the stress tests at length [MINUTES=30] [SEED=n] [T=regex] [ON=veth, igb, stacked or ne020]
	@tools/dev/vm/packages $(build-packages) $(guest-packages) $(debug-packages) \
		libmnl-dev
	@$(MAKE) $(jobs) stage-user $(O)/bin/nes-stress $(O)/bin/nes-cost \
		stage-kernel-debug stage-kernel-6.12
	@tools/tests/stress/long
