#include "device/runtime.h"

#include <omp.h>
#include <partita/kernel.h>

#include "base/memory.h"
#include "device/guard.h"

void pt_launch_begin(int device) {
  pt_guard_open(device);
  pt_guard_close(PT_HOST);
}

void pt_launch_end(int device) {
  pt_guard_open(PT_HOST);
  pt_guard_close(device);
}

#if PT_HAVE_OFFLOAD

int pt_device_count(void) { return omp_get_num_devices(); }

pt_status pt_device_probe(int device) {
  int on_host = 1;
#pragma omp target device(device) map(from : on_host)
  on_host = omp_is_initial_device();
  if (!on_host) return PT_OK;
  return PT_FAIL(PT_ERR_DEVICE,
                 "device %d cannot run this build's kernels; build for its architecture, or ask "
                 "for no devices",
                 device);
}

void *pt_device_alloc(int device, size_t bytes) {
  void *memory =
      pt_guard_active() ? pt_guard_alloc(device, bytes) : omp_target_alloc(bytes, device);
  if (!memory)
    pt_set_message(NULL, 0, "out of memory for %zu bytes on device %d; use more devices", bytes,
                   device);
  return memory;
}

void pt_device_free(int device, void *memory) {
  if (!pt_guard_active()) omp_target_free(memory, device);
}

static bool copy(int device, void *to, int to_device, const void *from, int from_device,
                 size_t bytes) {
  pt_guard_open(device);
  const int failed = omp_target_memcpy(to, from, bytes, 0, 0, to_device, from_device);
  pt_guard_close(device);
  return !failed;
}

bool pt_device_write(int device, void *to, const void *from, size_t bytes) {
  return copy(device, to, device, from, omp_get_initial_device(), bytes);
}

bool pt_device_read(int device, void *to, const void *from, size_t bytes) {
  return copy(device, to, omp_get_initial_device(), from, device, bytes);
}

#else /* There is no device, so only the count is ever asked for. */

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"
int pt_device_count(void) { return 0; }
pt_status pt_device_probe(int device) { return PT_FAIL(PT_ERR_DEVICE, "built without offload"); }
void *pt_device_alloc(int device, size_t bytes) { return NULL; }
void pt_device_free(int device, void *memory) {}
bool pt_device_write(int device, void *to, const void *from, size_t bytes) { return false; }
bool pt_device_read(int device, void *to, const void *from, size_t bytes) { return false; }
/* NOLINTEND(misc-unused-parameters) */

#endif

#if PT_HAVE_OFFLOAD && defined(__clang__)

/* Extensions of LLVM's runtime, which omp.h does not declare in full. */
void *llvm_omp_target_alloc_host(size_t bytes, int device);
void llvm_omp_target_free_host(void *memory, int device);

void *pt_pinned_alloc(int device, size_t bytes) {
  void *memory = pt_guard_active() ? pt_alloc(1, bytes) : llvm_omp_target_alloc_host(bytes, device);
  if (!memory) pt_set_message(NULL, 0, "out of memory for %zu pinned bytes; use more nodes", bytes);
  return memory;
}

void pt_pinned_free(int device, void *memory) {
  if (pt_guard_active()) pt_free(memory);
  else llvm_omp_target_free_host(memory, device);
}

#else

void *pt_pinned_alloc(int device, size_t bytes) {
  (void)device;
  return pt_alloc(1, bytes);
}

void pt_pinned_free(int device, void *memory) {
  (void)device;
  pt_free(memory);
}

#endif
