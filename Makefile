# `make` builds build/gpuscope. The README lists the other targets.
VERSION := 0.3.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
TIC ?= tic

# Builds use every core unless told otherwise. `deps` must finish before anything else starts, so
# with it on the command line the other goals run in a make of their own.
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)
endif
ifneq ($(filter deps deps-dev,$(MAKECMDGOALS)),)
OTHER_GOALS := $(filter-out deps deps-dev,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)

# `deps` is for building and testing; `deps-dev` adds lint, fuzzing, screenshots and packaging.
PACKAGES := gcc make libc6-dev pkg-config libncurses-dev ncurses-bin ncurses-term libsqlite3-dev libpcre2-dev \
	zlib1g-dev liblzma-dev libzstd-dev liblz4-dev libiberty-dev libisal-dev libcmocka-dev libvterm-dev xz-utils zstd
deps-dev: PACKAGES += clang libclang-rt-dev clang-format clang-tidy shellcheck mandoc git dpkg-dev sqlite3 python3 \
	openssh-server openssh-client libfreetype-dev libpng-dev libgif-dev fonts-dejavu-core zsh fish \
	slurmctld slurmd slurm-client munge
INSTALLED_PACKAGES = $(shell dpkg-query -W -f '$${Package} $${Status}\n' | sed -n 's/ install ok installed$$//p')
MISSING_PACKAGES = $(filter-out $(INSTALLED_PACKAGES),$(PACKAGES))
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
APT_INSTALL = $(SUDO) apt-get update && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends

define OTHER_SYSTEMS
This is not Debian or Ubuntu. Install a C compiler, GNU make, pkg-config, tic, and the headers of
ncursesw, SQLite 3, PCRE2, zlib, liblzma, zstd, LZ4 and, if you can, libiberty and ISA-L. The tests also need cmocka
and libvterm.
  Fedora, RHEL  dnf install gcc make ncurses ncurses-devel sqlite-devel pcre2-devel zlib-devel xz-devel libzstd-devel lz4-devel binutils-devel
  Arch          pacman -S base-devel ncurses sqlite pcre2 zlib xz zstd lz4 cmocka libvterm
  no root       see "Without root" in README.md
endef

deps deps-dev:
ifeq ($(shell command -v dpkg-query >/dev/null && command -v apt-get),)
	@:$(info $(OTHER_SYSTEMS))
else
	$(if $(MISSING_PACKAGES),$(APT_INSTALL) $(MISSING_PACKAGES),@:)
endif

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
LIBRARY_CFLAGS := $(filter-out -D_XOPEN_SOURCE% -D_GNU_SOURCE,$(foreach name,ncursesw sqlite3 libpcre2-8 zlib liblzma libzstd liblz4,$(call library_cflags,$(name))))
LIBRARIES := $(call library_flags,ncursesw,-lncursesw) $(call library_flags,sqlite3,-lsqlite3) \
	$(call library_flags,libpcre2-8,-lpcre2-8) $(call library_flags,zlib,-lz) $(call library_flags,liblzma,-llzma) \
	$(call library_flags,libzstd,-lzstd) $(call library_flags,liblz4,-llz4) -lm -pthread

# libiberty demangles names of any length. Without it, the C++ runtime does the shorter ones.
LIBIBERTY ?= $(shell echo 'int main(void) { return !cplus_demangle_v3; }' | $(CC) $(CPPFLAGS) $(LDFLAGS) \
	-DHAVE_DECL_BASENAME -include libiberty/demangle.h -x c - -liberty -o /dev/null 2>/dev/null && echo yes)
ifeq ($(LIBIBERTY),yes)
LIBRARY_CFLAGS += -DHAVE_LIBIBERTY
LIBRARIES += -liberty
else
LIBRARIES += -lstdc++
endif

# ISA-L unpacks gzip faster than zlib does. Debian has no static build of it.
ISAL ?= $(shell echo 'int main(void) { isal_inflate_init(0); }' | $(CC) $(CPPFLAGS) $(LDFLAGS) \
	-include isa-l/igzip_lib.h -x c - -lisal -o /dev/null 2>/dev/null && echo yes)
ifeq ($(ISAL),yes)
LIBRARY_CFLAGS += -DHAVE_ISAL
LIBRARIES += -lisal
endif

