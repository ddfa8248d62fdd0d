/* The command reset_atoms. */
#include <stdlib.h>

#include "comm/directory.h"
#include "md/commands/command.h"
#include "md/model/spread.h"

/* lmp's order in space: by cells of about ten atoms, and within them by x, y and z. */
typedef struct {
  pt_xyz lo, per_length;
  double cells[3];
} grid;

static grid grid_around(pt_md *md) {
  grid out = {.cells = {1, 1, 1}};
  pt_xyz hi;
  double volume = 1;
  pt_group_bounds(md, 1, &out.lo, &hi);
  for (int k = 0; k < md->box.dimension; k++) {
    out.lo.at[k] -= 1e-4 * (hi.at[k] - out.lo.at[k]);
    hi.at[k] += 1e-4 * (hi.at[k] - out.lo.at[k]);
    if (hi.at[k] == out.lo.at[k]) out.lo.at[k] -= 1, hi.at[k] += 1;
    volume *= hi.at[k] - out.lo.at[k];
  }
  const double width = pow(volume / (floor((double)md->atoms / 10) + 1), 1.0 / md->box.dimension);
  for (int k = 0; k < md->box.dimension; k++) {
    out.cells[k] = floor((hi.at[k] - out.lo.at[k]) / width) + 1;
    out.per_length.at[k] = 1 / (hi.at[k] - out.lo.at[k]);
  }
  return out;
}

static double cell_of(const void *argument, const pt_atoms *atoms, int64_t atom) {
  const grid *in = argument;
  const pt_xyz shares = pt_scaled(
      pt_minus(*(const pt_xyz *)pt_row(atoms, PT_POSITION, atom), in->lo), in->per_length);
  double cell = 0;
  for (int k = 2; k >= 0; k--) cell = cell * in->cells[k] + floor(shares.at[k] * in->cells[k]);
  return cell;
}

typedef struct {
  double keys[4];
  int64_t atom;
} place;

static int compare_places(const void *first, const void *second) {
  const place *a = first, *b = second;
  for (int k = 0; k < 4; k++)
    if (a->keys[k] != b->keys[k]) return PT_COMPARE(a->keys[k], b->keys[k]);
  return PT_COMPARE(a->atom, b->atom);
}

static pt_status reset_ids(pt_md *md, bool by_place) {
  pt_atoms *table = &md->store.atoms;
  place *places = NULL;
  int64_t *ids = NULL;
  pt_status status;
  if (by_place) pt_fit_box(md);
  const grid in = by_place && md->atoms ? grid_around(md) : (grid){0};
  PT_PASS(by_place ? pt_atoms_sort(md->ctx, table, cell_of, &in)
                   : pt_atoms_sort_by_sequence(md->ctx, table));
  const pt_view atoms = pt_view_of(&md->store);
  const int64_t before = pt_total_before(md->ctx, atoms.count);
  PT_TRY(pt_agree(md->ctx, PT_NEW(places, atoms.count)));
  PT_TRY(pt_agree(md->ctx, PT_NEW(ids, atoms.count)));
  for (int64_t i = 0; i < atoms.count; i++) {
    const double *x = atoms.position[i].at;
    places[i] = (place){{cell_of(&in, table, i), x[0], x[1], x[2]}, i};
  }
  if (by_place) qsort(places, (size_t)atoms.count, sizeof *places, compare_places);
  for (int64_t k = 0; k < atoms.count; k++) ids[places[k].atom] = before + k + 1;
  PT_TRY(pt_rename_members(md->ctx, table, ids));
  for (int64_t i = 0; i < atoms.count; i++) atoms.identity[i].id = ids[i];
  pt_recount(md);
done:
  pt_free(places);
  pt_free(ids);
  return status;
}

/* An atom's root is the lowest id that it knows of in its molecule; 0 outside the group. Each round
 * it learns the roots of its bonded partners, and that of its root. */
