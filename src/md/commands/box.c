/* Commands that make or change the box. */
#include "md/commands/command.h"
#include "md/engine/engine.h"
#include "md/model/region.h"
#include "md/model/reshape.h"
#include "md/modules/legacy.h"

pt_status pt_take_type_counts(const pt_md *md, pt_args *args, const char *prefix,
                              int counts[1 + PT_TERM_KINDS]) {
  for (int kind = PT_ATOM_KIND; kind < PT_TERM_KINDS; kind++) {
    char option[32];
    snprintf(option, sizeof option, "%s%s/types", prefix,
             kind == PT_ATOM_KIND ? "atom" : PT_TERM_NAMES[kind]);
    counts[1 + kind] = (int)pt_whole_or(args, option, 0, PT_MOST_TYPES, 0);
    if (counts[1 + kind] && kind >= md->atom_style->term_kinds)
      PT_REJECT(args, "atom style %s has no %ss; choose one that has", md->atom_style->name,
                PT_TERM_NAMES[kind]);
  }
  return args->status;
}

static pt_status run_create_box(pt_md *md, pt_args *args) {
  int counts[1 + PT_TERM_KINDS];
  PT_PASS(pt_take_type_counts(md, args, "", counts));
  const int types = (int)pt_take_whole(args, "the number of types", 1, PT_MOST_TYPES);
  const pt_region *region = pt_take_region(md, args);
  PT_PASS(args->status);
  pt_box box = region->box;
  if (!box.triclinic || region->outside) pt_region_bounds(region, &box.lo, &box.hi);
  box.dimension = md->box.dimension;
  memcpy(box.faces, md->box.faces, sizeof box.faces);
  PT_PASS(pt_check_box(&box));
  md->box = box;
  memcpy(md->term_types, counts + 1, sizeof md->term_types);
  return pt_md_open_box(md, types);
}

static void scale_axis(pt_box *box, int axis, double factor) {
  const double middle = 0.5 * (box->lo.at[axis] + box->hi.at[axis]);
  box->lo.at[axis] = middle + factor * (box->lo.at[axis] - middle);
  box->hi.at[axis] = middle + factor * (box->hi.at[axis] - middle);
}

/* One or two axes bring back the volume from before the last change. */
static void restore_volume(pt_args *args, int axis, double volume, pt_box *box) {
  const bool has_second =
      args->next + 1 < args->count && pt_same(args->words[args->next + 1], "volume");
  if (volume == 0) PT_REJECT(args, "'volume' must follow a change of another axis; put that first");
  const double factor = has_second ? sqrt(volume / pt_volume(box)) : volume / pt_volume(box);
  scale_axis(box, axis, factor);
  if (has_second) scale_axis(box, *args->words[args->next] - 'x', factor), args->next += 2;
}

static void change_edge(pt_args *args, pt_xyz units, int k, double *volume, pt_box *box) {
  const double unit = units.at[pt_first_axis(k)], before = *volume;
  if (pt_second_axis(k) >= box->dimension)
    PT_REJECT(args, "there is no z in two dimensions; leave that out");
  if (k >= 3 && !box->triclinic) PT_REJECT(args, "the box cannot tilt; put 'triclinic' first");
  *volume = k < 3 && !pt_same(pt_peek(args), "volume") ? pt_volume(box) : 0;
  if (pt_take_if(args, "volume")) {
    restore_volume(args, k, before, box);
  } else if (pt_take_if(args, "scale")) {
    scale_axis(box, k, pt_take_positive(args, "a factor"));
  } else {
    const bool adds = pt_same(pt_take_text(args, "a style"), "delta");
    for (int end = 0; end < (k < 3 ? 2 : 1); end++) {
      double *value = k >= 3 ? pt_tilt_of(box, k) : end ? &box->hi.at[k] : &box->lo.at[k];
      *value = (adds ? *value : 0) + unit * pt_take_number(args, "a length");
    }
  }
}

static void change_kind(pt_args *args, const char *keyword, pt_box *box) {
  if (pt_same(keyword, "boundary")) pt_take_boundary(args, box);
  else box->triclinic = pt_same(keyword, "triclinic");
  if (!box->triclinic && (box->xy != 0 || box->xz != 0 || box->yz != 0))
    PT_REJECT(args, "a tilted box cannot be 'ortho'; make its tilts 0 first");
  if (box->dimension == 2 && !pt_is_periodic(box, 2))
    PT_REJECT(args, "a box in two dimensions must be periodic in z; give p");
}

static void remap(pt_md *md, const pt_box *from, uint32_t group) {
  const pt_box to = md->box;
  md->box = *from;
  pt_carry_into(md, &to, group);
}

static pt_status run_change_box(pt_md *md, pt_args *args) {
  const pt_view atoms = pt_view_of(&md->store);
  const pt_xyz units = pt_length_units(md, args);
  const uint32_t group = pt_take_group(md, args);
  double volume = 0;
  PT_PASS(args->status);
  pt_fit_box(md);
  for (pt_box mapped = md->box; pt_more(args);) {
    const char *keyword = pt_take_text(args, "a keyword");
    pt_box box = md->box;
    if (pt_same(keyword, "units")) {
      args->next++;
    } else if (pt_same(keyword, "remap") || pt_same(keyword, "set")) {
      if (*keyword == 'r') remap(md, &mapped, group);
      mapped = md->box;
    } else {
      if (pt_component_named(keyword) < 0) change_kind(args, keyword, &box);
      else change_edge(args, units, pt_component_named(keyword), &volume, &box);
      PT_PASS(args->status);
      PT_PASS(pt_check_box(&box));
      pt_box_settle(&box);
      md->box = box;
    }
  }
  for (int64_t at = 0; at < 3 * atoms.count; at++)
    if (!pt_is_periodic(&md->box, (int)(at % 3))) atoms.image[at / 3].at[at % 3] = 0;
  return pt_wrap_store(md);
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

static pt_status refuse_kept_values(const pt_md *md) {
  for (int64_t k = 0; k < pt_module_count(md); k++) {
    const pt_module *module = pt_any_module(md, k);
    if (module->column && (k < md->fixes.count || !module->has_atom_values))
      return PT_FAIL(PT_ERR_INPUT, "'%s' keeps values for each atom; define it after replicate",
                     module->id.text);
  }
  return PT_OK;
}

static pt_status run_replicate(pt_md *md, pt_args *args) {
  PT_PASS(refuse_kept_values(md));
  pt_forget_legacies(md);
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
    {"create_box",
     "%TYPES $REGION { bond/types|angle/types|dihedral/types|improper/types %N | " PT_ROOM_USAGE
     " }",
     PT_BEFORE_BOX, run_create_box},
    {"change_box",
     "$GROUP { x|y|z ( final|delta #LO #HI | scale #FACTOR | volume ) | xy|xz|yz final|delta #TILT "
     "| boundary $X $Y $Z | triclinic|ortho|set|remap | units lattice|box }",
     PT_AFTER_BOX, run_change_box, .only_moves_atoms = true},
    {"replicate", "%NX %NY %NZ", PT_AFTER_BOX, run_replicate, .only_moves_atoms = true},
    {0}};
