/* Every pair once, laid out for the host's vector units. The lists are flat runs of bundles, so
 * the end of a row costs no mispredicted branch. There is one for each side and special mark. */
#pragma once

#include "base/memory.h"
#include "device/vector_unit.h"
#include "md/lists/full_list.h"

enum { PT_SITE_DOUBLES = sizeof(pt_site) / sizeof(double), PT_MARKS = 4, PT_BUNDLE = 4 };

/* One site with up to four partners, all given by their offsets in doubles. The seconds are own
 * atoms; vacant places repeat the first. */
typedef struct {
  uint32_t first, seconds[PT_BUNDLE];
} pt_bundle;

/* Of a cell along x: the search takes a tight run of them for each atom. */
enum { PT_HALF_LIST_SLICES = 4 };

/* So many items of zeros, which hold no pair, follow each list, for loops that read ahead. */
enum { PT_LIST_PADDING = 32 };

/* What a step has found within the cutoff. */
typedef struct {
  pt_list items; /* as in the list, but single pairs count in fours */
  pt_list r2;    /* one for each place; vacant places and the padding are at the cutoff */
} pt_near_list;

/* To load half of a single pair by itself costs less than to take the pair apart. */
static inline uint32_t pt_half_of(const uint64_t *pair, bool upper) {
  typedef uint32_t __attribute__((may_alias)) half;
  return ((const half *)pair)[upper == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)];
}

/* How each step gets at the pairs within the cutoff. */
typedef enum {
  PT_AS_LISTED,
  PT_PRUNED,  /* first finds them and their distances: for a style that needs them twice */
  PT_FILTERED /* likewise, but as single pairs: where so few act that bundles would stay empty */
} pt_half_list_use;

/* Starts as {0}. A single pair is a word with the first offset in its lower half, and the second in
 * its upper. Pairs with one first site are next to each other. */
typedef struct {
  pt_half_list_use use;
  pt_list listed[2][PT_MARKS]; /* bundles, or single pairs */
  pt_near_list near[2][PT_MARKS];
  pt_cells cells;
  pt_buffer sorted; /* x, y, z and the second half of a pair, each as an array in cell order */
} pt_half_list;

/* Local. Pairs whose mark has its bit set in `dropped` are left out. */
pt_status pt_half_list_build(pt_half_list *list, const pt_place *place, pt_vector_unit unit,
                             const pt_sites *sites, const pt_list_rules *rules, unsigned dropped,
                             pt_half_list_use use);

/* Local. Once in each step, before pt_half_list_bundles. */
void pt_half_list_narrow(pt_half_list *list, pt_side side, pt_vector_unit unit,
                         const pt_site *sites, double cutoff2);

/* All pairs within the cutoff, and perhaps others. */
typedef struct {
  const pt_bundle *bundles;
  const uint64_t *pairs; /* in their place if the list is filtered: four for each bundle */
  const double *r2;      /* for each place, unless they are as listed */
  size_t count;
  int mark;
} pt_sweep_list;
pt_sweep_list pt_half_list_bundles(const pt_half_list *list, pt_side side, int mark);

void pt_half_list_destroy(pt_half_list *list);

/* What half_list.c and the kernels of a vector unit hand to each other. */

/* Each fills `near`, but for the padding. */
typedef struct {
  void (*run)(const pt_list *listed, const pt_site *sites, double cutoff2, pt_near_list *near);
} pt_half_narrower;
PT_DECLARE_PER_UNIT(pt_half_narrower, pt_half_pruner);
PT_DECLARE_PER_UNIT(pt_half_narrower, pt_half_filter);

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

/* Applies the rules of types, groups and specials to at most PT_MOST_SIFTED pairs, and lists those
 * that remain. It spoils `pairs`, and PT_BUNDLE
 * words after them. */
pt_status pt_half_list_add(const pt_half_search *search, pt_side side, uint64_t *pairs,
                           int64_t count);
