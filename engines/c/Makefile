# `make` builds the libraries with Cargo. `make install` only copies, so that it can run as root, who may have no Rust.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
PROFILE ?= release
CARGO_FLAGS ?=

built := $(or $(CARGO_TARGET_DIR),../../target)/$(PROFILE:dev=debug)
abi := $(shell sed -n 's/^.define OBONE_ABI //p' include/obone.h)
version := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../../Cargo.toml)

ifeq ($(shell uname),Darwin)
shared := libobone.dylib
versioned := libobone.$(abi).dylib
naming := -install_name,@rpath/$(versioned)
else
shared := libobone.so
versioned := libobone.so.$(abi)
naming := -soname,$(versioned)
endif

.PHONY: all install uninstall

# A program asks for the library by its versioned name, so that name has to be there before it is installed too.
all:
	cargo rustc --locked --lib --profile $(PROFILE) $(CARGO_FLAGS) -- -C link-arg=-Wl,$(naming)
	ln -sf $(shared) "$(built)/$(versioned)"

install:
	@test -f "$(built)/$(shared)" || { echo "Nothing is built yet: run make first." >&2; exit 1; }
	install -d "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(LIBDIR)/pkgconfig"
	install -m 644 include/obone.h "$(DESTDIR)$(PREFIX)/include"
	install -m 644 "$(built)/libobone.a" "$(DESTDIR)$(LIBDIR)"
	install -m 755 "$(built)/$(shared)" "$(DESTDIR)$(LIBDIR)/$(versioned)"
	ln -sf $(versioned) "$(DESTDIR)$(LIBDIR)/$(shared)"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(version)|' obone.pc.in \
		>"$(DESTDIR)$(LIBDIR)/pkgconfig/obone.pc"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/include/obone.h"
	cd "$(DESTDIR)$(LIBDIR)" && rm -f libobone.a $(shared) $(versioned) pkgconfig/obone.pc
