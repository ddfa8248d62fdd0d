/* The memory guard of the offload-host build, switched on by PARTITA_GUARD=1.
 *
 * Host devices share the process's address space, so a pointer to the wrong side works there and
 * fails only on a GPU. The guard gives the host and each device an arena, and keeps all but the
 * one in use unreadable. A stray access ends the process with a message.
 *
 * It sees the library's own allocations, and no stack or caller's array. Protection holds for the
 * whole process, so parts take turns on one thread. Memory is never reused: keep runs small. */
#pragma once

#include <partita/base.h>
#include <stdbool.h>

#if PT_HAVE_HOST_DEVICES

bool pt_guard_active(void);

/* A space is a device number, or PT_HOST. */
void *pt_guard_alloc(int space, size_t bytes);
void pt_guard_open(int space);
void pt_guard_close(int space);

#else

static inline bool pt_guard_active(void) { return false; }
static inline void pt_guard_open(int space) { (void)space; }
static inline void pt_guard_close(int space) { (void)space; }
static inline void *pt_guard_alloc(int space, size_t bytes) {
  (void)space, (void)bytes;
  return NULL;
}

#endif
