/* Host memory. Running out of it is an error like any other. */
#pragma once

#include "base/error.h"

/* Zeroed, so that a half-built object can be destroyed. NULL, with a message, only on failure. */
void *pt_alloc(int64_t count, size_t size);
void pt_free(void *memory);

#define PT_NEW(pointer, count)                                                                     \
  (((pointer) = (__typeof__(pointer))pt_alloc(count, sizeof *(pointer))) ? PT_OK : PT_ERR_MEMORY)

/* Frees `*copy`, and sets it to a new copy of `text`. */
pt_status pt_copy_text(char **copy, const char *text);

/* An array that grows. Starts as {0}. */
typedef struct {
  void *items;
  int64_t count, capacity;
} pt_list;

pt_status pt_list_reserve(pt_list *list, int64_t capacity, size_t item_size);
void pt_list_free(pt_list *list);

/* Adds `count` items, not yet set, and returns the first; NULL if memory ran out. */
static inline void *pt_list_extend(pt_list *list, int64_t count, size_t item_size) {
  if (!list->items || list->count + count > list->capacity) {
    const int64_t capacity = list->count + list->count / 2 + count + 16;
    if (pt_list_reserve(list, capacity, item_size) != PT_OK) return NULL;
  }
  list->count += count;
  return (char *)list->items + (size_t)(list->count - count) * item_size;
}

static inline pt_status pt_list_append(pt_list *list, const void *item, size_t item_size) {
  void *place = pt_list_extend(list, 1, item_size);
  if (!place) return PT_ERR_MEMORY;
  __builtin_memcpy(place, item, item_size);
  return PT_OK;
}
#define PT_APPEND(list, item) pt_list_append(list, &(item), sizeof(item))

void pt_list_sort(const pt_list *list, size_t item_size,
                  int (*compare)(const void *, const void *));

/* Where the memory comes from: the C library, unless the memory guard or a test steps in. */
typedef struct {
  void *(*zeroed)(size_t count, size_t size);
  void *(*resize)(void *memory, size_t bytes);
  void (*release)(void *memory);
} pt_allocator;
extern pt_allocator pt_heap;
