/* Stands between a program and the C library, and sends what is meant for AMD's kernel driver to the virtual one.
 *
 * It is loaded into every process of a job, shells and compilers too. So it is plain C, which brings no libstdc++ with
 * it, and it loads the driver only once a program looks for a GPU. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sysexits.h>
#include <unistd.h>

#include "driver/entry.h"

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { not_ours = -2 };

static const struct VirtualGpuDriver* _Atomic loaded_driver;

/* `name` is relative to the directory of this library. */
static void path_beside(char* path, const char* name) {
  Dl_info self;
  dladdr((void*)path_beside, &self);
  snprintf(path, PATH_MAX, "%.*s/%s", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname, name);
}

static const struct VirtualGpuDriver* driver(void) {
  if (loaded_driver) return loaded_driver;
  char path[PATH_MAX];
  path_beside(path, "virtual-gpu/driver.so");
  void* library = dlopen(path, RTLD_NOW);
  if (!library) {
    fprintf(stderr, "virtual GPU: %s\n", dlerror());
    _exit(EX_SOFTWARE);
  }
  loaded_driver = dlsym(library, "virtual_gpu_driver");
  return loaded_driver;
}

static const char* after(const char* start, const char* path) {
  return strncmp(path, start, strlen(start)) == 0 ? path + strlen(start) : NULL;
}

/* Not its other name, under /sys/class. rocm-smi looks there, and would crash on what else it expects of a card. */
static const char* within_topology(const char* path) { return after("/sys/devices/virtual/kfd/kfd/topology/", path); }

static int open_virtual(const char* path) {
  const char* rest = NULL;
  if (strcmp(path, "/dev/kfd") == 0) return driver()->open_device(0);
  if ((rest = after("/dev/dri/renderD", path))) return driver()->open_device(atoi(rest));
  if ((rest = within_topology(path))) return driver()->open_topology(rest);
  if (loaded_driver && (rest = strrchr(path, '/')) && strcmp(rest, "/amdgpu.ids") == 0)
    return driver()->open_product_names();
  return not_ours;
}

/* Not through dlsym, which may allocate: an allocator may open files while it starts. */
int open(const char* path, int flags, ...) {
  const int descriptor = open_virtual(path);
  if (descriptor != not_ours) return descriptor;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}

FILE* fopen(const char* path, const char* mode) {
  const int descriptor = open_virtual(path);
  if (descriptor == not_ours) return REAL(fopen)(path, mode);
  return descriptor < 0 ? NULL : fdopen(descriptor, mode);
}

int open64(const char* path, int flags, ...) __attribute__((alias("open")));
FILE* fopen64(const char* path, const char* mode) __attribute__((alias("fopen")));

/* The runtime counts the entries of `nodes`. A real directory with that many is installed for each count. */
DIR* opendir(const char* path) {
  const char* rest = within_topology(path);
  if (!rest || (strcmp(rest, "nodes") != 0 && strcmp(rest, "nodes/") != 0)) return REAL(opendir)(path);
  char name[32];
  char listing[PATH_MAX];
  snprintf(name, sizeof name, "virtual-gpu/nodes-%d", driver()->node_count());
  path_beside(listing, name);
  return REAL(opendir)(listing);
}

int ioctl(int descriptor, unsigned long request, ...) {
  va_list rest;
  va_start(rest, request);
  void* arguments = va_arg(rest, void*);
  va_end(rest);
  const int is_for_a_gpu = _IOC_TYPE(request) == 'K' || _IOC_TYPE(request) == 'd';
  if (is_for_a_gpu && loaded_driver && driver()->is_device(descriptor)) return driver()->ioctl(request, arguments);
  return (int)syscall(SYS_ioctl, descriptor, request, arguments);
}
