/* Many small allocations that are freed together, such as all that a reader makes of one file. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

/* Starts as {0}. */
typedef struct {
  pt_list blocks;
} pt_arena;

/* Each gives zeroed or filled memory; NULL, with a message, only on failure. */
void *pt_arena_alloc(pt_arena *arena, int64_t count, size_t size);
char *pt_arena_print(pt_arena *arena, const char *format, ...) PT_PRINTF(2, 3);
char *pt_arena_text(pt_arena *arena, pt_span span);

#define PT_TAKE(arena, pointer, count)                                                             \
  (((pointer) = (__typeof__(pointer))pt_arena_alloc(arena, count, sizeof *(pointer)))              \
       ? PT_OK                                                                                     \
       : PT_ERR_MEMORY)
#define PT_PRINT(arena, pointer, ...)                                                              \
  (((pointer) = pt_arena_print(arena, __VA_ARGS__)) ? PT_OK : PT_ERR_MEMORY)

void pt_arena_free(pt_arena *arena);
