# make [all | test | bench | lint | install | uninstall | dist | portable | clean]; see docs/building.md.

VERSION := 0.1.0
SOVERSION := 0

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
SYSTEM_DB ?= /var/lib/pscan/tuning.db
BUILD ?= build

CFLAGS ?= -O2 -g
HOST_CFLAGS ?= -O3
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy
LUA ?= lua5.4
LUA_PACKAGE ?= lua5.4
# The first that can be told not to trust a file's schema.
LEAST_SQLITE := 3.31.0

package = $(shell $(PKG_CONFIG) $(1) 2>/dev/null)
headers_of = $(patsubst -I%,-isystem %,$(call package,--cflags $(1)))
ifeq ($(filter clean dist uninstall,$(MAKECMDGOALS)),)
ifneq ($(shell $(PKG_CONFIG) --exists OpenCL sqlite3 $(LUA_PACKAGE) && echo found),found)
$(error OpenCL, SQLite or Lua 5.4 is missing. On Debian or Ubuntu, run scripts/install-packages)
endif
ifneq ($(shell $(PKG_CONFIG) --atleast-version=$(LEAST_SQLITE) sqlite3 && echo found),found)
$(error pscan needs SQLite $(LEAST_SQLITE) or later, and this is $(call package,--modversion sqlite3))
endif
endif

# Set it empty to leave libpscan_mpi out.
MPI_PACKAGE ?= $(firstword $(foreach name,mpi-c ompi-c mpich,$(if $(call package,--libs $(name)),$(name))))
MPI_PACKAGE := $(MPI_PACKAGE)
MPI_CFLAGS = $(call headers_of,$(MPI_PACKAGE))
include packaging/lua.mk
LIBS := $(call package,--libs OpenCL sqlite3) $(LUA_LIBS) -lm -pthread
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
DEFINES := -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -DPSCAN_LEAST_SQLITE='"$(LEAST_SQLITE)"' \
	-DPSCAN_VERSION='"$(VERSION)"' -DPSCAN_SYSTEM_DB='"$(SYSTEM_DB)"'
