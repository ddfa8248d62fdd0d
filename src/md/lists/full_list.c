#include "md/lists/full_list.h"

#include "base/integers.h"
#include <partita/loops.h>

enum { TILE = 128 };

/* Kernels index it by constants only. Else each thread would copy it to memory. */
typedef struct {
  pt_grid grid;
  pt_rows rows;
  const pt_site *sites;
  const pt_identity *identities;
  const int32_t *starts[2], *order[2];
  const double *reaches2;
  double reach2;
  int types;
  pt_exclusions exclusions;
  const int64_t *molecules;
} search;

typedef struct {
  pt_xyz xyz;
  int32_t site, type;
} candidate;

typedef struct {
  int32_t begin, end;
} run;

/* One of the nine runs along x in a cell's stencil. */
static inline run stencil_run(const search *s, int side, int32_t cell, int which) {
  const int32_t *cells = s->grid.cells, x = cell % cells[0];
  const int32_t y = cell / cells[0] % cells[1] + which % 3 - 1;
  const int32_t z = cell / cells[0] / cells[1] + which / 3 - 1;
  if (y < 0 || y >= cells[1] || z < 0 || z >= cells[2]) return (run){0, 0};
  const int32_t *own = s->starts[PT_INTERIOR], *ghosts = s->starts[PT_BOUNDARY];
  const int32_t *starts = (side == PT_INTERIOR ? own : ghosts) + pt_cell_number(&s->grid, 0, y, z);
  return (run){starts[x > 0 ? x - 1 : 0], starts[x + 2 < cells[0] ? x + 2 : cells[0]]};
}

static inline int32_t stencil_size(const search *s, int side, int32_t cell) {
  int32_t size = 0;
  for (int which = 0; which < 9; which++) {
    const run sites = stencil_run(s, side, cell, which);
    size += sites.end - sites.begin;
  }
  return size;
}

static inline candidate stencil_member(const search *s, int side, int32_t cell, int32_t k) {
  run sites = stencil_run(s, side, cell, 0);
  for (int which = 1; k >= sites.end - sites.begin; which++) {
    k -= sites.end - sites.begin;
    sites = stencil_run(s, side, cell, which);
  }
  const int32_t *own = s->order[PT_INTERIOR], *ghosts = s->order[PT_BOUNDARY];
  const int32_t site = (side == PT_INTERIOR ? own : ghosts)[sites.begin + k];
  return (candidate){s->sites[site].xyz, site, s->identities[site].type};
}

/* A full row is counted on, so that the next try has room. */
static inline void try_tile(const search *s, int side, int32_t atom, int lane,
                            const candidate *tile, int32_t count, bool shared) {
  const pt_xyz here = s->sites[atom].xyz;
  const int32_t type = s->identities[atom].type;
  for (int32_t k = lane; k < count; k += PT_LANES) {
    const pt_xyz d = pt_minus(here, tile[k].xyz);
    const double reach2 =
        s->reaches2 ? s->reaches2[pt_kind_of(s->types, type, tile[k].type)] : s->reach2;
    if (!(pt_dot(d, d) <= reach2) || tile[k].site == atom) continue;
    if (pt_is_excluded(&s->exclusions, s->identities, s->molecules, atom, tile[k].site)) continue;
    const int32_t slot = pt_take_ticket(shared, &s->rows.counts[2 * (int64_t)atom + side]);
    if (slot < s->rows.capacity) *pt_entry(&s->rows, atom, side, slot) = (uint32_t)tile[k].site;
  }
}

/* A team takes a cell, and loads its stencil's candidates once for all of the cell's atoms. */
static void fill_side(const pt_exec *exec, search s, int side) {
  PT_TEAMS(exec, cell, pt_cell_count(&s.grid), {
    candidate tile[TILE];
    const int32_t first = s.starts[PT_INTERIOR][cell];
    const int32_t atoms = s.starts[PT_INTERIOR][cell + 1] - first;
    const int32_t size = atoms ? stencil_size(&s, side, (int32_t)cell) : 0;
    for (int32_t done = 0; done < size; done += TILE) {
      const int32_t count = size - done < TILE ? size - done : TILE;
      PT_TEAM_FOR(k, count, tile[k] = stencil_member(&s, side, (int32_t)cell, done + k););
      PT_TEAM_FOR(thread, atoms * PT_LANES,
                  try_tile(&s, side, s.order[PT_INTERIOR][first + thread / PT_LANES],
                           thread % PT_LANES, tile, count, pt_team_is_wide_););
    }
  });
}

static int64_t fill_rows(const pt_full_list *list, const pt_place *place, search s, int64_t owned) {
  int32_t *counts = s.rows.counts;
  int64_t *longest = list->longest.data, found = 0;
  pt_upload(place, longest, &found, sizeof found);
  PT_FOR(&place->exec, k, 2 * owned, counts[k] = 0;);
  fill_side(&place->exec, s, PT_INTERIOR);
  fill_side(&place->exec, s, PT_BOUNDARY);
  PT_EACH(&place->exec, k, owned, PT_RAISE(longest, (int64_t)counts[2 * k] + counts[2 * k + 1]););
  pt_download(place, &found, longest, sizeof found);
  return found;
}

static inline uint32_t mark_of(const uint64_t *partners, int64_t stride, int width, int64_t id) {
  for (int k = 0; k < width && partners[k * stride]; k++)
    if ((int64_t)(partners[k * stride] & PT_SPECIAL_ID) == id)
      return (uint32_t)(partners[k * stride] >> PT_SPECIAL_SHIFT);
  return 0;
}

