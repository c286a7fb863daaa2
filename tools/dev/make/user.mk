# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# User-space programs. A build.mk adds NAME to "programs" (installed) or to
# "test-programs" (built for the guests only), and sets NAME.src and NAME.libs.
# It adds the Debian packages that it needs to "build-packages" or
# "test-packages".

CFLAGS ?= -O2 -g
nes-cflags = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes $(WERROR) \
	-D_GNU_SOURCE -DNES_VERSION='"$(VERSION)"' \
	-Iinclude -Iinclude/uapi -Itools
objects = $(patsubst %.c,$(O)/obj/%.o,$(1))

$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(nes-cflags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The compiler's lists of dependencies cannot know where NES_VERSION comes from.
$(call objects,$(shell grep -rlw --include='*.c' NES_VERSION tools/programs)): Makefile

define program
$(O)/bin/$(1): $(call objects,$($(1).src))
	@mkdir -p $$(@D)
	@echo "  LD      $$@"
	@$$(CC) $$(CFLAGS) $$(LDFLAGS) -o $$@ $$^ $$($(1).libs)
-include $(patsubst %.c,$(O)/obj/%.d,$($(1).src))
endef
$(foreach name,$(programs) $(test-programs),$(eval $(call program,$(name))))

.PHONY: user test-programs
user: $(addprefix $(O)/bin/,$(programs)) $(plugin) $(nesdv-library)
	@:
test-programs: $(addprefix $(O)/bin/,$(test-programs))
	@:
