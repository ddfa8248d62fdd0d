/* Commands that make or change the box. */
#include "md/commands/command.h"
#include "md/engine/engine.h"
#include "md/model/region.h"

static pt_status run_create_box(pt_md *md, pt_args *args) {
  const int types = (int)pt_take_whole(args, "the number of types", 1, PT_MOST_TYPES);
  const pt_region *region = pt_take_region(md, args);
  PT_PASS(args->status);
  pt_box box = region->box;
  if (!box.triclinic || region->outside) pt_region_bounds(region, &box.lo, &box.hi);
  box.dimension = md->box.dimension;
  memcpy(box.faces, md->box.faces, sizeof box.faces);
  PT_PASS(pt_check_box(&box));
  md->box = box;
  return pt_md_open_box(md, types);
}

/* As at a rebuild, but atoms beyond a fixed face are kept: the new box may take them in again. */
static void fit_old_box(pt_md *md) {
  const pt_view atoms = pt_view_of(&md->store);
  pt_xyz lo = {{INFINITY, INFINITY, INFINITY}}, hi = pt_times(-1, lo);
  pt_box open = md->box;
  for (int k = 0; k < 3; k++)
    if (!pt_is_periodic(&open, k)) open.faces[k][0] = open.faces[k][1] = 's';
  for (int64_t i = 0; i < atoms.count; i++) {
    pt_xyz untilted;
    pt_wrap(&open, &atoms.position[i], &atoms.image[i], INFINITY);
    for (int k = 0; k < 3; k++) untilted.at[k] = pt_untilted(&open, &atoms.position[i], k);
    pt_enclose(&lo, &hi, untilted);
  }
  for (int k = 0; k < 3; k++) {
    lo.at[k] = -pt_largest(md->ctx, -lo.at[k]);
    hi.at[k] = pt_largest(md->ctx, hi.at[k]);
  }
  if (md->atoms) pt_box_shrink(&md->box, lo, hi);
}

static pt_status run_change_box(pt_md *md, pt_args *args) {
  const pt_view atoms = pt_view_of(&md->store);
  const pt_xyz units = pt_length_units(md, args);
  const uint32_t group = pt_take_group(md, args);
  PT_PASS(args->status);
  fit_old_box(md);
  pt_box mapped = md->box;
  while (pt_more(args)) {
    if (pt_take_if(args, "units")) {
      args->next++;
    } else if (pt_take_if(args, "remap")) {
      const pt_box_map map = pt_map_between(&mapped, &md->box);
      for (int64_t i = 0; i < atoms.count; i++)
        if (pt_in_group(&atoms, i, group)) atoms.position[i] = pt_mapped(&map, atoms.position[i]);
      mapped = md->box;
    } else {
      const int axis = *pt_take_text(args, "an axis") - 'x';
      pt_box box = md->box;
      args->next++;
      box.lo.at[axis] = units.at[axis] * pt_take_number(args, "a bound");
      box.hi.at[axis] = units.at[axis] * pt_take_number(args, "a bound");
      PT_PASS(pt_check_box(&box));
      pt_box_settle(&box);
      md->box = box;
    }
  }
  return args->status == PT_OK ? pt_wrap_store(md) : args->status;
}

typedef struct {
  pt_box old;
  int64_t counts[3], copies;
  int64_t spans[PT_SPANS];
} replication;

static void renumber(pt_atoms *atoms, int64_t atom, const int64_t *spans, int64_t copy) {
  int64_t *molecule = pt_row(atoms, PT_MOLECULE, atom);
  ((pt_identity *)pt_row(atoms, PT_IDENTITY, atom))->id += copy * spans[PT_ID_SPAN];
  if (molecule && *molecule > 0) *molecule += copy * spans[PT_MOLECULE_SPAN];
  for (int kind = 0; kind < PT_TERM_KINDS; kind++) {
    int64_t *row = pt_row(atoms, PT_TERMS + kind, atom);
    const int words = 1 + pt_members_of(kind);
    for (int k = 0; k < atoms->widths[PT_TERMS + kind]; k++)
      if (k % words && row[k]) row[k] += copy * spans[PT_ID_SPAN];
  }
}

