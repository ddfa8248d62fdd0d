/* Every pair once, laid out for the host's vector units. The lists are flat, so that short rows
 * cost neither padding nor mispredicted branches. There is one for each side and special mark. */
#pragma once

#include "base/memory.h"
#include "device/vector_unit.h"
#include "md/lists/full_list.h"

/* A pair is one word with the offsets of its two sites, in doubles. The second is an own atom. */
enum { PT_SITE_DOUBLES = sizeof(pt_site) / sizeof(double), PT_MARKS = 4 };
static inline uint32_t pt_first_offset(uint64_t pair) { return (uint32_t)pair; }
static inline uint32_t pt_second_offset(uint64_t pair) { return (uint32_t)(pair >> 32); }
static inline uint32_t pt_first_site(uint64_t pair) { return (uint32_t)pair / PT_SITE_DOUBLES; }
static inline uint32_t pt_second_site(uint64_t pair) {
  return (uint32_t)(pair >> 32) / PT_SITE_DOUBLES;
}

/* Of a cell along x: the search takes a tight run of them for each atom. */
enum { PT_HALF_LIST_SLICES = 4 };

/* So many zero words follow each list, for loops that take whole vectors. */
enum { PT_LIST_PADDING = 32 };

/* The pairs that a pass over densities has found within the cutoff, for the forces after it. */
typedef struct {
  int64_t count;
  pt_buffer pairs, r2;
} pt_near_pairs;

/* Starts as {0}. */
typedef struct {
  pt_list pairs[2][PT_MARKS];
  pt_near_pairs near[2][PT_MARKS];
  pt_cells cells;
  pt_buffer sorted; /* x, y, z and the second half of a pair, each as an array in cell order */
} pt_half_list;

/* Local. Pairs whose mark has its bit set in `dropped` are left out. */
pt_status pt_half_list_build(pt_half_list *list, const pt_place *place, pt_vector_unit unit,
                             const pt_sites *sites, const pt_list_rules *rules, unsigned dropped);

/* Local. After each build, for a style with densities. */
pt_status pt_half_list_reserve_near(pt_half_list *list, const pt_place *place);

void pt_half_list_destroy(pt_half_list *list);

/* What half_list.c hands to the search of a vector unit. */

typedef struct {
  pt_half_list *list;
  const pt_sites *sites;
  const pt_list_rules *rules;
  unsigned dropped;
  pt_grid grid;
  const double *sorted[3];
  const uint64_t *seconds;
} pt_half_search;

enum { PT_MOST_SIFTED = 2048 };

typedef struct {
  pt_status (*run)(const pt_half_search *search, pt_side side);
} pt_half_searcher;
PT_DECLARE_PER_UNIT(pt_half_searcher, pt_half_searcher);

/* Applies the rules of types, groups and specials to a side's unmarked pairs from `begin` on, which
 * are at most PT_MOST_SIFTED. */
pt_status pt_half_list_sift(const pt_half_search *search, pt_side side, int64_t begin);
