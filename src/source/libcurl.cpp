#include "source/libcurl.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace cairn {
namespace {

/// Converts to a pointer to any function.
struct LibrarySymbol {
  void* address;

  template <typename Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }
};

Libcurl open_libcurl() {
  void* library = dlopen("libcurl.so.4", RTLD_NOW);
  if (!library) throw failure("downloads need libcurl: {}", dlerror()).with_hint("install it, or use a local --mirror");
  const auto symbol = [&](const char* name) { return LibrarySymbol{dlsym(library, name)}; };

  // Before 7.84, libcurl's own start-up on first use is not safe among threads.
  const decltype(&curl_global_init) start = symbol("curl_global_init");
  if (start(CURL_GLOBAL_DEFAULT) != CURLE_OK) throw failure("libcurl cannot start");
  return {symbol("curl_easy_init"),    symbol("curl_easy_setopt"),   symbol("curl_easy_perform"),
          symbol("curl_easy_getinfo"), symbol("curl_easy_strerror"), symbol("curl_easy_cleanup"),
          symbol("curl_getdate")};
}

}  // namespace

const Libcurl& libcurl() {
  static const Libcurl library = open_libcurl();
  return library;
}

}  // namespace cairn