/* Ids rise with x fastest, but lmp stores the copies with z fastest. */
static pt_status make_copies(pt_md *md, const replication *plan, const pt_atoms *model) {
  pt_atoms *table = &md->store.atoms;
  const int64_t *n = plan->counts;
  const pt_edges edges = pt_edges_of(&plan->old);
  PT_PASS(pt_atoms_reserve(table, model->count * plan->copies));
  for (int64_t copy = 0; copy < plan->copies && model->count; copy++) {
    const int64_t x = copy % n[0], y = copy / n[0] % n[1], z = copy / n[0] / n[1];
    const pt_xyz shift = pt_along(&edges, (pt_xyz){{(double)x, (double)y, (double)z}});
    PT_PASS(pt_atoms_append(table, model));
    const pt_view atoms = pt_view_of(&md->store);
    for (int64_t i = atoms.count - model->count; i < atoms.count; i++) {
      atoms.position[i] =
          pt_plus(pt_unwrapped(&plan->old, atoms.position[i], atoms.image[i]), shift);
      atoms.image[i] = (pt_image){0};
      pt_wrap(&md->box, &atoms.position[i], &atoms.image[i], INFINITY);
      *(int64_t *)pt_row(table, PT_SEQUENCE, i) +=
          ((x * n[1] + y) * n[2] + z) * plan->spans[PT_SEQUENCE_SPAN];
      renumber(table, i, plan->spans, copy);
    }
  }
  return PT_OK;
}

static pt_status run_replicate(pt_md *md, pt_args *args) {
  replication plan = {md->box, .copies = 1};
  pt_box *box = &md->box;
  for (int k = 0; k < 3; k++) {
    plan.counts[k] = pt_take_whole(args, "a number of copies", 1, k < box->dimension ? 1 << 20 : 1);
    plan.copies *= plan.counts[k];
  }
  pt_find_spans(md, plan.spans);
  for (int k = 0; k < PT_SPANS; k++)
    if (plan.spans[k] > PT_LARGEST_ID / plan.copies)
      PT_REJECT(args, "the copies' ids would pass 2^53; make fewer");
  PT_PASS(args->status);
  PT_PASS(pt_check_room_for_atoms(md, (double)md->atoms * (double)plan.copies));
  for (int k = 0; k < 3; k++)
    box->hi.at[k] = box->lo.at[k] + (double)plan.counts[k] * (box->hi.at[k] - box->lo.at[k]);
  box->xy *= (double)plan.counts[1];
  box->xz *= (double)plan.counts[2];
  box->yz *= (double)plan.counts[2];
  pt_box_settle(box);

  pt_atoms model = md->store.atoms;
  md->store.atoms = pt_atoms_like(&model, &model.place);
  const pt_status status = pt_agree(md->ctx, make_copies(md, &plan, &model));
  pt_atoms_clear(status == PT_OK ? &model : &md->store.atoms);
  if (status != PT_OK) md->store.atoms = model, md->box = plan.old;
  PT_PASS(status);
  pt_recount(md);
  pt_console_print(md, "  %" PRId64 " atoms\n", md->atoms);
  return PT_OK;
}

const pt_command PT_BOX_COMMANDS[] = {
    {"create_box", "%TYPES $REGION", PT_BEFORE_BOX, run_create_box},
    {"change_box", "$GROUP { x|y|z final #LO #HI | remap | units lattice|box }", PT_AFTER_BOX,
     run_change_box, .only_moves_atoms = true},
    {"replicate", "%NX %NY %NZ", PT_AFTER_BOX, run_replicate, .only_moves_atoms = true},
    {0}};
