# The archives lack a working configure script, and one library is not worth building autoconf and a whole Perl for.
library = libnuma.so.1.0.0
programs = numactl numastat migratepages migspeed memhog
override CPPFLAGS += -I. -D_FILE_OFFSET_BITS=64 -DVERSION=\"$(VERSION)\"

all: $(programs)

config.h:
	echo '#define TLS __thread' >$@

$(library): libnuma.c syscall.c distance.c affinity.c sysfs.c rtnetlink.c | config.h
	$(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -shared $(LDFLAGS) $^ -o $@ \
	  -Wl,-soname,libnuma.so.1,--version-script,versions.ldscript,-init,numa_init,-fini,numa_fini

numactl: shm.c
$(programs): %: %.c util.c $(library)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(filter %.c,$^) $(library) -o $@

install: all
	install -D -t $(PREFIX)/bin $(programs)
	install -D -t $(PREFIX)/lib $(library)
	ln -sf $(library) $(PREFIX)/lib/libnuma.so.1
	ln -sf $(library) $(PREFIX)/lib/libnuma.so
	install -D -m644 -t $(PREFIX)/include numa.h numacompat1.h numaif.h
	install -D -m644 -t $(PREFIX)/share/man/man8 $(programs:=.8)
	mkdir -p $(PREFIX)/lib/pkgconfig
	printf '%s\n' 'Name: numa' 'Description: NUMA policy library' 'Version: $(VERSION)' 'Cflags: -I$(PREFIX)/include' \
	  'Libs: -L$(PREFIX)/lib -lnuma' >$(PREFIX)/lib/pkgconfig/numa.pc
