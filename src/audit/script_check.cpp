#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "audit/checks.hpp"
#include "binary/file_span.hpp"
#include "spec/version.hpp"

namespace cairn {
namespace {

size_t longest_first_line() {
  utsname system{};
  uname(&system);
  const std::string release = system.release;
  const Strings numbers = split(release.substr(0, release.find_first_not_of("0123456789.")), ".");
  return Version::parse(join(numbers, ".")) < Version::parse("5.1") ? 127 : 255;
}

}  // namespace

std::optional<Finding> check_script(const fs::path& file, const std::string& subject) {
  if (access(file.c_str(), X_OK | R_OK) != 0) return std::nullopt;
  const Descriptor descriptor = Descriptor::open(file, O_RDONLY);
  const std::string start = FileSpan(descriptor).read(0, 4096);
  const size_t length = trim(start.substr(0, start.find('\n'))).size();
  if (!start.starts_with("#!") || length <= longest_first_line()) return std::nullopt;
  return Finding{Check::script, subject, fmt::format("its #! line has {} characters", length),
                 fmt::format("at most the {} that the kernel reads", longest_first_line()),
                 "use a shorter root or less padding, or have the recipe write #!/usr/bin/env PROGRAM"};
}

}  // namespace cairn
