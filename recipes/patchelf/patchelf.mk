# The archive has no configure script, and one source file is not worth building autoconf for.
patchelf: src/patchelf.cc
	$(CXX) $(CXXFLAGS) -O0 -std=c++17 -include cstdint -D_FILE_OFFSET_BITS=64 -DPACKAGE_STRING=\"patchelf\" $(LDFLAGS) $< -o $@

install: patchelf
	install -D $< $(PREFIX)/bin/patchelf
