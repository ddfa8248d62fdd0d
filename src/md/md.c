#include "md/md.h"

#include "md/model/region.h"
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
