# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

# libibverbs decides where the plugin goes, and kmod where the modules go.
PROVIDERDIR ?= $(shell pkg-config --variable=libdir libibverbs)/libibverbs
MODDIR ?= /lib/modules/$(KVER)/updates
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d

data = $(if $(2),install -C -m 644 -D -t "$(DESTDIR)$(1)" $(2),:)

.PHONY: install install-user install-modules
install: install-user install-modules ## install on this machine [KVER=release] [PREFIX=/usr] [DESTDIR=dir]
ifeq ($(DESTDIR),)
	depmod $(KVER)
endif

install-user: user
	@$(foreach name,$(programs), \
		install -C -D -t "$(DESTDIR)$(PREFIX)/bin" $(O)/bin/$(name) &&) :
	@$(call data,$(PROVIDERDIR),$(plugin))
	@$(call data,/etc/libibverbs.d,tools/libnes/nes.driver)
	@$(call data,$(UDEVDIR),udev/*.rules)
	@$(call data,$(PREFIX)/include/infiniband,include/infiniband/*.h)
	@$(call data,$(PREFIX)/include/rdma,$(wildcard include/uapi/rdma/*.h))
	@$(foreach page,$(wildcard Documentation/man/*), \
		$(call data,$(PREFIX)/share/man/man$(subst .,,$(suffix $(page))),$(page)) &&) :

install-modules: modules
	@$(call data,$(MODDIR),$$(find $(kmod) -name '*.ko'))
