#include "device/scan.h"

#include "base/integers.h"

static inline int32_t scan_run(int32_t *numbers, int64_t begin, int64_t end, int32_t sum) {
  for (int64_t k = begin; k < end; k++) {
    const int32_t number = numbers[k];
    numbers[k] = sum;
    sum += number;
  }
  return sum;
}

/* Three flat launches, since clang cannot compile OpenMP's own scan for devices. Runs of about the
 * square root of the count balance the parallel launches against the serial one. */
pt_status pt_scan(const pt_place *place, int32_t *numbers, int64_t count, pt_buffer *scratch) {
  if (!pt_is_device(place)) {
    scan_run(numbers, 0, count, 0);
    return PT_OK;
  }
  const int64_t length = (int64_t)sqrt((double)count) + 1, runs = pt_divide_up(count, length);
  PT_PASS(pt_buffer_reserve(scratch, place, runs, sizeof(int32_t)));
  int32_t *totals = scratch->data;
  PT_FOR(&place->exec, run, runs,
         totals[run] = scan_run(numbers, run * length, pt_min(run * length + length, count), 0););
  PT_FOR(&place->exec, only, 1, scan_run(totals, only, runs, 0););
  PT_FOR(&place->exec, k, count, numbers[k] += totals[k / length];);
  return PT_OK;
}
