#include "md/lists/half_list.h"

#include <string.h>

static uint32_t first_offset(uint64_t pair) { return (uint32_t)pair; }
static uint32_t second_offset(uint64_t pair) { return (uint32_t)(pair >> 32); }
static uint32_t first_site(uint64_t pair) { return first_offset(pair) / PT_SITE_DOUBLES; }
static uint32_t second_site(uint64_t pair) { return second_offset(pair) / PT_SITE_DOUBLES; }

/* Says how many bundles it has made. No branch depends on the lengths of the rows. */
static int64_t bundle_pairs(uint64_t *pairs, int64_t count, pt_bundle *bundles) {
  pt_bundle *out = bundles;
  for (int k = 0; k < PT_BUNDLE; k++) pairs[count + k] = UINT64_MAX;
  for (const uint64_t *pair = pairs; pair < pairs + count; out++) {
    const uint32_t first = out->first = first_offset(*pair);
    int64_t taken = 1;
    out->seconds[0] = second_offset(*pair);
    for (int k = 1; k < PT_BUNDLE; k++) {
      const uint32_t belongs = first_offset(pair[k]) == first;
      out->seconds[k] = first ^ ((first ^ second_offset(pair[k])) & -belongs);
      taken += belongs;
    }
    pair += taken;
  }
  return out - bundles;
}

static size_t item_size(const pt_half_list *list) {
  return list->use == PT_FILTERED ? sizeof(uint64_t) : sizeof(pt_bundle);
}

static pt_status add_all(const pt_half_list *owner, pt_list *list, uint64_t *pairs, int64_t count) {
  if (count == 0) return PT_OK;
  void *end = pt_list_extend(list, count, item_size(owner));
  if (!end) return PT_ERR_MEMORY;
  if (owner->use == PT_FILTERED) memcpy(end, pairs, (size_t)count * sizeof *pairs);
  else list->count -= count - bundle_pairs(pairs, count, end);
  return PT_OK;
}

static pt_status add_one(const pt_half_list *owner, pt_list *list, uint64_t pair) {
  if (owner->use == PT_FILTERED) return PT_APPEND(list, pair);
  const uint32_t first = first_offset(pair);
  pt_bundle *last = list->count ? (pt_bundle *)list->items + list->count - 1 : NULL;
  for (int k = 1; k < PT_BUNDLE && last && last->first == first; k++) {
    if (last->seconds[k] != first) continue;
    last->seconds[k] = second_offset(pair);
    return PT_OK;
  }
  const pt_bundle bundle = {first, {second_offset(pair), first, first, first}};
  return PT_APPEND(list, bundle);
}

static pt_xyz separation_of(const pt_site *sites, uint64_t pair) {
  return pt_minus(sites[first_site(pair)].xyz, sites[second_site(pair)].xyz);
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
    kept += pt_dot(d, d) <= rules->reaches2[pt_kind_of(rules->types, who[first_site(pair)].type,
                                                       who[second_site(pair)].type)];
  }
  return kept;
}

static int64_t sift_by_group(const pt_half_search *search, uint64_t *pairs, int64_t count) {
  const pt_sites *sites = search->sites;
  int64_t kept = 0;
  for (int64_t k = 0; k < count; k++)
    if (!pt_is_excluded(&search->rules->exclusions, sites->identities.data, sites->molecules.data,
                        first_site(pairs[k]), second_site(pairs[k])))
      pairs[kept++] = pairs[k];
  return kept;
}

typedef struct {
  int64_t count;
  uint64_t pairs[PT_MOST_SIFTED];
  uint8_t marks[PT_MOST_SIFTED];
} marked_pairs;

/* Says how many pairs are left. */
static inline int64_t take_out_marked(const pt_half_search *search, uint64_t *restrict pairs,
                                      int64_t count, int64_t width, marked_pairs *restrict out) {
  const pt_identity *who = search->sites->identities.data;
  const uint64_t *specials = search->rules->specials;
  int64_t kept = 0;
  for (int64_t k = 0; k < count; k++) {
    const uint64_t pair = pairs[k], id = (uint64_t)who[first_site(pair)].id;
    const uint64_t *row = specials + second_site(pair) * width;
    uint64_t found = 0;
    for (int64_t w = 0; w < width; w++) found |= row[w] & -(uint64_t)((row[w] ^ id) << 2 == 0);
    out->pairs[k - kept] = pair, out->marks[k - kept] = (uint8_t)(found >> PT_SPECIAL_SHIFT);
    pairs[kept] = pair;
    kept += found >> PT_SPECIAL_SHIFT == 0;
  }
  out->count = count - kept;
  return kept;
}

/* Only a partner's nearest image is special. */
static pt_status sift_by_mark(const pt_half_search *search, pt_list *lists, uint64_t *pairs,
                              int64_t *count) {
  const pt_list_rules *rules = search->rules;
  const bool all_nearest = rules->reach * rules->reach < rules->frame.surely_nearest;
  marked_pairs marked;
  /* Linear chains are common, and a constant width is twice as fast. */
  *count = rules->special_width == 2
               ? take_out_marked(search, pairs, *count, 2, &marked)
               : take_out_marked(search, pairs, *count, rules->special_width, &marked);
  for (int64_t k = 0; k < marked.count; k++) {
    const uint64_t pair = marked.pairs[k];
    const bool is_special =
        all_nearest ||
        pt_is_nearest_image(&rules->frame, separation_of(search->sites->sites.data, pair));
    const int mark = is_special ? marked.marks[k] : 0;
    if (mark == 0 || !(search->dropped >> mark & 1))
      PT_PASS(add_one(search->list, &lists[mark], pair));
  }
  return PT_OK;
}

