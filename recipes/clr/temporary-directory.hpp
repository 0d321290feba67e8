// HIP compiles its own kernels, through files, when it makes the first stream. Few of the calls that use a stream can
// report that this failed, and the others crash. So the usual cause is found while the runtime starts.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include <unistd.h>

static bool has_temporary_directory() {
  std::string directory = "/tmp";
  // LLVM takes the last of these that is set.
  for (const char* name : {"TEMPDIR", "TEMP", "TMP", "TMPDIR"}) {
    if (const char* value = std::getenv(name)) directory = value;
  }
  std::string trial = (directory.empty() ? "." : directory) + "/hip-XXXXXX";
  if (mkdtemp(&trial[0]) != nullptr) return rmdir(trial.c_str()) == 0;
  std::fprintf(stderr, "HIP cannot start: it needs temporary files in '%s': %s. Set TMPDIR to a writable directory.\n",
               directory.c_str(), std::strerror(errno));
  return false;
}
