// Preloaded into cairn, this counts each call that changes a file system, and makes one of them go wrong.
//   FAULT_KILL_AT=N   SIGKILL at the Nth call
//   FAULT_FULL_AT=N   from the Nth call on, whatever needs room under FAULT_UNDER fails with FAULT_ERRNO
//   FAULT_LOG=FILE    a line for each call: its name and its path
// As on Lustre without the flock option, locks always fail with ENOSYS. Syncs are logged and skipped, for speed.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static long calls, kill_at, full_at, full_errno;
static const char* full_under;
static int log_file = -1;
static pid_t target;

static long number_in(const char* name) { return getenv(name) ? atol(getenv(name)) : 0; }

__attribute__((constructor)) static void configure(void) {
  kill_at = number_in("FAULT_KILL_AT");
  full_at = number_in("FAULT_FULL_AT");
  full_errno = number_in("FAULT_ERRNO");
  full_under = getenv("FAULT_UNDER");
  if (getenv("FAULT_LOG"))
    log_file = NEXT(open)(getenv("FAULT_LOG"), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0644);
  unsetenv("LD_PRELOAD");
  target = getpid();
}

// Returns whether the call has to fail.
static int strikes(const char* name, const char* path, int needs_room) {
  if (getpid() != target) return 0;
  const long count = __atomic_add_fetch(&calls, 1, __ATOMIC_SEQ_CST);
  if (log_file >= 0) dprintf(log_file, "%s %s\n", name, path);
  if (count == kill_at) kill(target, SIGKILL);
  if (!needs_room || !full_at || count < full_at || strncmp(path, full_under, strlen(full_under)) != 0) return 0;
  errno = (int)full_errno;
  return 1;
}

static int strikes_open_file(const char* name, int file) {
  char link[32];
  char path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return readlink(link, path, sizeof path - 1) > 0 && path[0] == '/' && strikes(name, path, 1);
}

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return (flags & O_CREAT) && strikes("create", path, 1) ? -1 : NEXT(open)(path, flags, mode);
}

ssize_t write(int file, const void* bytes, size_t size) {
  return file > 2 && strikes_open_file("write", file) ? -1 : syscall(SYS_write, file, bytes, size);
}

int fsync(int file) { return strikes_open_file("sync", file) ? -1 : 0; }
int mkdir(const char* path, mode_t mode) {
  return access(path, F_OK) != 0 && strikes("mkdir", path, 1) ? -1 : NEXT(mkdir)(path, mode);
}
int symlink(const char* text, const char* path) { return strikes("symlink", path, 1) ? -1 : NEXT(symlink)(text, path); }
int rename(const char* from, const char* to) { return strikes("rename", to, 1) ? -1 : NEXT(rename)(from, to); }
int remove(const char* path) { return strikes("remove", path, 0) ? -1 : NEXT(remove)(path); }
int rmdir(const char* path) { return strikes("remove", path, 0) ? -1 : NEXT(rmdir)(path); }
int unlink(const char* path) { return strikes("remove", path, 0) ? -1 : NEXT(unlink)(path); }
int unlinkat(int at, const char* path, int flags) {
  return strikes("remove", path, 0) ? -1 : NEXT(unlinkat)(at, path, flags);
}

static int no_locks(void) {
  errno = ENOSYS;
  return -1;
}

int flock(int file, int operation) { return (void)file, (void)operation, no_locks(); }
int lockf(int file, int operation, off_t size) { return (void)file, (void)operation, (void)size, no_locks(); }

int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  const int locks = command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK || command == F_OFD_SETLKW;
  return locks ? no_locks() : NEXT(fcntl)(file, command, argument);
}
