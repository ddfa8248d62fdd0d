#include "comm/warnings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

/* A rank drops any more, which would only bury these. */
enum { MOST_WARNINGS = 100 };

static int compare_texts(const void *a, const void *b) { return strcmp(a, b); }

void pt_warnings_add(pt_warnings *warnings, const char *format, ...) {
  char text[PT_WARNING_SIZE] = {0};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  const pt_list *kept = &warnings->route.records;
  for (int64_t k = 0; k < kept->count; k++)
    if (strcmp((const char *)kept->items + k * PT_WARNING_SIZE, text) == 0) return;
  warnings->route.record_size = sizeof text;
  if (kept->count < MOST_WARNINGS) pt_route_add(&warnings->route, 0, text);
}

pt_status pt_warnings_print(pt_context *ctx, pt_warnings *warnings, pt_status status) {
  warnings->route.record_size = PT_WARNING_SIZE;
  status = pt_route_exchange(ctx, &warnings->route, status);
  char(*texts)[PT_WARNING_SIZE] = warnings->route.received.items;
  const int64_t count = status == PT_OK ? warnings->route.received.count : 0;
  if (count > 1) qsort(texts, (size_t)count, sizeof *texts, compare_texts);
  for (int64_t k = 0; k < count; k++)
    if (k == 0 || strcmp(texts[k - 1], texts[k]) != 0) pt_warn(ctx->log, "%s", texts[k]);
  pt_route_clear(&warnings->route);
  return status;
}
