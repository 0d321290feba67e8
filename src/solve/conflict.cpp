#include "solve/conflict.hpp"

#include <algorithm>

namespace cairn {

Error Conflict::error() const {
  size_t width = 0;
  for (const Line& line : rules) width = std::max(width, line.place.str().size());
  std::string text = headline;
  for (const Line& line : rules) text += fmt::format("\n  {:{}}   {}", line.place.str(), width, line.text);
  return Error(Fault::failed, text).with_hint(hint);
}

}  // namespace cairn
