# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

lint-packages += clang-format shellcheck sparse perl file

# No C files under one of these folders may use each other's symbols in a cycle.
acyclic-user = tools/lib $(addprefix tools/programs/,$(programs))
acyclic-kernel = drivers/infiniband/hw/nes drivers/net/ethernet/neteffect

.PHONY: lint lint-links lint-style lint-user format
lint: ## check style and the manual's links, and build with every warning as an error
	@tools/dev/vm/packages $(build-packages) $(guest-packages) $(test-packages) \
		$(lint-packages) $(call kernel-packages,6.1)
	@$(MAKE) $(jobs) lint-links lint-style lint-user lint-kernel-6.1 lint-kernel-6.12

lint-links:
	@tools/dev/lint/links

lint-style:
	@tools/dev/lint/style
	@tools/dev/lint/layers drivers/infiniband/hw/nes link verbs ima steer queue port frame

lint-user:
	@$(MAKE) O=$(O)/lint WERROR=-Werror user test-programs >/dev/null
	@tools/dev/lint/cycles $(O)/lint/obj $(acyclic-user)

lint-kernel-%:
	+@kernel=$$(tools/dev/vm/kernel $*) && $(MAKE) O=$(O)/lint modules \
		KVER="$$(cat "$$kernel/release")" KDIR="$$kernel/build" \
		KBUILD_ARGS="W=1 KCFLAGS=-Werror C=1 CHECK='$(CURDIR)/tools/dev/lint/sparse'" && \
		tools/dev/lint/cycles "$(O)/lint/kmod/$$(cat "$$kernel/release")" $(acyclic-kernel)

format: ## lay out the C files with clang-format
	@tools/dev/lint/style --format
