#include "site/probe_cache.hpp"

#include <fstream>

#include <sys/stat.h>

#include "base/error.hpp"
#include "site/user_paths.hpp"

namespace cairn {

Strings cached_probe(const fs::path& program, const std::string& question, const Environment& environment,
                     const std::function<Strings()>& probe) {
  struct stat status {};
  if (stat(program.c_str(), &status) != 0) return probe();
  const std::string stamp = fmt::format("{} {}.{} {} {}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                        program.string(), question);
  // Nodes of several kinds may share a home directory, so each stamp has a file of its own.
  const fs::path record =
      user_cache_directory(environment) / "probes" / fmt::format("{:x}", std::hash<std::string>()(stamp));

  Strings lines;
  std::ifstream stream(record);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  if (lines.size() > 2 && lines.front() == stamp && lines.back() == "end") return {lines.begin() + 1, lines.end() - 1};

  Strings answer = probe();
  try {
    if (!answer.empty()) write_file(record, fmt::format("{}\n{}\nend\n", stamp, join(answer, "\n")));
  } catch (const Error&) {
    // A home directory that is read-only or full only costs the next run a probe.
  }
  return answer;
}

}  // namespace cairn
