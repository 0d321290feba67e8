# Upstream's configure stops without kernel sources, although the library is one file that needs none.
libxpmem.so.0: lib/libxpmem.c
	$(CC) -Iinclude $(CPPFLAGS) $(CFLAGS) -fPIC -shared -Wl,-soname,$@ $(LDFLAGS) -o $@ $<

install: libxpmem.so.0
	install -D -m 644 include/xpmem.h $(PREFIX)/include/xpmem.h
	install -D libxpmem.so.0 $(PREFIX)/lib/libxpmem.so.0
	ln -sf libxpmem.so.0 $(PREFIX)/lib/libxpmem.so
