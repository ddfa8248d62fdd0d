/* Items 0 to total - 1, cut into one run for each part, in the order of ranks and parts. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pt_layout pt_layout;

/** Give `total` or `counts`. */
typedef struct {
  size_t size;
  int64_t total;         /**< items over all ranks, to be cut evenly */
  int64_t grain;         /**< cut those only at its multiples. Default: 1 */
  const int64_t *counts; /**< or: the items of each of this rank's parts */
} pt_layout_options;
#define PT_LAYOUT_OPTIONS(...) ((pt_layout_options){.size = sizeof(pt_layout_options), __VA_ARGS__})

/** Collective. A run may be empty, and a rank holds under 2^31 items. On failure `*out` is NULL. */
PT_API pt_status pt_layout_create(pt_context *ctx, const pt_layout_options *options,
                                  pt_layout **out);

/** Local. Accepts NULL. */
PT_API void pt_layout_destroy(pt_layout *layout);

/** Local. The items of all ranks. */
PT_API int64_t pt_layout_total(const pt_layout *layout);

/** Local. The first item of one of this rank's parts, and how many it has. */
PT_API int64_t pt_layout_first(const pt_layout *layout, int part);
PT_API int64_t pt_layout_length(const pt_layout *layout, int part);

/** Local. The rank that has an item; or -1 if there is no such item. */
PT_API int pt_layout_owner(const pt_context *ctx, const pt_layout *layout, int64_t item);

#ifdef __cplusplus
}
#endif
