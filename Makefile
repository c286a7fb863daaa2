# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# Each folder under tools/ describes itself in a build.mk; tools/dev/make/ has
# the rules. Everything built goes to build/.

VERSION := 0.2.0
O := build

KVER ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KVER)/build
PREFIX ?= /usr

MAKEFLAGS += --no-print-directory
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:

include $(sort $(wildcard tools/dev/*/build.mk tools/lib/*/build.mk))
include tools/libnes/build.mk tools/libnesdv/build.mk
include $(sort $(wildcard tools/programs/*/build.mk))
include tools/tests/build.mk
include $(sort $(wildcard tools/dev/make/*.mk))

.PHONY: all clean help
all: user modules ## build for this machine's kernel [KVER=release]

clean: ## remove build/; guest kernels stay in their cache
	rm -rf $(O)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.* ## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | sort | \
		awk -F'|' '{ printf "make %-13s %s\n", $$1, $$2 }'