static pt_status spread_roots(pt_md *md, int64_t *roots, int64_t *heard, bool *has_changed) {
  const pt_view atoms = pt_view_of(&md->store);
  const int width = atoms.table->widths[PT_TERMS + PT_BOND], slots = 1 + width / 3;
  pt_directory directory = PT_DIRECTORY(sizeof *roots);
  for (int64_t i = 0; i < atoms.count; i++) {
    const int64_t id = atoms.identity[i].id, *bonds = pt_row(atoms.table, PT_TERMS + PT_BOND, i);
    for (int k = 0; k < slots; k++) heard[i * slots + k] = roots[i];
    if (roots[i] == 0) continue;
    pt_directory_publish(md->ctx, &directory, id, &roots[i]);
    pt_directory_ask(md->ctx, &directory, roots[i], i * slots);
    for (int at = 0; at < width && bonds[at]; at += 3)
      pt_directory_ask(md->ctx, &directory, bonds[at + 1] + bonds[at + 2] - id,
                       i * slots + 1 + at / 3);
  }
  PT_PASS(pt_directory_answer(md->ctx, &directory, heard, PT_OK));
  *has_changed = false;
  for (int64_t k = 0; k < atoms.count * slots; k++)
    if (heard[k] < roots[k / slots]) roots[k / slots] = heard[k], *has_changed = true;
  *has_changed = pt_any(md->ctx, *has_changed);
  return PT_OK;
}

/* The atoms are ordered by id. */
static pt_status count_roots(pt_md *md, int64_t *roots) {
  const pt_view atoms = pt_view_of(&md->store);
  pt_directory directory = PT_DIRECTORY(sizeof *roots);
  int64_t count = 0;
  for (int64_t i = 0; i < atoms.count; i++) count += roots[i] == atoms.identity[i].id;
  count = pt_total_before(md->ctx, count);
  for (int64_t i = 0; i < atoms.count; i++) {
    if (roots[i] == atoms.identity[i].id)
      pt_directory_publish(md->ctx, &directory, roots[i], &(int64_t){++count});
    if (roots[i]) pt_directory_ask(md->ctx, &directory, roots[i], i);
  }
  return pt_directory_answer(md->ctx, &directory, roots, PT_OK);
}

static pt_status reset_molecules(pt_md *md, pt_args *args) {
  const uint32_t group = pt_take_group(md, args);
  const bool counts_singles = pt_switch_or(args, "single", false);
  int64_t offset = pt_whole_or(args, "offset", -1, PT_LARGEST_ID, -1), highest = 0, *roots = NULL,
          *heard = NULL;
  pt_status status;
  PT_PASS(args->status);
  PT_PASS(pt_need_property(md, pt_find_property("mol")));
  PT_PASS(pt_atoms_sort(md->ctx, &md->store.atoms, NULL, NULL));
  const pt_view atoms = pt_view_of(&md->store);
  PT_TRY(pt_agree(md->ctx, PT_NEW(roots, atoms.count)));
  PT_TRY(pt_agree(md->ctx,
                  PT_NEW(heard, atoms.count * (1 + atoms.table->widths[PT_TERMS + PT_BOND] / 3))));
  for (int64_t i = 0; i < atoms.count; i++) {
    const int64_t *bonds = pt_row(atoms.table, PT_TERMS + PT_BOND, i);
    if (!pt_in_group(&atoms, i, group)) highest = pt_max(highest, atoms.molecule[i]);
    else if (counts_singles || (bonds && *bonds)) roots[i] = atoms.identity[i].id;
  }
  pt_maxima(md->ctx, &highest, 1);
  if (offset < 0) offset = highest;
  for (bool has_changed = true; has_changed;) PT_TRY(spread_roots(md, roots, heard, &has_changed));
  if (pt_switch_or(args, "compress", true)) PT_TRY(count_roots(md, roots));
  else offset = 0;
  for (int64_t i = 0; i < atoms.count; i++)
    if (pt_in_group(&atoms, i, group)) atoms.molecule[i] = roots[i] ? roots[i] + offset : 0;
done:
  pt_free(roots);
  pt_free(heard);
  return status;
}

static pt_status run_reset_atoms(pt_md *md, pt_args *args) {
  return pt_take_if(args, "mol") ? reset_molecules(md, args)
                                 : reset_ids(md, pt_switch_or(args, "sort", false));
}

const pt_command PT_RENUMBERING_COMMANDS[] = {
    {"reset_atoms", "( id { sort ?yes/no } | mol $GROUP { compress|single ?yes/no | offset %N } )",
     PT_AFTER_BOX, run_reset_atoms, .only_moves_atoms = true},
    {0}};
