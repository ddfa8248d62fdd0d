/* Generated kernels as shared objects: compiled, cached and loaded. All calls are local. */
#pragma once

#include <stdio.h>

#include "base/arena.h"
#include "base/hash.h"
#include "device/vector_unit.h"
#include "neuro/mechanisms/kernels.h"

/* A target is a vector unit, or the devices. */
enum { PT_FOR_DEVICES = PT_UNIT_COUNT, PT_TARGETS = PT_UNIT_COUNT + PT_HAVE_OFFLOAD };

enum { PT_KEY_SIZE = 33 };

typedef struct {
  const char *path, *code; /* of the .mod file, and its translation */
  int target;
  char key[PT_KEY_SIZE]; /* a hash of all that the bytes depend on */
  pt_span bytes;
} pt_object;

/* In compiler.c. The first sets the key, and the second the bytes of those that have none. */
void pt_object_name(pt_object *object);
pt_status pt_objects_compile(pt_arena *arena, pt_object *objects, int count);

/* In cache.c. Sets keys and bytes. Unless `must_keep`, a cache that cannot be written only warns.
 */
pt_status pt_objects_obtain(pt_arena *arena, pt_object *objects, int count, bool must_keep,
                            FILE *log);

/* In loader.c. Needs the key and the bytes. The object stays until the process ends. */
pt_status pt_object_load(const pt_object *object, pt_mechanism_kernels *kernels);

/* Goes on after a short or interrupted write. False, with errno, on failure. */
bool pt_write_fully(int descriptor, pt_span bytes);
