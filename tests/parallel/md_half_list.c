/* The host's half list against brute force, on each vector unit of this processor. */
#include <stdlib.h>

#include "md/lists/half_list.h"
#include "support/scenes.h"

enum { TYPES = 3, MOST_PAIRS = 1 << 18, MOST_SITES = 1 << 15, SITE_BITS = 24 };

/* One part, which owns a scene's first points. Its ghosts are whatever else they can see. */
typedef struct {
  const scene *world;
  int64_t owned, site_count, pair_count;
  pt_site sites[MOST_SITES];
  pt_identity identities[MOST_SITES];
  double reaches2[TYPES * TYPES];
  uint64_t expected[MOST_PAIRS], found[MOST_PAIRS];
} part;

static int32_t type_of(int64_t point) { return 1 + (int32_t)(point % TYPES); }

static uint64_t key_of(int side, int mark, uint64_t first, uint64_t second) {
  const uint64_t low = first < second ? first : second, high = first + second - low;
  return ((uint64_t)(side * PT_MARKS + mark) << SITE_BITS | low) << SITE_BITS | high;
}

static int compare_keys(const void *first, const void *second) {
  const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
  return (a > b) - (a < b);
}

/* Adds the site if it is new. */
static int64_t site_of(part *own, int64_t point, const int shift[3]) {
  const int64_t id = own->world->ids[point];
  pt_site site = {0};
  memcpy(site.xyz.at, own->world->positions[point], sizeof site.xyz.at);
  shift_by_edges(own->world, shift, site.xyz.at);
  for (int64_t k = 0; k < own->site_count; k++) {
    if (own->identities[k].id != id) continue;
    const pt_xyz gap = pt_minus(own->sites[k].xyz, site.xyz);
    if (pt_dot(gap, gap) == 0) return k;
  }
  REQUIRE(own->site_count < MOST_SITES);
  own->sites[own->site_count] = site;
  own->identities[own->site_count] = (pt_identity){id, type_of(point), 1};
  return own->site_count++;
}

static void expect_pairs(part *own, bool by_type, unsigned dropped) {
  own->site_count = own->pair_count = 0;
  for (int64_t i = 0; i < own->owned; i++) site_of(own, i, (int[3]){0});
  for (int64_t i = 0; i < own->owned; i++) {
    int64_t count = 0;
    const neighbor *near = neighbors_of(own->world, i, &count);
    for (; count > 0; count--, near++) {
      const int64_t j = site_of(own, near->point, near->shift);
      const int kind = pt_kind_of(TYPES, type_of(i), type_of(near->point));
      if (j < i || dropped >> near->mark & 1 || (by_type && near->distance2 > own->reaches2[kind]))
        continue;
      REQUIRE(own->pair_count < MOST_PAIRS);
      own->expected[own->pair_count++] =
          key_of(j < own->owned ? PT_INTERIOR : PT_BOUNDARY, near->mark, i, j);
    }
  }
  qsort(own->expected, (size_t)own->pair_count, sizeof(uint64_t), compare_keys);
}

/* A negative one excludes the pair of types. */
static void choose_reaches(part *own, double grain) {
  for (int a = 1; a <= TYPES; a++)
    for (int b = a; b <= TYPES; b++) {
      const double reach = floor(random_between(0.4, 1) * own->world->cutoff / grain) * grain;
      own->reaches2[pt_kind_of(TYPES, a, b)] = own->reaches2[pt_kind_of(TYPES, b, a)] =
          random_below(5) ? reach * reach : -1;
    }
}

static pt_list_rules rules_for(const part *own, bool by_type) {
  const scene *world = own->world;
  const int64_t places = own->owned * world->partner_limit;
  uint64_t *specials = ARRAY(uint64_t, places);
  for (int64_t at = 0, filled = 0; at < places; at++) {
    if (at % world->partner_limit == 0) filled = at;
    if (world->partners[at])
      specials[filled++] = world->partners[at] | (uint64_t)world->marks[at] << PT_SPECIAL_SHIFT;
  }
  pt_box box = {
      .xy = world->tilts[0], .xz = world->tilts[1], .yz = world->tilts[2], .dimension = 3};
  box.triclinic = box.xy != 0 || box.xz != 0 || box.yz != 0;
  for (int k = 0; k < 3; k++) {
    box.hi.at[k] = world->lengths[k] > 0 ? world->lengths[k] : 1;
    box.faces[k][0] = box.faces[k][1] = world->lengths[k] > 0 ? 'p' : 's';
  }
  pt_list_rules rules = {.frame = pt_frame_of(&box, world->cutoff, false),
                         .reach = world->cutoff,
                         .reaches2 = by_type ? own->reaches2 : NULL,
                         .types = TYPES,
                         .specials = specials,
                         .special_width = (int)world->partner_limit};
  if (own->owned) rules.lowest = rules.highest = own->sites[0].xyz;
  for (int64_t i = 0; i < own->owned; i++)
    for (int k = 0; k < 3; k++) {
      rules.lowest.at[k] = fmin(rules.lowest.at[k], own->sites[i].xyz.at[k]);
      rules.highest.at[k] = fmax(rules.highest.at[k], own->sites[i].xyz.at[k]);
    }
  return rules;
}