INCLUDES := -I. -Iruntime/include -Impi -I$(BUILD) $(call headers_of,OpenCL sqlite3 $(LUA_PACKAGE))
OWN_CFLAGS := -std=c11 -fPIC -pthread -fopenmp-simd $(WARNINGS) $(DEFINES) $(INCLUDES)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^)

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
GEN_TOOLS := gen/main.c gen/source_file.c gen/targets.c
GEN := $(call objects,$(filter-out $(GEN_TOOLS),$(wildcard gen/*.c)))
DB_READER := $(call objects,db/failure.c db/open.c db/sql.c db/winners.c)
HOST := $(call objects,$(wildcard host/*.c)) \
	$(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),$(BUILD)/host/exact.avx2.o $(BUILD)/host/ordered.avx2.o)
RUNTIME := $(GEN) $(HOST) $(DB_READER) $(call objects,$(wildcard runtime/*.c))
TOOLS := $(filter-out $(RUNTIME),$(call objects,$(filter-out %/main.c,$(wildcard gen/*.c db/*.c tuner/*.c tuner/*/*.c))))
EMBEDDED_FOLDERS := $(sort $(shell find gen/lua templates -type d))
EMBEDDED := $(sort $(wildcard $(EMBEDDED_FOLDERS:%=%/*.lua) $(EMBEDDED_FOLDERS:%=%/*.cl.in)))
# What a program needs to use the insides: a template table goes before it.
INSIDES := $(BUILD)/libinsides.a $(PRIVATE_LUA)

SHARED := $(BUILD)/libpscan.so.$(VERSION)
LIBRARIES := pscan $(if $(MPI_PACKAGE),pscan_mpi)
PROGRAMS := $(BUILD)/pscan-gen $(BUILD)/pscan-tune

.PHONY: all clean
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAMS) $(LIBRARIES:%=$(BUILD)/lib%.so) $(LIBRARIES:%=$(BUILD)/lib%.a)

define COMPILE
@mkdir -p $(@D)
$(CC) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LAST_CFLAGS) -fno-lto -MMD -MP -c -o $@ $<
endef

$(BUILD)/%.o: %.c
	$(COMPILE)

$(BUILD)/%.avx2.o: %.c
	$(COMPILE) -mavx2 -DFOR_AVX2

# Whatever CFLAGS say, each operation on floats is rounded on its own, and the host's loops use vectors.
LAST_CFLAGS := -fno-fast-math -ffp-contract=off
# Clang warns of each `omp simd` loop that it leaves scalar.
$(HOST): LAST_CFLAGS += $(HOST_CFLAGS) -Wno-pass-failed

$(BUILD)/%.o: $(BUILD)/%.c
	$(CC) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) -fno-lto -c -o $@ $<

$(BUILD)/%.inc: % gen/embed.lua
	@mkdir -p $(@D)
	$(LUA) gen/embed.lua --bytes $< > $@

$(BUILD)/db/open.o: $(BUILD)/db/schema_1.sql.inc
$(BUILD)/tuner/measure/ceiling.o: $(BUILD)/tuner/measure/ceiling.cl.inc
$(BUILD)/tuner/report/report.o: $(BUILD)/tuner/report/report.css.inc

# The folders are prerequisites, so that removing a template counts as a change.
$(BUILD)/embedded.c: gen/embed.lua $(EMBEDDED) $(EMBEDDED_FOLDERS)
	@mkdir -p $(@D)
	@$(LUA) gen/embed.lua $(EMBEDDED) > $@

$(BUILD)/libinsides.a: $(RUNTIME) $(TOOLS)
	@rm -f $@
	@$(AR) rcs $@ $^

# Both libraries are this one object, in which only pscan_* is visible.
$(BUILD)/pscan.o: $(RUNTIME) $(BUILD)/embedded.o $(PRIVATE_LUA)
	@$(CC) -r -nostdlib -o $@ $^
	$(OBJCOPY) --wildcard --keep-global-symbol='pscan_*' $@

$(BUILD)/libpscan.a: $(BUILD)/pscan.o
	$(AR) rcs $@ $<

$(SHARED): $(BUILD)/pscan.o
	$(LINK) -shared -Wl,-soname,libpscan.so.$(SOVERSION) $(LIBS)

$(BUILD)/mpi/%.o: OWN_CFLAGS += $(MPI_CFLAGS)

$(BUILD)/libpscan_mpi.so.$(VERSION): $(BUILD)/mpi/pscan_mpi.o $(BUILD)/libpscan.so
	$(LINK) -shared -Wl,-soname,libpscan_mpi.so.$(SOVERSION) -Wl,-rpath,'$$ORIGIN' \
		-L$(BUILD) -lpscan $(call package,--libs $(MPI_PACKAGE))

$(BUILD)/libpscan_mpi.a: $(BUILD)/mpi/pscan_mpi.o
	$(AR) rcs $@ $<

$(BUILD)/%.so: $(BUILD)/%.so.$(VERSION)
	ln -sf $(<F) $@.$(SOVERSION)
	ln -sf $(@F).$(SOVERSION) $@

$(BUILD)/pscan-gen: $(BUILD)/gen/main.o $(BUILD)/embedded.o $(INSIDES)
	$(LINK) $(LUA_LIBS) -lm

$(BUILD)/pscan-tune: $(BUILD)/tuner/main.o $(BUILD)/embedded.o $(INSIDES)
	$(LINK) $(LIBS)

clean:
	rm -rf $(BUILD)

include packaging/install.mk
include tests/tests.mk
include tests/bench/bench.mk
include tests/compilers/compilers.mk
include packaging/portable.mk
include .ci/lint.mk

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
