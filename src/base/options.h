/* Public structs that start with their size, so that they can grow. */
#pragma once

#include "base/error.h"

/* Copies a caller's struct, which may be NULL, and zeroes the fields that an older caller lacks.
 * Refuses a field that a newer caller has set and this library does not know. */
pt_status pt_options_read(void *ours, size_t our_size, const void *theirs, const char *type_name);
