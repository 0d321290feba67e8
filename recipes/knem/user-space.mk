# Upstream's configure stops without kernel sources, although programs need only this header.
all:

install:
	install -D -m 644 common/knem_io.h $(PREFIX)/include/knem_io.h
