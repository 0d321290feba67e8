# Upstream's makefile compiles the one large source file a second time, for a shell that nothing here runs.
libsqlite3.so.0: sqlite3.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -shared -pthread -Wl,-soname,$@ $(LDFLAGS) $< -o $@ -ldl -lm

install: libsqlite3.so.0
	install -D -t $(PREFIX)/lib $<
	ln -sf $< $(PREFIX)/lib/libsqlite3.so
	install -D -m644 -t $(PREFIX)/include sqlite3.h sqlite3ext.h
