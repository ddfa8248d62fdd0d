/* Memory where a part's kernels run. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pt_part_buffer pt_part_buffer;

/** Local. `count` items of `item_size` bytes, zeroed. On failure `*out` is NULL. */
PT_API pt_status pt_part_buffer_create(pt_context *ctx, int part, int64_t count, size_t item_size,
                                       pt_part_buffer **out);

/** Local. Accepts NULL. */
PT_API void pt_part_buffer_destroy(pt_part_buffer *buffer);

/** Local. The first item. Only that part's kernels may read or write through it. */
PT_API void *pt_part_buffer_data(const pt_part_buffer *buffer);

/** Local. Copy items `first` to `first + count - 1` from and to the host's memory. Each also fails
 * if an earlier transfer of this rank has. */
PT_API pt_status pt_part_buffer_write(pt_part_buffer *buffer, int64_t first, int64_t count,
                                      const void *from);
PT_API pt_status pt_part_buffer_read(const pt_part_buffer *buffer, int64_t first, int64_t count,
                                     void *to);

#ifdef __cplusplus
}
#endif