pt_status pt_half_list_add(const pt_half_search *search, pt_side side, uint64_t *pairs,
                           int64_t count) {
  pt_list *lists = search->list->listed[side];
  if (search->rules->reaches2) count = sift_by_type(search, pairs, count);
  if (search->rules->exclusions.count) count = sift_by_group(search, pairs, count);
  if (search->rules->special_width) PT_PASS(sift_by_mark(search, lists, pairs, &count));
  return add_all(search->list, &lists[0], pairs, count);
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

static size_t near_size(const pt_half_list *list) {
  return list->use == PT_FILTERED ? PT_BUNDLE * sizeof(uint64_t) : sizeof(pt_bundle);
}

/* Pads a list, and makes room for what a step may find in it. */
static pt_status finish(pt_half_list *list, pt_side side, int mark) {
  pt_list *listed = &list->listed[side][mark];
  pt_near_list *near = &list->near[side][mark];
  void *padding = pt_list_extend(listed, PT_LIST_PADDING, item_size(list));
  if (!padding) return PT_ERR_MEMORY;
  memset(padding, 0, PT_LIST_PADDING * item_size(list));
  listed->count -= PT_LIST_PADDING;
  if (list->use == PT_AS_LISTED) return PT_OK;
  const int64_t room =
      listed->count / (list->use == PT_FILTERED ? PT_BUNDLE : 1) + 1 + PT_LIST_PADDING;
  near->items.count = near->r2.count = 0;
  const bool fits = pt_list_extend(&near->items, room, near_size(list)) &&
                    pt_list_extend(&near->r2, room, PT_BUNDLE * sizeof(double));
  return fits ? PT_OK : PT_ERR_MEMORY;
}

static void free_lists(pt_half_list *list) {
  for (int side = PT_INTERIOR; side <= PT_BOUNDARY; side++)
    for (int mark = 0; mark < PT_MARKS; mark++) {
      pt_list_free(&list->listed[side][mark]);
      pt_list_free(&list->near[side][mark].items);
      pt_list_free(&list->near[side][mark].r2);
    }
}

pt_status pt_half_list_build(pt_half_list *list, const pt_place *place, pt_vector_unit unit,
                             const pt_sites *sites, const pt_list_rules *rules, unsigned dropped,
                             pt_half_list_use use) {
  static const pt_half_searcher *const SEARCHERS[] = PT_PER_UNIT_TABLE(pt_half_searcher);
  pt_half_search search = {list, sites, rules, dropped,
                           pt_grid_for(rules, sites->owned, PT_HALF_LIST_SLICES)};
  if (use != list->use) free_lists(list); /* whose items have another size */
  list->use = use;
  PT_PASS(sort_own(&search, place));
  for (pt_side side = PT_INTERIOR; side <= PT_BOUNDARY; side++) {
    for (int mark = 0; mark < PT_MARKS; mark++) list->listed[side][mark].count = 0;
    if (sites->owned) PT_PASS(SEARCHERS[unit]->run(&search, side));
    for (int mark = 0; mark < PT_MARKS; mark++) PT_PASS(finish(list, side, mark));
  }
  return PT_OK;
}

void pt_half_list_narrow(pt_half_list *list, pt_side side, pt_vector_unit unit,
                         const pt_site *sites, double cutoff2) {
  static const pt_half_narrower *const PRUNERS[] = PT_PER_UNIT_TABLE(pt_half_pruner);
  static const pt_half_narrower *const FILTERS[] = PT_PER_UNIT_TABLE(pt_half_filter);
  for (int mark = 0; mark < PT_MARKS && list->use != PT_AS_LISTED; mark++) {
    pt_near_list *near = &list->near[side][mark];
    (list->use == PT_PRUNED ? PRUNERS : FILTERS)[unit]->run(&list->listed[side][mark], sites,
                                                            cutoff2, near);
    memset((char *)near->items.items + (size_t)near->items.count * near_size(list), 0,
           PT_LIST_PADDING * near_size(list));
    double *r2 = (double *)near->r2.items + near->items.count * PT_BUNDLE;
    for (int k = 0; k < PT_LIST_PADDING * PT_BUNDLE; k++) r2[k] = cutoff2;
  }
}

pt_sweep_list pt_half_list_bundles(const pt_half_list *list, pt_side side, int mark) {
  const pt_near_list *near = &list->near[side][mark];
  const pt_list *bundles = list->use == PT_AS_LISTED ? &list->listed[side][mark] : &near->items;
  const bool is_single = list->use == PT_FILTERED;
  return (pt_sweep_list){is_single ? NULL : bundles->items, is_single ? bundles->items : NULL,
                         near->r2.items, (size_t)bundles->count, mark};
}

void pt_half_list_destroy(pt_half_list *list) {
  free_lists(list);
  pt_cells_destroy(&list->cells);
  pt_buffer_destroy(&list->sorted);
}