static double squared_distance(const part *own, uint64_t first, uint64_t second) {
  const pt_xyz d = pt_minus(own->sites[first].xyz, own->sites[second].xyz);
  return pt_dot(d, d);
}

/* Appends to the `count` that have been found, and gives their new number. */
static int64_t collect(part *own, const pt_half_list *list, int side, int mark, double cutoff2,
                       int64_t count) {
  static const pt_bundle ZEROS[PT_LIST_PADDING];
  const pt_sweep_list found = pt_half_list_bundles(list, side, mark);
  for (size_t k = 0; k < found.count * PT_BUNDLE; k++) {
    uint32_t first = found.pairs ? (uint32_t)found.pairs[k] : found.bundles[k / PT_BUNDLE].first;
    uint32_t second =
        found.pairs ? found.pairs[k] >> 32 : found.bundles[k / PT_BUNDLE].seconds[k % PT_BUNDLE];
    first /= PT_SITE_DOUBLES, second /= PT_SITE_DOUBLES;
    if (list->use != PT_AS_LISTED)
      CHECK(found.r2[k] == (first == second ? cutoff2 : squared_distance(own, first, second)));
    if (first == second && k % PT_BUNDLE) continue;
    CHECK(second < own->owned);
    REQUIRE(count < MOST_PAIRS);
    own->found[count++] = key_of(side, mark, first, second);
  }
  const void *end = found.pairs ? (const void *)(found.pairs + found.count * PT_BUNDLE)
                                : found.bundles + found.count;
  CHECK(memcmp(end, ZEROS, sizeof ZEROS) == 0);
  return count;
}

static void check_pairs(part *own, const pt_half_list *list, double cutoff2) {
  int64_t count = 0, expected = 0;
  for (int side = PT_INTERIOR; side <= PT_BOUNDARY; side++)
    for (int mark = 0; mark < PT_MARKS; mark++)
      count = collect(own, list, side, mark, cutoff2, count);
  qsort(own->found, (size_t)count, sizeof(uint64_t), compare_keys);
  for (int64_t k = 0; k < own->pair_count; k++) {
    const uint64_t key = own->expected[k], mask = (1 << SITE_BITS) - 1;
    if (list->use != PT_AS_LISTED &&
        squared_distance(own, key & mask, key >> SITE_BITS & mask) >= cutoff2)
      continue;
    REQUIRE(expected < count && own->found[expected] == key);
    expected++;
  }
  CHECK(count == expected);
}

/* One list serves all scenes, as it serves all rebuilds of a run. */
static void check_scenes(pt_context *ctx, double grain) {
  const pt_place place = pt_place_of(ctx, ctx->devices);
  part *own = ARRAY(part, 1);
  pt_half_list list = {0};
  pt_sites sites = {0};
  for (int trial = 0; trial < 12 * SCENE_KINDS; trial++) {
    const scene world = random_scene(trial % SCENE_KINDS, grain);
    const bool by_type = random_below(2);
    const unsigned dropped = random_below(2) ? 2 * (unsigned)random_below(8) : 0;
    own->world = &world;
    own->owned = random_below(2) ? world.count : random_below(world.count + 1);
    choose_reaches(own, grain);
    expect_pairs(own, by_type, dropped);

    const pt_list_rules rules = rules_for(own, by_type);
    sites.owned = own->owned;
    sites.ghosts = own->site_count - own->owned;
    MUST(pt_buffer_assign(&sites.sites, &place, own->sites, own->site_count, sizeof(pt_site)));
    MUST(pt_buffer_assign(&sites.identities, &place, own->identities, own->site_count,
                          sizeof(pt_identity)));
    const double cutoff2 = 0.5625 * world.cutoff * world.cutoff;
    for (pt_vector_unit unit = 0; unit <= ctx->unit; unit++)
      for (pt_half_list_use use = PT_AS_LISTED; use <= PT_FILTERED; use++) {
        MUST(pt_half_list_build(&list, &place, unit, &sites, &rules, dropped, use));
        for (pt_side side = PT_INTERIOR; side <= PT_BOUNDARY; side++)
          pt_half_list_narrow(&list, side, unit, own->sites, cutoff2);
        check_pairs(own, &list, cutoff2);
      }
  }
  pt_half_list_destroy(&list);
  pt_buffer_destroy(&sites.sites);
  pt_buffer_destroy(&sites.identities);
}

TEST(every_pair_is_listed_once_under_its_mark) { check_scenes(ctx, 0x1p-20); }
TEST(ties_at_the_reach_and_between_images_all_count) { check_scenes(ctx, 0.25); }
