/* Memory where a part's kernels run, and counted transfers to and from it. */
#pragma once

#include <partita/kernel.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/error.h"

/* What crossed between a rank's host and its devices. */
typedef struct {
  _Atomic int64_t to_device, from_device, transfers, nanoseconds;
  atomic_bool failed; /* sticky: a loop need not check every transfer */
} pt_traffic;

/* Where a part lives: a device, or the host. */
typedef struct {
  pt_exec exec;
  pt_traffic *traffic;
} pt_place;

static inline bool pt_is_device(const pt_place *place) { return place->exec.device != PT_HOST; }

/* Starts as {0}. */
typedef struct {
  void *data; /* for kernels */
  void *host; /* for host code, while the buffer is staged; on the host it is `data` itself */
  size_t bytes;
  pt_place place;
  void *allocation;
} pt_buffer;

/* Zeroed, and aligned for any vector unit. */
pt_status pt_buffer_create(pt_buffer *buffer, const pt_place *place, int64_t count, size_t size);

/* The same, with `host` for as long as it lives, pinned where that is possible. */
pt_status pt_buffer_create_staged(pt_buffer *buffer, const pt_place *place, int64_t count,
                                  size_t size);

/* A buffer that holds a copy of `items`. */
pt_status pt_buffer_create_from(pt_buffer *buffer, const pt_place *place, const void *items,
                                int64_t count, size_t size);

/* To fill a large buffer without a second copy on the host: write `host`, which is zeroed, between
 * these two. */
pt_status pt_buffer_begin_fill(pt_buffer *buffer, const pt_place *place, int64_t count,
                               size_t size);
void pt_buffer_end_fill(pt_buffer *buffer);

/* For a buffer whose size changes from use to use. Each makes room for `count` items, and some to
 * spare. The contents are lost if it had to grow. */
pt_status pt_buffer_reserve(pt_buffer *buffer, const pt_place *place, int64_t count, size_t size);
pt_status pt_buffer_reserve_staged(pt_buffer *buffer, const pt_place *place, int64_t count,
                                   size_t size);

/* Reserves, and uploads `items`. */
pt_status pt_buffer_assign(pt_buffer *buffer, const pt_place *place, const void *items,
                           int64_t count, size_t size);

/* Within one place. Both arrays are aligned, and have whole words of 8 bytes. */
void pt_copy_words(const pt_place *place, void *to, const void *from, int64_t words);

void pt_buffer_clear(const pt_buffer *buffer);
void pt_buffer_destroy(pt_buffer *buffer);

/* `to` and `from` may be one array on the host. A failure sets traffic->failed. */
void pt_upload(const pt_place *place, void *to, const void *from, size_t bytes);
void pt_download(const pt_place *place, void *to, const void *from, size_t bytes);

/* Whether all transfers so far have worked. */
pt_status pt_traffic_status(const pt_traffic *traffic);
