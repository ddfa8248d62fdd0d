#include "md/lists/half_list.h"

#include <string.h>

static pt_xyz separation_of(const pt_site *sites, uint64_t pair) {
  return pt_minus(sites[pt_first_site(pair)].xyz, sites[pt_second_site(pair)].xyz);
}

static int64_t sift_by_type(const pt_half_search *search, uint64_t *pairs, int64_t count) {
  const pt_identity *who = search->sites->identities.data;
  const pt_site *sites = search->sites->sites.data;
  const pt_list_rules *rules = search->rules;
  int64_t kept = 0;
  for (int64_t k = 0; k < count; k++) {
    const uint64_t pair = pairs[k];
    const pt_xyz d = separation_of(sites, pair);
    pairs[kept] = pair;
    kept += pt_dot(d, d) <= rules->reaches2[pt_kind_of(rules->types, who[pt_first_site(pair)].type,
                                                       who[pt_second_site(pair)].type)];
  }
  return kept;
}

static int64_t sift_by_group(const pt_half_search *search, uint64_t *pairs, int64_t count) {
  const pt_sites *sites = search->sites;
  int64_t kept = 0;
  for (int64_t k = 0; k < count; k++)
    if (!pt_is_excluded(&search->rules->exclusions, sites->identities.data, sites->molecules.data,
                        pt_first_site(pairs[k]), pt_second_site(pairs[k])))
      pairs[kept++] = pairs[k];
  return kept;
}

static inline void find_marks(const pt_half_search *search, const uint64_t *pairs, int64_t count,
                              int64_t width, uint8_t *restrict marks) {
  const pt_identity *who = search->sites->identities.data;
  const uint64_t *specials = search->rules->specials;
  for (int64_t k = 0; k < count; k++) {
    const uint64_t id = (uint64_t)who[pt_first_site(pairs[k])].id;
    const uint64_t *row = specials + pt_second_site(pairs[k]) * width;
    uint64_t found = 0;
    for (int64_t w = 0; w < width; w++) found |= row[w] & -(uint64_t)((row[w] ^ id) << 2 == 0);
    marks[k] = (uint8_t)(found >> PT_SPECIAL_SHIFT);
  }
}

static pt_status sift_by_mark(const pt_half_search *search, pt_list *lists, uint64_t *pairs,
                              int64_t *count) {
  const pt_list_rules *rules = search->rules;
  const int64_t given = *count;
  uint8_t marks[PT_MOST_SIFTED];
  /* Linear chains are common, and a constant width is twice as fast. */
  if (rules->special_width == 2) find_marks(search, pairs, given, 2, marks);
  else find_marks(search, pairs, given, rules->special_width, marks);

  if (rules->reach * rules->reach >= rules->frame.surely_nearest)
    for (int64_t k = 0; k < given; k++)
      if (marks[k] &&
          !pt_is_nearest_image(&rules->frame, separation_of(search->sites->sites.data, pairs[k])))
        marks[k] = 0;

  const unsigned moved = ~(search->dropped | 1);
  int64_t kept = 0;
  for (int64_t k = 0; k < given; k++) {
    const uint64_t pair = pairs[k];
    if (moved >> marks[k] & 1) PT_PASS(PT_APPEND(&lists[marks[k]], pair));
    pairs[kept] = pair;
    kept += marks[k] == 0;
  }
  *count = kept;
  return PT_OK;
}

pt_status pt_half_list_sift(const pt_half_search *search, pt_side side, int64_t begin) {
  pt_list *lists = search->list->pairs[side];
  uint64_t *pairs = (uint64_t *)lists[0].items + begin;
  int64_t count = lists[0].count - begin;
  if (search->rules->reaches2) count = sift_by_type(search, pairs, count);
  if (search->rules->exclusions.count) count = sift_by_group(search, pairs, count);
  if (search->rules->special_width) PT_PASS(sift_by_mark(search, lists, pairs, &count));
  lists[0].count = begin + count;
  return PT_OK;
}

static pt_status sort_own(pt_half_search *search, const pt_place *place) {
  pt_half_list *list = search->list;
  const pt_site *sites = search->sites->sites.data;
  const int64_t owned = search->sites->owned, stride = owned + PT_LIST_PADDING;
  PT_PASS(pt_cells_sort(&list->cells, place, &search->grid, sites, 0, owned));
  PT_PASS(pt_buffer_reserve(&list->sorted, place, 4 * stride, sizeof(double)));
  const int32_t *order = list->cells.order.data;
  double *sorted = list->sorted.data;
  uint64_t *seconds = (uint64_t *)list->sorted.data + 3 * stride;
  for (int64_t k = 0; k < owned; k++) {
    for (int axis = 0; axis < 3; axis++) sorted[axis * stride + k] = sites[order[k]].xyz.at[axis];
    seconds[k] = (uint64_t)order[k] * PT_SITE_DOUBLES << 32;
  }
  for (int axis = 0; axis < 3; axis++) search->sorted[axis] = sorted + axis * stride;
  search->seconds = seconds;
  return PT_OK;
}

static pt_status pad(pt_list *pairs) {
  uint64_t *padding = pt_list_extend(pairs, PT_LIST_PADDING, sizeof *padding);
  if (!padding) return PT_ERR_MEMORY;
  memset(padding, 0, PT_LIST_PADDING * sizeof *padding);
  pairs->count -= PT_LIST_PADDING;
  return PT_OK;
}

pt_status pt_half_list_build(pt_half_list *list, const pt_place *place, pt_vector_unit unit,
                             const pt_sites *sites, const pt_list_rules *rules, unsigned dropped) {
  static const pt_half_searcher *const SEARCHERS[] = PT_PER_UNIT_TABLE(pt_half_searcher);
  pt_half_search search = {list, sites, rules, dropped,
                           pt_grid_for(rules, sites->owned, PT_HALF_LIST_SLICES)};
  PT_PASS(sort_own(&search, place));
  for (pt_side side = PT_INTERIOR; side <= PT_BOUNDARY; side++) {
    for (int mark = 0; mark < PT_MARKS; mark++) list->pairs[side][mark].count = 0;
    if (sites->owned) PT_PASS(SEARCHERS[unit]->run(&search, side));
    for (int mark = 0; mark < PT_MARKS; mark++) PT_PASS(pad(&list->pairs[side][mark]));
  }
  return PT_OK;
}

pt_status pt_half_list_reserve_near(pt_half_list *list, const pt_place *place) {
  for (int side = PT_INTERIOR; side <= PT_BOUNDARY; side++)
    for (int mark = 0; mark < PT_MARKS; mark++) {
      const int64_t count = list->pairs[side][mark].count + PT_LIST_PADDING;
      PT_PASS(pt_buffer_reserve(&list->near[side][mark].pairs, place, count, sizeof(uint64_t)));
      PT_PASS(pt_buffer_reserve(&list->near[side][mark].r2, place, count, sizeof(double)));
    }
  return PT_OK;
}

void pt_half_list_destroy(pt_half_list *list) {
  for (int side = PT_INTERIOR; side <= PT_BOUNDARY; side++)
    for (int mark = 0; mark < PT_MARKS; mark++) {
      pt_list_free(&list->pairs[side][mark]);
      pt_buffer_destroy(&list->near[side][mark].pairs);
      pt_buffer_destroy(&list->near[side][mark].r2);
    }
  pt_cells_destroy(&list->cells);
  pt_buffer_destroy(&list->sorted);
}