PROJECT_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DGPUSCOPE_VERSION='"$(VERSION)"' -pthread \
	-Iinclude -I$(BUILD)/generated $(patsubst -I%,-isystem %,$(LIBRARY_CFLAGS))
WARNINGS := -Wall -Wextra -Wconversion -Wshadow

SOURCES := $(sort $(wildcard src/*/*.c src/*/*/*.c src/*/*/*/*.c))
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

# The built-in terminal description, compiled and printed in base 64, as a C string.
TERMINAL_DESCRIPTION := $(BUILD)/generated/gpuscope-xterm.inc
$(BUILD)/src/ui/terminal/terminfo.o: $(TERMINAL_DESCRIPTION)
$(TERMINAL_DESCRIPTION): src/ui/terminal/gpuscope-xterm.ti
	@mkdir -p $(@D)
	@echo "  TIC $<"
	@$(TIC) -I -Q1 $< >$@.text
	@sed -e '/^#/d' -e 's/.*/"&"/' $@.text >$@

clean:
	rm -rf $(BUILD)

# Installing and packaging.
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
PAGES := $(MANDIR)/man1/gpuscope.1 $(patsubst man/%,$(MANDIR)/man7/%,$(wildcard man/*.7))
DEMO := $(DATADIR)/gpuscope/resnet.json.xz
BASH_COMPLETION := $(DATADIR)/bash-completion/completions/gpuscope
ZSH_COMPLETION := $(DATADIR)/zsh/site-functions/_gpuscope
FISH_COMPLETION := $(DATADIR)/fish/vendor_completions.d/gpuscope.fish
INSTALLED := $(BINDIR)/gpuscope $(PAGES) $(DEMO) $(BASH_COMPLETION) $(ZSH_COMPLETION) $(FISH_COMPLETION)

.PHONY: install uninstall static dist deb
install: $(BUILD)/gpuscope
	install -d $(foreach path,$(INSTALLED),"$(DESTDIR)$(dir $(path))")
	install -m 755 $< "$(DESTDIR)$(BINDIR)/gpuscope"
	for page in $(PAGES); do sed 's/^\.Os.*/.Os gpuscope $(VERSION)/' man/$${page##*/} >"$(DESTDIR)$$page"; done
	cp tests/demo/resnet.json.xz "$(DESTDIR)$(DEMO)"
	$< completion bash >"$(DESTDIR)$(BASH_COMPLETION)"
	$< completion zsh >"$(DESTDIR)$(ZSH_COMPLETION)"
	$< completion fish >"$(DESTDIR)$(FISH_COMPLETION)"
	chmod 644 $(foreach path,$(wordlist 2,99,$(INSTALLED)),"$(DESTDIR)$(path)")

uninstall:
	rm -f $(foreach path,$(INSTALLED),"$(DESTDIR)$(path)")

# The linker warns about SQLite's dlopen, which gpuscope never calls.
static:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/static PKG_CONFIG_FLAGS=--static LDFLAGS='$(LDFLAGS) -static -s'

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=gpuscope-$(VERSION)/ -o $(BUILD)/gpuscope-$(VERSION).tar.gz HEAD

DEB := $(abspath $(BUILD))/deb
deb: $(BUILD)/gpuscope
	rm -rf $(DEB)
	@$(MAKE) -s install DESTDIR=$(DEB)/root PREFIX=/usr
	mkdir -p $(DEB)/debian $(DEB)/root/DEBIAN $(DEB)/root/usr/share/doc/gpuscope
	cp LICENSE $(DEB)/root/usr/share/doc/gpuscope/copyright
	strip $(DEB)/root/usr/bin/gpuscope
	gzip -9n $(DEB)/root/usr/share/man/man?/*
	touch $(DEB)/debian/control
	cd $(DEB) && printf '%s\n' 'Package: gpuscope' 'Version: $(VERSION)' "Architecture: $$(dpkg --print-architecture)" \
		'Maintainer: The gpuscope authors' 'Section: devel' 'Priority: optional' \
		"Depends: $$(dpkg-shlibdeps -O root/usr/bin/gpuscope 2>/dev/null | cut -d= -f2-)" \
		'Description: terminal viewer and slicer for GPU profiler traces' >root/DEBIAN/control
	dpkg-deb --root-owner-group --build $(DEB)/root $(BUILD)

-include tests/tests.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d $(BUILD)/src/*/*/*/*.d)
endif
