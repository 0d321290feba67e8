#include "solve/wording.hpp"

#include "base/text.hpp"

namespace cairn {

std::string qualified(std::string text, const Spec& when, const std::string& reason) {
  if (const std::string condition = when.str(); !condition.empty()) text += " when " + condition;
  return reason.empty() ? text : text + ": " + reason;
}

std::string attached(const std::string& name, const std::string& rest) {
  return name + (rest.empty() || contains("@+~", rest.substr(0, 1)) ? "" : " ") + rest;
}

}  // namespace cairn
