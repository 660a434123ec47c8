# `make` builds build/gpuscope. The README lists the other targets.
VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# Builds use every core unless told otherwise. `deps` must finish before anything else starts, so
# with it on the command line the other goals run in a make of their own.
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)
endif
ifneq ($(filter deps deps-dev,$(MAKECMDGOALS)),)
OTHER_GOALS := $(filter-out deps deps-dev,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)
deps deps-dev:
	@sh tests/scripts/deps.sh $@
ifneq ($(OTHER_GOALS),)
$(firstword $(OTHER_GOALS)): $(filter deps deps-dev,$(MAKECMDGOALS))
	@$(MAKE) --no-print-directory $(OTHER_GOALS)
$(wordlist 2,99,$(OTHER_GOALS)):
	@:
endif
else

# pkg-config where it knows the library, else the plain name.
library_cflags = $(shell $(PKG_CONFIG) --cflags $(1) 2>/dev/null)
library_flags = $(shell $(PKG_CONFIG) $(PKG_CONFIG_FLAGS) --libs $(1) 2>/dev/null || echo $(2))
LIBRARY_CFLAGS := $(filter-out -D_XOPEN_SOURCE% -D_GNU_SOURCE,$(foreach name,ncursesw sqlite3 libpcre2-8 zlib,$(call library_cflags,$(name))))
LIBRARIES := $(call library_flags,ncursesw,-lncursesw) $(call library_flags,sqlite3,-lsqlite3) \
	$(call library_flags,libpcre2-8,-lpcre2-8) $(call library_flags,zlib,-lz) -lm -pthread

# libiberty demangles names of any length. Without it, the C++ runtime does the shorter ones.
LIBIBERTY ?= $(shell echo 'int main(void) { return !cplus_demangle_v3; }' | $(CC) $(CPPFLAGS) $(LDFLAGS) \
	-DHAVE_DECL_BASENAME -include libiberty/demangle.h -x c - -liberty -o /dev/null 2>/dev/null && echo yes)
ifeq ($(LIBIBERTY),yes)
LIBRARY_CFLAGS += -DHAVE_LIBIBERTY
LIBRARIES += -liberty
else
LIBRARIES += -lstdc++
endif

PROJECT_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DGPUSCOPE_VERSION='"$(VERSION)"' -Iinclude -pthread \
	$(patsubst -I%,-isystem %,$(LIBRARY_CFLAGS))
WARNINGS := -Wall -Wextra -Wconversion -Wshadow

SOURCES := $(sort $(wildcard src/*/*.c src/*/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

.PHONY: all clean
all: $(BUILD)/gpuscope

$(BUILD)/gpuscope: $(BUILD)/src/main.o $(OBJECTS)
	@echo "  LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(LDLIBS)

$(BUILD)/src/%.o: src/%.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(PROJECT_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD)

-include tests/package.mk
-include tests/tests.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
endif
