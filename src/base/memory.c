#include "base/memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

pt_allocator pt_heap = {calloc, realloc, free};

/* Huge pages spare a large array most of its page faults and TLB misses. The advice covers the
 * whole block: a mapping that it split could no longer be grown without a copy. */
static void prefer_huge_pages(void *memory, size_t bytes) {
  if (bytes < (size_t)4 << 20 || pt_heap.release != free) return;
  const size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
  madvise((char *)memory - into_page, malloc_usable_size(memory) + into_page, MADV_HUGEPAGE);
}

static void *checked(void *memory, int64_t count, size_t size) {
  if (memory) prefer_huge_pages(memory, (size_t)count * size);
  else
    pt_set_message(NULL, 0, "out of memory for %.0f bytes; use more nodes, or a smaller problem",
                   (double)count * (double)size);
  return memory;
}

void *pt_alloc(int64_t count, size_t size) {
  return checked(pt_heap.zeroed(count ? (size_t)count : 1, size), count, size);
}

void pt_free(void *memory) { pt_heap.release(memory); }

pt_status pt_copy_text(char **copy, const char *text) {
  const size_t size = strlen(text) + 1;
  char *fresh = pt_alloc(1, size);
  if (!fresh) return PT_ERR_MEMORY;
  memcpy(fresh, text, size);
  pt_free(*copy);
  *copy = fresh;
  return PT_OK;
}

pt_status pt_list_reserve(pt_list *list, int64_t capacity, size_t item_size) {
  if (capacity <= list->capacity) return PT_OK;
  size_t bytes = 0;
  void *items = __builtin_mul_overflow(capacity, item_size, &bytes)
                    ? NULL
                    : pt_heap.resize(list->items, bytes);
  if (!checked(items, capacity, item_size)) return PT_ERR_MEMORY;
  list->items = items;
  list->capacity = capacity;
  return PT_OK;
}

void pt_list_free(pt_list *list) {
  pt_free(list->items);
  *list = (pt_list){0};
}

void pt_list_sort(const pt_list *list, size_t item_size,
                  int (*compare)(const void *, const void *)) {
  if (list->count > 1) qsort(list->items, (size_t)list->count, item_size, compare);
}
