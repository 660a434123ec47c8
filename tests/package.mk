# Installing and packaging.
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
PAGES := $(MANDIR)/man1/gpuscope.1 $(MANDIR)/man7/gpuscope-formats.7
BASH_COMPLETION := $(DATADIR)/bash-completion/completions/gpuscope
ZSH_COMPLETION := $(DATADIR)/zsh/site-functions/_gpuscope
FISH_COMPLETION := $(DATADIR)/fish/vendor_completions.d/gpuscope.fish
INSTALLED := $(BINDIR)/gpuscope $(PAGES) $(BASH_COMPLETION) $(ZSH_COMPLETION) $(FISH_COMPLETION)

.PHONY: install uninstall static dist deb
install: $(BUILD)/gpuscope
	install -d $(foreach path,$(INSTALLED),"$(DESTDIR)$(dir $(path))")
	install -m 755 $< "$(DESTDIR)$(BINDIR)/gpuscope"
	for page in $(PAGES); do sed 's/^\.Os.*/.Os gpuscope $(VERSION)/' man/$${page##*/} >"$(DESTDIR)$$page"; done
	$< completion bash >"$(DESTDIR)$(BASH_COMPLETION)"
	$< completion zsh >"$(DESTDIR)$(ZSH_COMPLETION)"
	$< completion fish >"$(DESTDIR)$(FISH_COMPLETION)"
	chmod 644 $(foreach path,$(wordlist 2,9,$(INSTALLED)),"$(DESTDIR)$(path)")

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
