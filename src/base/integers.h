/* Small helpers for counts and for rising arrays of indices. */
#pragma once

#include <stdint.h>

#define PT_COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline int64_t pt_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t pt_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t pt_divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

/* Where share k begins when `total` is cut into `shares` equal ones. Does not overflow. */
static inline int64_t pt_share_start(int64_t total, int64_t k, int64_t shares) {
  return total / shares * k + total % shares * k / shares;
}

/* How many items of a rising array are below `key`. */
static inline int64_t pt_count_below(const int64_t *rising, int64_t count, int64_t key) {
  int64_t below = 0;
  while (count > 1) {
    const int64_t half = count / 2;
    below += rising[below + half - 1] < key ? half : 0;
    count -= half;
  }
  return below + (count == 1 && rising[below] < key);
}

/* For qsort, on int64_t or on structs that start with one. */
static inline int pt_compare_int64(const void *a, const void *b) {
  const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
  return (x > y) - (x < y);
}
