# Boost has a build tool of its own, which it compiles first.
b2:
	./bootstrap.sh --with-libraries=filesystem,system --without-icu

install: b2
	./b2 -j1 --prefix=$(PREFIX) variant=release link=shared cxxflags="$(CXXFLAGS)" linkflags="$(LDFLAGS)" install
