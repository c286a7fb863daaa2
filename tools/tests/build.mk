# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

include $(sort $(wildcard tools/tests/*/build.mk))

test-packages += git binutils jq

test-runner = tools/tests/run $(patsubst test-%,--%,$(filter test-%,$@))
test-kernels = $(shell SUITE='$(SUITE)' KERNEL='$(KERNEL)' $(test-runner) --kernels)

define run-tests
@tools/dev/vm/packages $(build-packages) $(guest-packages) $(test-packages) \
	$(call kernel-packages,$(test-kernels) $(filter test-all,$@))
+@$(MAKE) $(jobs) stage-user test-programs $(addprefix stage-kernel-,$(test-kernels))
@$(test-runner)
endef

.PHONY: test test-debug test-all
test: ## run the suites on Debian's kernels [SUITE=name] [KERNEL=name] [T=regex]
	$(run-tests)

test-debug: ## run the kernel code's suites under KASAN and lockdep; it builds a kernel once [SUITE=name] [T=regex]
	$(run-tests)

test-all: ## run each suite on all of its kernels, with the slow tests
	$(run-tests)
