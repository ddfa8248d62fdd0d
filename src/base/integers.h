/* Small helpers for counts and for rising arrays of indices. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PT_COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline int64_t pt_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t pt_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t pt_divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

/* Where share k begins when `total` is cut into `shares` equal ones. Does not overflow. */
static inline int64_t pt_share_start(int64_t total, int64_t k, int64_t shares) {
  return total / shares * k + total % shares * k / shares;
}

/* How many records, which start with a rising int64_t, are below `key`. */
static inline int64_t pt_count_records_below(const void *records, size_t size, int64_t count,
                                             int64_t key) {
  const int64_t *rising = (const int64_t *)records, step = (int64_t)(size / sizeof *rising);
  int64_t below = 0;
  while (count > 1) {
    const int64_t half = count / 2;
    below += rising[(below + half - 1) * step] < key ? half : 0;
    count -= half;
  }
  return below + (count == 1 && rising[below * step] < key);
}

static inline int64_t pt_count_below(const int64_t *rising, int64_t count, int64_t key) {
  return pt_count_records_below(rising, sizeof *rising, count, key);
}

/* For qsort's functions. */
#define PT_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For qsort, on int64_t or on structs that start with one. */
static inline int pt_compare_int64(const void *a, const void *b) {
  const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
  return PT_COMPARE(x, y);
}
