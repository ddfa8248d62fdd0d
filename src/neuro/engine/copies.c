#include "neuro/engine/copies.h"

#include <partita/loops.h>

pt_status pt_pattern_create(pt_pattern *pattern, const pt_place *place, pt_list *items,
                            size_t item_size) {
  pattern->count = items->count;
  items->count = 0;
  return pattern->count ? pt_buffer_create_from(&pattern->items, place, items->items,
                                                pattern->count, item_size)
                        : PT_OK;
}

void pt_copy_values(const pt_pattern *copies, double *to, const double *from) {
  const pt_copy *each = copies->items.data;
  PT_EACH(&copies->items.place.exec, k, copies->count, to[each[k].to] = from[each[k].from];);
}

void pt_sum_terms(const pt_pattern *terms, double *values) {
  const pt_term *each = terms->items.data;
  const int64_t count = terms->count;
  PT_EACH(&terms->items.place.exec, first, count, {
    if (first > 0 && each[first - 1].to == each[first].to) continue;
    double sum = 0;
    for (int64_t k = first; k < count && each[k].to == each[first].to; k++)
      sum += each[k].factor * values[each[k].from];
    values[each[first].to] = sum;
  });
}
