#include <cstdint>

#include "source/apt_client.hpp"
#include "source/url.hpp"

// The text that fetching reads: URLs, apt's lists and clients' messages.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const std::string text(data, data + size);
  cairn::local_path(text);
  cairn::location_under(text, "name");
  cairn::host_of(text);
  cairn::redact_urls(text);
  cairn::client_complaint(text);
  cairn::find_in_apt_index(text, "ab");
  return 0;
}