/* The table is transposed first, so that neighbouring threads read neighbouring words. */
static pt_status mark_specials(pt_full_list *list, const pt_place *place, search s, int64_t owned,
                               const pt_list_rules *rules) {
  const int width = rules->special_width;
  const pt_frame frame = rules->frame;
  PT_PASS(pt_buffer_reserve(&list->transposed, place, owned * width, sizeof(uint64_t)));
  const uint64_t *specials = rules->specials;
  uint64_t *transposed = list->transposed.data;
  PT_FOR(&place->exec, k, owned * width, transposed[k] = specials[k % owned * width + k / owned];);
  PT_EACH(&place->exec, thread, owned * PT_LANES, {
    const int64_t atom = thread / PT_LANES;
    for (int side = PT_INTERIOR; side <= PT_BOUNDARY; side++) {
      for (int32_t k = (int32_t)(thread % PT_LANES); k < s.rows.counts[2 * atom + side];
           k += PT_LANES) {
        uint32_t *entry = pt_entry(&s.rows, atom, side, k);
        const uint32_t mark = mark_of(transposed + atom, owned, width, s.identities[*entry].id);
        if (mark && pt_is_nearest_image(&frame, pt_minus(s.sites[atom].xyz, s.sites[*entry].xyz)))
          *entry |= mark << PT_MARK_SHIFT;
      }
    }
  });
  return PT_OK;
}

static pt_status sort_sides(pt_full_list *list, const pt_place *place, const pt_sites *sites,
                            search *s) {
  const int64_t ends[] = {0, sites->owned, sites->owned + sites->ghosts};
  for (int side = PT_INTERIOR; side <= PT_BOUNDARY; side++) {
    pt_cells *cells = &list->cells[side];
    PT_PASS(pt_cells_sort(cells, place, &s->grid, s->sites, ends[side], ends[side + 1]));
    s->starts[side] = cells->starts.data;
    s->order[side] = cells->order.data;
  }
  return PT_OK;
}

pt_status pt_full_list_build(pt_full_list *list, const pt_place *place, const pt_sites *sites,
                             const pt_list_rules *rules) {
  const int64_t owned = sites->owned;
  const int64_t rows = pt_divide_up(owned, PT_ROWS_TOGETHER) * PT_ROWS_TOGETHER;
  search s = {.grid = pt_grid_for(rules, owned, 1),
              .sites = sites->sites.data,
              .identities = sites->identities.data,
              .reaches2 = rules->reaches2,
              .reach2 = rules->reach * rules->reach,
              .types = rules->types,
              .exclusions = rules->exclusions,
              .molecules = sites->molecules.data};
  PT_PASS(sort_sides(list, place, sites, &s));
  PT_PASS(pt_buffer_reserve(&list->counts, place, 2 * owned, sizeof(int32_t)));
  PT_PASS(pt_buffer_reserve(&list->longest, place, 1, sizeof(int64_t)));
  for (;;) {
    PT_PASS(pt_buffer_reserve(&list->entries, place, rows * list->rows.capacity, sizeof(uint32_t)));
    s.rows = list->rows = (pt_rows){list->entries.data, list->counts.data, list->rows.capacity};
    const int64_t longest = fill_rows(list, place, s, owned);
    if (longest <= s.rows.capacity) break;
    list->rows.capacity = (int32_t)((longest + longest / 8) / PT_LANES + 2) * PT_LANES;
  }
  return rules->special_width ? mark_specials(list, place, s, owned, rules) : PT_OK;
}

static inline bool comes_before(const pt_site *sites, const pt_identity *who, int32_t a,
                                int32_t b) {
  if (who[a].id != who[b].id) return who[a].id < who[b].id;
  for (int k = 0; k < 2; k++)
    if (sites[a].xyz.at[k] != sites[b].xyz.at[k]) return sites[a].xyz.at[k] < sites[b].xyz.at[k];
  return sites[a].xyz.at[2] < sites[b].xyz.at[2];
}

void pt_full_list_order(pt_full_list *list, const pt_place *place, const pt_sites *sites,
                        unsigned dropped) {
  const pt_rows rows = list->rows;
  const pt_site *at = sites->sites.data;
  const pt_identity *who = sites->identities.data;
  PT_EACH(&place->exec, atom, sites->owned, {
    const int32_t front = rows.counts[2 * atom], all = front + rows.counts[2 * atom + 1];
    int32_t count = 0;
    for (int32_t k = 0; k < all; k++) {
      const uint32_t entry = k < front ? *pt_entry(&rows, atom, PT_INTERIOR, k)
                                       : *pt_entry(&rows, atom, PT_BOUNDARY, all - 1 - k);
      if (dropped >> pt_entry_mark(entry) & 1) continue;
      const int32_t site = pt_entry_site(entry);
      int32_t slot = count++;
      for (; slot > 0; slot--) {
        const uint32_t before = *pt_entry(&rows, atom, PT_INTERIOR, slot - 1);
        if (!comes_before(at, who, site, (int32_t)before)) break;
        *pt_entry(&rows, atom, PT_INTERIOR, slot) = before;
      }
      *pt_entry(&rows, atom, PT_INTERIOR, slot) = (uint32_t)site;
    }
    rows.counts[2 * atom] = count;
    rows.counts[2 * atom + 1] = 0;
  });
}

void pt_full_list_destroy(pt_full_list *list) {
  pt_cells_destroy(&list->cells[PT_INTERIOR]);
  pt_cells_destroy(&list->cells[PT_BOUNDARY]);
  pt_buffer_destroy(&list->entries);
  pt_buffer_destroy(&list->counts);
  pt_buffer_destroy(&list->longest);
  pt_buffer_destroy(&list->transposed);
}
