#include "base/error.hpp"

#include <cerrno>
#include <filesystem>

namespace cairn {

std::string Place::str() const {
  if (line == 0) return file;
  return column == 0 ? fmt::format("{}:{}", file, line) : fmt::format("{}:{}:{}", file, line, column);
}

Error Error::at(Place place) const {
  Error copy = *this;
  if (place_.file.empty()) copy.place_ = std::move(place);
  return copy;
}

Error Error::with_hint(std::string hint) const {
  Error copy = *this;
  copy.hint_ = std::move(hint);
  return copy;
}

Error Error::during(const std::string& activity) const {
  Error copy = *this;
  copy.message_ = activity + ": " + message_;
  return copy;
}

std::string Error::str() const {
  std::string text = "error: ";
  if (!place_.file.empty()) text += place_.str() + ": ";
  text += message_;
  if (!hint_.empty()) text += "\nhint: " + hint_;
  return text;
}

Error system_failure(const std::string& action, int error_number) {
  Error error = failure("cannot {}: {}", action, std::generic_category().message(error_number));
  switch (error_number) {
    case ENOSPC:
    case EDQUOT:
      return error.with_hint("free some space or raise the quota, then run the same command again");
    case EACCES:
    case EROFS:
      return error.with_hint("check the permissions; --root and --stage choose where cairn writes");
    default:
      return error;
  }
}

Error current_error() try { throw; } catch (const Error& error) {
  return error;
} catch (const std::filesystem::filesystem_error& error) {
  return system_failure("use " + error.path1().string(), error.code().value());
} catch (const std::exception& error) {
  return failure("{}", error.what());
}

}  // namespace cairn
