/* Prefix sums, where a part's kernels run. */
#pragma once

#include "device/buffer.h"

/* Replaces each number by the sum of those before it. `scratch` is grown as needed. */
pt_status pt_scan(const pt_place *place, int32_t *numbers, int64_t count, pt_buffer *scratch);
