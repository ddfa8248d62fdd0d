#include "md/md.h"

#include "md/model/region.h"
#include "md/modules/legacy.h"
#include "md/modules/module.h"
#include "md/output/dump.h"
#include "md/run/minimize.h"

pt_status pt_md_reset(pt_md *md) {
  pt_context *ctx = md->ctx;
  *md = (pt_md){.ctx = ctx,
                .session = md->session,
                .units = pt_find_units("lj"),
                .atom_style = pt_find_atom_style("atomic"),
                .box = {.dimension = 3, .faces = {{'p', 'p'}, {'p', 'p'}, {'p', 'p'}}},
                .lattice = PT_NO_LATTICE,
                .groups = {{"all"}},
                .special_depth = -1,
                .store = {.atoms = {.place = pt_place_of(ctx, ctx->devices)}},
                .parts = &md->store,
                .part_count = 1,
                .special = PT_DEFAULT_SPECIAL_WEIGHTS,
                .neighbor = {.every = 1, .check = true},
                .minimizer = &PT_MINIMIZER_CG};
  md->timestep = md->units->timestep;
  md->neighbor.skin = md->units->skin;
  PT_PASS(pt_agree(ctx, pt_sums_create_on_host(ctx, PT_MD_SUMS, &md->store_sums)));
  md->sums = md->store_sums;
  md->store.sums = pt_sums_of(md->sums, 0);
  md->store.findings = &md->store_findings;
  return pt_thermo_begin(md);
}

void pt_md_release(pt_md *md) {
  pt_dumps_destroy(md);
  pt_modules_destroy(md);
  pt_thermo_destroy(&md->thermo);
  pt_md_close_box(md);
  pt_pair_setup_destroy(&md->pair);
  pt_regions_destroy(&md->regions);
  pt_list_free(&md->neighbor.excluded);
  pt_buffer_destroy(&md->store.program);
  pt_buffer_destroy(&md->store.results);
  for (int k = 0; k < 2; k++) pt_free(md->restarts.paths[k]);

  pt_sums_destroy(md->store_sums);
  pt_free(md->masses);
  pt_free(md->labels);
}

static pt_status allocate_types(pt_md *md, int types) {
  pt_free(md->masses);
  pt_free(md->labels);
  md->labels = NULL;
  PT_PASS(PT_NEW(md->masses, types + 1));
  return PT_NEW(md->labels, types + 1);
}

pt_status pt_md_open_box(pt_md *md, int types) {
  if (md->box.dimension == 2 && !pt_is_periodic(&md->box, 2))
    return PT_FAIL(PT_ERR_INPUT, "a box in two dimensions must be periodic in z; change boundary");
  PT_PASS(pt_agree(md->ctx, allocate_types(md, types)));
  int *widths = md->store.atoms.widths;
  widths[PT_POSITION] = widths[PT_VELOCITY] = widths[PT_FORCE] = 3;
  widths[PT_IDENTITY] = widths[PT_IMAGE] = 2;
  widths[PT_SEQUENCE] = 1;
  widths[PT_MOLECULE] = md->atom_style->term_kinds > 0;
  widths[PT_CHARGE] = md->atom_style->charged;
  md->store.masses = md->masses;
  md->types = types;
  md->has_box = true;
  pt_box_settle(&md->box);
  return PT_OK;
}

void pt_md_close_box(pt_md *md) {
  pt_free(md->pair.entries);
  md->pair.entries = NULL;
  for (int kind = 0; kind < PT_BONDED_KINDS; kind++) {
    pt_free(md->bonded[kind].coefficients);
    md->bonded[kind].coefficients = NULL;
  }
  for (int kind = 0; kind < PT_TERM_KINDS; kind++) {
    pt_free(md->term_labels[kind]);
    md->term_labels[kind] = NULL;
  }
  pt_forget_legacies(md);
  pt_atoms_clear(&md->store.atoms);
  memset(md->store.atoms.widths, 0, sizeof md->store.atoms.widths);
  memset(md->term_types, 0, sizeof md->term_types);
  md->types = 0;
  md->has_box = false;
}

pt_status pt_check_room_for_atoms(const pt_md *md, double atoms) {
  return pt_check_memory(md->ctx, atoms, 8 * (double)pt_record_words(&md->store.atoms), "atoms");
}

void pt_recount(pt_md *md) {
  md->atoms = pt_total(md->ctx, md->store.atoms.count);
  md->special_depth = -1;
}

void pt_find_spans(pt_md *md, int64_t spans[PT_SPANS]) {
  const pt_view atoms = pt_view_of(&md->store);
  const int64_t *sequence = atoms.table->columns[PT_SEQUENCE].data;
  memset(spans, 0, PT_SPANS * sizeof *spans);
  for (int64_t i = 0; i < atoms.count; i++) {
    spans[PT_ID_SPAN] = pt_max(spans[PT_ID_SPAN], atoms.identity[i].id);
    spans[PT_SEQUENCE_SPAN] = pt_max(spans[PT_SEQUENCE_SPAN], sequence[i] + 1);
    if (atoms.molecule)
      spans[PT_MOLECULE_SPAN] = pt_max(spans[PT_MOLECULE_SPAN], atoms.molecule[i]);
  }
  pt_maxima(md->ctx, spans, PT_SPANS);
}

void pt_fit_box(pt_md *md) {
  const pt_view atoms = pt_view_of(&md->store);
  pt_xyz lo = {{INFINITY, INFINITY, INFINITY}}, hi = pt_times(-1, lo);
  pt_box open = md->box;
  for (int k = 0; k < 3; k++)
    if (!pt_is_periodic(&open, k)) open.faces[k][0] = open.faces[k][1] = 's';
  for (int64_t i = 0; i < atoms.count; i++) {
    pt_xyz untilted;
    if (!(pt_dot(atoms.position[i], atoms.position[i]) < 1e200)) continue; /* a run will name it */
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

pt_status pt_take_new_label(pt_md *md, int kind, pt_args *args) {
  const int types = pt_types_of(md, kind);
  const int64_t type = pt_take_whole(args, "a type", 1, types);
  const pt_name label = pt_take_name(args);
  if (strchr("0123456789*#", *label.text))
    PT_REJECT(args, "'%s' cannot be a label; start it with a letter", label.text);
  PT_PASS(args->status);
  pt_name **kept = kind == PT_ATOM_KIND ? &md->labels : &md->term_labels[kind];
  if (!*kept) PT_PASS(PT_NEW(*kept, (int64_t)types + 1));
  pt_name *labels = *kept;
  for (int other = 1; other <= types; other++)
    if (other != type && pt_same(labels[other].text, label.text))
      return PT_FAIL(PT_ERR_INPUT, "two types have the label '%s'; change one", label.text);
  labels[type] = label;
  return PT_OK;
}

pt_status pt_set_mass(pt_md *md, pt_args *args) {
  const pt_range types = pt_take_atom_types(md, args);
  const double mass = pt_take_positive(args, "a mass");
  PT_PASS(pt_finish(args));
  for (int type = types.first; type <= types.last; type++) md->masses[type] = mass;
  return PT_OK;
}

pt_status pt_need_masses(const pt_md *md) {
  for (int type = 1; type <= md->types; type++)
    if (md->masses[type] == 0)
      return PT_FAIL(PT_ERR_INPUT, "atom type %d has no mass; give it one with 'mass'", type);
  return PT_OK;
}
