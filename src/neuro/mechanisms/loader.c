/* Loads an object from memory, so that a rank needs no file system that may hold programs. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "neuro/mechanisms/object.h"

typedef void launch_hook(int device);

/* The descriptor stays open: the loader knows objects by their paths, and would take the next one
 * with its number for this one. */
static pt_status open_new(const pt_object *object, const char *name, void **handle) {
  char path[64];
  const int descriptor = memfd_create(name, MFD_CLOEXEC);
  const bool is_written = descriptor >= 0 && pt_write_fully(descriptor, object->bytes);
  const char *cause = strerror(errno);
  if (is_written) {
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (*handle) return PT_OK;
    cause = dlerror();
  }
  if (descriptor >= 0) close(descriptor);
  return PT_REFUSE(object->path, 0,
                   "its compiled code cannot be loaded: %s; empty the cache, and compile it on a "
                   "machine like this one",
                   cause);
}

static void set_hook(void *handle, const char *name, launch_hook *function) {
  launch_hook **hook = (launch_hook **)dlsym(handle, name);
  if (hook && !*hook) *hook = function;
}

pt_status pt_object_load(const pt_object *object, pt_mechanism_kernels *kernels) {
  char name[PT_KEY_SIZE + 16];
  snprintf(name, sizeof name, "partita-%s.so", object->key);
  void *handle = dlopen(name, RTLD_NOW | RTLD_NOLOAD); /* by an earlier run of this process */
  if (!handle) PT_PASS(open_new(object, name, &handle));
  set_hook(handle, "pt_before_launch", pt_launch_begin);
  set_hook(handle, "pt_after_launch", pt_launch_end);
  snprintf(name, sizeof name, "kernels_%s", object->key);
  const pt_mechanism_kernels *found = dlsym(handle, name);
  if (!found)
    return PT_REFUSE(object->path, 0, "its compiled code has no kernels; check PARTITA_CC");
  *kernels = *found;
  return PT_OK;
}
