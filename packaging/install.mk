# make install, uninstall and dist.

MANUALS := $(notdir $(wildcard docs/man/*))
manual_path = $(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(1)))/$(1)
CMAKE_FILES := pscanConfig.cmake pscanConfigVersion.cmake
CMAKEDIR = $(LIBDIR)/cmake/pscan

# Outside the loader's own folders, pkg-config also tells programs where the library is.
comma := ,
RPATH ?= $(if $(filter /usr,$(PREFIX)),,-Wl$(comma)-rpath$(comma)$${libdir} )
fill_in = sed $(foreach name,PREFIX LIBDIR INCLUDEDIR VERSION RPATH MPI_PACKAGE LEAST_SQLITE LUA_LIBS,-e 's|@$(name)@|$($(name))|g') \
	packaging/$(1).in > '$(DESTDIR)$(2)/$(1)' && chmod 644 '$(DESTDIR)$(2)/$(1)'

define install_library
	install -m 644 $(BUILD)/lib$(1).a $(BUILD)/lib$(1).so.$(VERSION) '$(DESTDIR)$(LIBDIR)'
	ln -sf lib$(1).so.$(VERSION) '$(DESTDIR)$(LIBDIR)/lib$(1).so.$(SOVERSION)'
	ln -sf lib$(1).so.$(SOVERSION) '$(DESTDIR)$(LIBDIR)/lib$(1).so'
	install -m 644 $(wildcard runtime/include/$(1).h mpi/$(1).h) '$(DESTDIR)$(INCLUDEDIR)'
	@$(call fill_in,$(1).pc,$(LIBDIR)/pkgconfig)

endef

.PHONY: install uninstall dist
install: all
	@case '$(PREFIX)' in /*) ;; *) echo "PREFIX must be an absolute path" >&2; exit 1;; esac
	install -d '$(DESTDIR)$(BINDIR)' '$(DESTDIR)$(INCLUDEDIR)' '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(CMAKEDIR)'
	install $(PROGRAMS) '$(DESTDIR)$(BINDIR)'
	$(foreach name,$(LIBRARIES),$(call install_library,$(name)))
	@$(foreach name,$(CMAKE_FILES),$(call fill_in,$(name),$(CMAKEDIR)) &&) true
	@$(foreach name,$(MANUALS),install -D -m 644 docs/man/$(name) '$(call manual_path,$(name))' &&) true

uninstall:
	rm -f $(foreach name,$(notdir $(PROGRAMS)),'$(DESTDIR)$(BINDIR)/$(name)') \
		$(foreach name,pscan pscan_mpi,'$(DESTDIR)$(INCLUDEDIR)/$(name).h' \
			'$(DESTDIR)$(LIBDIR)/pkgconfig/$(name).pc' \
			$(foreach end,a so so.$(SOVERSION) so.$(VERSION),'$(DESTDIR)$(LIBDIR)/lib$(name).$(end)')) \
		$(foreach name,$(CMAKE_FILES),'$(DESTDIR)$(CMAKEDIR)/$(name)') \
		$(foreach name,$(MANUALS),'$(call manual_path,$(name))')
	[ ! -d '$(DESTDIR)$(CMAKEDIR)' ] || rmdir '$(DESTDIR)$(CMAKEDIR)'

dist:
	git archive --prefix=pscan-$(VERSION)/ -o pscan-$(VERSION).tar.gz HEAD
