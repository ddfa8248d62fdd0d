/* Warnings that arise on any rank, for the log that only rank 0 has. */
#pragma once

#include "comm/route.h"

enum { PT_WARNING_SIZE = 1024 };

/* Starts as {0}. */
typedef struct {
  pt_route route;
} pt_warnings;

/* Local. */
void pt_warnings_add(pt_warnings *warnings, const char *format, ...) PT_PRINTF(2, 3);

/* Collective. First agrees on `status`. Prints each different warning once, and frees them. */
pt_status pt_warnings_print(pt_context *ctx, pt_warnings *warnings, pt_status status);
