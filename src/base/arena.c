#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *pt_arena_alloc(pt_arena *arena, int64_t count, size_t size) {
  void *block = pt_alloc(count, size);
  if (block && pt_list_append(&arena->blocks, (const void *)&block, sizeof block) == PT_OK)
    return block;
  pt_free(block);
  return NULL;
}

char *pt_arena_print(pt_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *text = pt_arena_alloc(arena, length + 1, 1);
  if (!text) return NULL;
  va_start(arguments, format);
  vsnprintf(text, (size_t)length + 1, format, arguments);
  va_end(arguments);
  return text;
}

char *pt_arena_text(pt_arena *arena, pt_span span) {
  char *text = pt_arena_alloc(arena, pt_span_length(span) + 1, 1);
  if (text && span.begin) memcpy(text, span.begin, (size_t)pt_span_length(span));
  return text;
}

void pt_arena_free(pt_arena *arena) {
  for (int64_t k = 0; k < arena->blocks.count; k++) pt_free(((void **)arena->blocks.items)[k]);
  pt_list_free(&arena->blocks);
}
