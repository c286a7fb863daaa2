# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# Guests see the host's files with two trees laid over them: build/stage/user
# and build/stage/KERNEL. Both are filled by the rules of "make install".

build-packages += gcc libc6-dev pkgconf kmod libelf1 pahole
guest-packages += qemu-system-x86 busybox-static cpio xz-utils zstd iproute2 \
	ibverbs-utils ethtool debian-archive-keyring
debug-packages += bc bison flex libelf-dev zlib1g-dev
foreign-packages = bubblewrap qemu-system-arm qemu-system-misc

# $(call kernel-packages,KERNELS): what those need besides
kernel-packages = $(if $(filter debug,$(1)),$(debug-packages)) \
	$(if $(filter 6.1,$(1)),gcc-12) \
	$(if $(filter-out 6.1 6.12 debug generic running,$(1)),$(foreign-packages))

guest-kernel = $(or $(KERNEL),$(shell tools/dev/vm/kernel --default))
jobs = -j$(shell nproc)

# These are the user's text: hand them on as they were typed.
user-text = CMD CPUS DIR FILE MEMORY NIC T TIME_LIMIT VARS WIRE XDP
$(foreach name,$(user-text),$(eval override $(name) := $$(value $(name))))
MAKEOVERRIDES := $(filter-out $(addsuffix =%,$(user-text)),$(MAKEOVERRIDES))
export $(user-text)

.PHONY: guest guest-qemu stage-user run shell
stage-user:
	@$(MAKE) install-user DESTDIR=$(O)/stage/user PREFIX=/usr

# Fetch it before any guest's time limit runs.
guest-qemu:
	@tools/dev/vm/qemu --version >/dev/null

stage-kernel-%: guest-qemu
	+@tools/dev/vm/stage $*

guest:
	@tools/dev/vm/packages $(build-packages) $(guest-packages) \
		$(call kernel-packages,$(guest-kernel))
	@$(MAKE) $(jobs) stage-user stage-kernel-$(guest-kernel) >&2

# VARS is a list of NAME or NAME=VALUE.
nes-run = set -f; cd -- "$${DIR:-.}" && "$(CURDIR)/tools/dev/vm/nes-run" --kernel $(guest-kernel) \
	--nic "$${NIC:-veth}" --xdp "$${XDP:-off}" --wire "$$WIRE" --time-limit "$${TIME_LIMIT:-0}" \
	--memory "$${MEMORY:-1G}" --cpus "$${CPUS:-2}" $$(for name in $$VARS; do echo "--env $$name"; done)

# A word of CMD such as CFLAGS=-g is not for the make that builds nes.
run shell: MAKEOVERRIDES :=

run: ## run CMD='...' in a guest that has nes0 and nes1 [DIR=folder] [VARS='A B=c'] [WIRE='loss 1%'] [NIC=igb] [XDP=on] [TIME_LIMIT=60] [MEMORY=4G] [CPUS=4] [KERNEL=debug]
	+@$(nes-run) -- bash -c "$${CMD:?say what to run: make run CMD=ibv_devices}"

shell: ## a shell in such a guest
	+@$(nes-run)
