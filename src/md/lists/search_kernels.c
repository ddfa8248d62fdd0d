/* The host's search for pairs, compiled once for each vector unit.
 *
 * It goes in three short loops: find the runs of candidates, test them a vector at a time, and
 * write out the hits. Only the first has branches that depend on the atoms, and only the last has
 * store addresses that depend on distances. */
#include "device/simd.h"
#include "md/lists/half_list.h"

enum { PROBES = PT_MOST_SIFTED / PT_WIDTH, AHEAD = 16 / PT_WIDTH };

/* One site against one vector of sorted own sites, of which `count` are candidates. */
typedef struct {
  uint32_t offset;
  int32_t at, count;
  uint32_t hits;
} probe;

typedef struct {
  const pt_half_search *search;
  pt_side side;
  pt_status status;
  probe probes[PROBES];
} queue;

static void test(const pt_half_search *search, probe *restrict probes, int count) {
  static const unsigned FIRST_LANES[] = {0, 1, 3, 7, 15, 31, 63, 127, 255};
  const double *sites = search->sites->sites.data;
  const double *x = search->sorted[0], *y = search->sorted[1], *z = search->sorted[2];
  const pt_vec reach2 = pt_splat(search->rules->reach * search->rules->reach);
  for (int k = 0; k < count; k++) {
    const double *site = sites + probes[k].offset;
    const int32_t at = probes[k].at;
    const int64_t lanes = (int64_t)probes[k].count < PT_WIDTH ? probes[k].count : PT_WIDTH;
    const pt_vec dx = pt_load(x + at) - site[0], dy = pt_load(y + at) - site[1],
                 dz = pt_load(z + at) - site[2];
    probes[k].hits = pt_at_most(dx * dx + dy * dy + dz * dz, reach2) & FIRST_LANES[lanes];
  }
}

static __attribute__((noinline)) void flush(queue *q, int count) {
  _Alignas(64) uint64_t pairs[PT_MOST_SIFTED + PT_BUNDLE];
  uint64_t *out = pairs;
  if (q->status != PT_OK) return;
  test(q->search, q->probes, count);
  const uint64_t *seconds = q->search->seconds;
  for (const probe *p = q->probes; p < q->probes + count; p++) {
    const unsigned hits = p->hits;
    *(pt_words *)out = pt_compress(*(const pt_words *)(seconds + p->at) | p->offset, hits);
    out += pt_lanes_in(hits);
  }
  q->status = pt_half_list_add(q->search, q->side, pairs, out - pairs);
}

/* Writes a few probes whether they are needed or not, which spares most runs a branch. */
PT_INLINE int enqueue(queue *q, int count, uint32_t offset, int32_t begin, int32_t end) {
  for (;;) {
    if (count > PROBES - AHEAD) {
      flush(q, count);
      count = 0;
    }
    const pt_four_halves first = {offset, (uint32_t)begin, (uint32_t)(end - begin), 0};
    const pt_four_halves stride = {0, PT_WIDTH, -(uint32_t)PT_WIDTH, 0};
    PT_UNROLLED
    for (uint32_t k = 0; k < AHEAD; k++)
      ((pt_four_halves *)(q->probes + count))[k] = first + k * stride;
    if (end - begin <= AHEAD * PT_WIDTH)
      return count + (int)((unsigned)(end - begin + PT_WIDTH - 1) / PT_WIDTH);
    count += AHEAD;
    begin += AHEAD * PT_WIDTH;
  }
}

static double with_margin(const pt_half_search *search) {
  return search->rules->reach * (1 + 1e-7);
}

/* Each own site looks at the sites after it in its line of cells, and at four of the eight lines
 * around. */
static int search_line(queue *q, int count, int32_t y, int32_t z) {
  const pt_half_search *search = q->search;
  const pt_grid grid = search->grid;
  const int32_t *starts = search->list->cells.starts.data;
  const int32_t *line = starts + pt_cell_number(&grid, 0, y, z), *others[4];
  const double reach = with_margin(search), *x = search->sorted[0];
  const uint64_t *seconds = search->seconds;
  int lines = 0;
  for (int k = 5; k < 9; k++) {
    const int32_t other_y = y + k % 3 - 1, other_z = z + k / 3 - 1;
    if (other_y >= 0 && other_y < grid.cells[1] && other_z < grid.cells[2])
      others[lines++] = starts + pt_cell_number(&grid, 0, other_y, other_z);
  }
  for (int32_t at = line[0], end = line[grid.cells[0]]; at < end; at++) {
    const uint32_t offset = (uint32_t)(seconds[at] >> 32);
    const int32_t from = pt_cell_along(&grid, 0, x[at] - reach);
    const int32_t to = pt_cell_along(&grid, 0, x[at] + reach) + 1;
    count = enqueue(q, count, offset, at + 1, line[to]);
    for (int k = 0; k < lines; k++)
      count = enqueue(q, count, offset, others[k][from], others[k][to]);
  }
  return count;
}

/* A ghost looks at all own sites around it. */
static int search_ghost(queue *q, int count, int64_t ghost) {
  const pt_half_search *search = q->search;
  const pt_grid *grid = &search->grid;
  const int32_t *starts = search->list->cells.starts.data;
  const pt_xyz site = ((const pt_site *)search->sites->sites.data)[ghost].xyz;
  const double reach = with_margin(search);
  int32_t from[3], to[3];
  for (int k = 0; k < 3; k++) {
    from[k] = pt_cell_along(grid, k, site.at[k] - reach);
    to[k] = pt_cell_along(grid, k, site.at[k] + reach) + 1;
  }
  for (int32_t z = from[2]; z < to[2]; z++) {
    for (int32_t y = from[1]; y < to[1]; y++) {
      const int32_t *line = starts + pt_cell_number(grid, 0, y, z);
      count = enqueue(q, count, (uint32_t)ghost * PT_SITE_DOUBLES, line[from[0]], line[to[0]]);
    }
  }
  return count;
}

static pt_status run(const pt_half_search *search, pt_side side) {
  const pt_sites *sites = search->sites;
  queue q = {.search = search, .side = side};
  int count = 0;
  if (side == PT_INTERIOR) {
    for (int32_t z = 0; z < search->grid.cells[2]; z++)
      for (int32_t y = 0; y < search->grid.cells[1]; y++) count = search_line(&q, count, y, z);
  } else {
    for (int64_t k = 0; k < sites->ghosts; k++) count = search_ghost(&q, count, sites->owned + k);
  }
  flush(&q, count);
  return q.status;
}

const pt_half_searcher PT_PER_UNIT(pt_half_searcher) = {run};
