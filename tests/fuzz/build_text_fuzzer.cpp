#include <cstdint>
#include <cstdlib>

#include "audit/load_trial.hpp"
#include "base/error.hpp"
#include "base/units.hpp"
#include "build/log.hpp"
#include "impact/probes.hpp"
#include "recipe/placeholder_names.hpp"
#include "step/compiler_call.hpp"
#include "step/roles.hpp"

// What builds print, leave behind and call their compilers with.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace cairn;
  const std::string text(data, data + size);
  Excerpt excerpt;
  for (const std::string& line : lines_of(text)) {
    excerpt.add(line);
    progress_in(line);
  }
  LoadTrace::parse(text);
  placeholders_in(text);

  const Strings words = split(text, {" \0", 2});
  CompilerCall{without_job_count(words)}.with_aliases({{"/a", "../a"}}).kind();
  if (StepRequest::decode(StepRequest{"/", true, words}.encode()).argv != words) std::abort();

  const TemporaryDirectory directory;
  for (const char* name : {"configure.out", "config.log", "CMakeCache.txt"}) write_file(directory.path() / name, text);
  const BuildLogs logs(directory.path());
  logs.ignored(words);
  probes_in(logs);
  try {
    format_size(parse_size(text));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
