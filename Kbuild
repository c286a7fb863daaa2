# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
subdir-ccflags-y += -I$(src)/include -I$(src)/include/uapi \
	-include $(obj)/nes-features.h -include $(src)/include/nes-compat.h

# What this kernel has: see include/nes-probes.c.
nes-probe-source := $(src)/include/nes-probes.c
nes-probes := $(shell sed -n 's/^.ifdef PROBE_\(.*\)/\1.probe/p' $(nes-probe-source))
nes-probe-flags := $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) \
	$(KBUILD_CFLAGS) -include linux/compiler_types.h -DKBUILD_MODNAME='"probe"' -w
clean-files += nes-features.h *.probe *.probe.*

# The first compile is the control: a broken toolchain must not pass for a "no".
$(obj)/%.probe: $(nes-probe-source) $(objtree)/include/generated/autoconf.h
	$(Q)$(CC) $(nes-probe-flags) -S -o $@.s $<
	$(Q)if $(CC) $(nes-probe-flags) -DPROBE_$* -S -o $@.s $< 2>$@.log; \
		then echo '#define NES_HAVE_$*'; fi >$@

$(obj)/nes-features.h: $(addprefix $(obj)/,$(nes-probes))
	$(Q)cat $^ >$@

$(patsubst $(src)/%/Kbuild,$(obj)/%,$(shell find $(src)/drivers -name Kbuild)): \
	$(obj)/nes-features.h

obj-m += drivers/infiniband/hw/nes/
obj-m += drivers/net/ethernet/neteffect/
