/* compute rdf: for each bin its middle, and for each pair of types g(r) and the coordination. */
#include <float.h>

#include "md/engine/engine.h"
#include "md/modules/module.h"

enum { MOST_BINS = 1 << 20, MOST_PAIRS = 1 << 10 };

typedef struct {
  pt_range centres, others;
} type_pair;

typedef struct {
  pt_module module;
  double own_cutoff; /* or 0 for the pair style's */
  pt_list pairs;     /* of type_pair */
  int64_t *counts;   /* for each pair of types its bins */
  int64_t step;      /* of the values */
} distribution;

static inline bool has(pt_range types, int type) {
  return type >= types.first && type <= types.last;
}

static pt_status take_pairs(const pt_md *md, distribution *self, pt_args *args) {
  type_pair pair = {{1, PT_MOST_TYPES}, {1, PT_MOST_TYPES}};
  while (pt_more(args) && !pt_same(pt_peek(args), "cutoff") && self->pairs.count < MOST_PAIRS) {
    pair.centres = pt_take_atom_types(md, args);
    pair.others = pt_take_atom_types(md, args);
    PT_PASS(PT_APPEND(&self->pairs, pair));
  }
  if (pt_take_if(args, "cutoff")) self->own_cutoff = pt_take_at_least(args, "a cutoff", 0);
  PT_PASS(pt_finish(args));
  return self->pairs.count ? PT_OK : PT_APPEND(&self->pairs, pair);
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  distribution *self = (distribution *)module;
  const int64_t bins = pt_take_whole(args, "the number of bins", 1, MOST_BINS);
  PT_PASS(pt_agree(md->ctx, take_pairs(md, self, args)));
  module->sight = self->own_cutoff > 0 ? self->own_cutoff : DBL_MIN;
  PT_PASS(pt_agree(md->ctx, PT_NEW(self->counts, bins * self->pairs.count)));
  return pt_shape_values(md, module, bins, 1 + 2 * self->pairs.count, false);
}

static void destroy(pt_md *md, pt_module *module) {
  (void)md;
  pt_list_free(&((distribution *)module)->pairs);
  pt_free(((distribution *)module)->counts);
}

static void count_pairs(const distribution *self, const pt_workspace *work, pt_rows rows,
                        double cutoff, unsigned dropped_marks) {
  const pt_site *sites = work->sites.sites.data;
  const pt_identity *who = work->sites.identities.data;
  const type_pair *pairs = work->staged.data;
  const int64_t bins = self->module.rows, pair_count = self->pairs.count;
  const uint32_t group = self->module.group;
  const double per_length = 1 / (cutoff / (double)bins);
  uint64_t *counts = work->scratch.data;
  PT_EACH(&work->place->exec, row, 2 * work->sites.owned, {
    const int64_t i = row / 2;
    for (int32_t k = 0; k < rows.counts[row] && who[i].groups & group; k++) {
      const uint32_t entry = *pt_entry(&rows, i, (int)(row % 2), k);
      const int32_t j = pt_entry_site(entry);
      const pt_xyz separation = pt_minus(sites[j].xyz, sites[i].xyz);
      const double bin = sqrt(pt_dot(separation, separation)) * per_length;
      if (!(who[j].groups & group) || dropped_marks >> pt_entry_mark(entry) & 1 ||
          !(bin < (double)bins))
        continue;
      for (int64_t p = 0; p < pair_count; p++)
        if (has(pairs[p].centres, who[i].type) && has(pairs[p].others, who[j].type))
          pt_add_atomic(&counts[p * bins + (int64_t)bin], 1);
    }
  });
}

static pt_status count_in_parts(pt_md *md, distribution *self, double cutoff, int64_t *found) {
  const int64_t size = self->module.rows * self->pairs.count;
  memset(self->counts, 0, (size_t)size * sizeof *found);
  for (pt_workspace *work = md->engine->work; work < md->engine->work + md->part_count; work++) {
    pt_rows rows;
    PT_PASS(pt_sighted_rows(md, work, self->own_cutoff, &rows));
    PT_PASS(pt_buffer_assign(&work->staged, work->place, self->pairs.items, self->pairs.count,
                             sizeof(type_pair)));
    PT_PASS(pt_buffer_reserve(&work->scratch, work->place, size, sizeof *found));
    pt_buffer_clear(&work->scratch);
    count_pairs(self, work, rows, cutoff, md->engine->dropped_marks);
    pt_download(work->place, found, work->scratch.data, (size_t)size * sizeof *found);
    for (int64_t k = 0; k < size; k++) self->counts[k] += found[k];
  }
  return PT_OK;
}

typedef struct {
  uint32_t group;
  type_pair pair;
} census;

static void count_atoms(pt_view atoms, const void *argument) {
  const census of = *(const census *)argument;
  PT_SUM(&atoms.exec, atoms.sums, i, atoms.count, {
    const bool centre = has(of.pair.centres, atoms.identity[i].type),
               other = has(of.pair.others, atoms.identity[i].type);
    if (!pt_in_group(&atoms, i, of.group)) continue;
    PT_ADD(0, centre);
    PT_ADD(1, other);
    PT_ADD(2, centre && other);
  });
}

static void normalise(pt_md *md, distribution *self, int64_t pair, double cutoff) {
  pt_module *module = &self->module;
  const int dimension = md->box.dimension;
  const double width = cutoff / (double)module->rows, ball = dimension == 3 ? 4 * M_PI / 3 : M_PI;
  double atoms[3], coordination = 0;
  pt_sum_atoms(md, count_atoms, &(census){module->group, ((type_pair *)self->pairs.items)[pair]}, 3,
               atoms);
  const double density = atoms[0] > 0 ? (atoms[1] - atoms[2] / atoms[0]) / pt_volume(&md->box) : 0;
  for (int64_t bin = 0; bin < module->rows; bin++) {
    const double shell =
        ball * (pow((double)(bin + 1) * width, dimension) - pow((double)bin * width, dimension));
    const double each =
        density > 0 ? (double)self->counts[pair * module->rows + bin] / atoms[0] : 0;
    coordination += each;
    pt_module_value(module, bin, 0)->value = ((double)bin + 0.5) * width;
    pt_module_value(module, bin, 1 + 2 * pair)->value = density > 0 ? each / (shell * density) : 0;
    pt_module_value(module, bin, 2 + 2 * pair)->value = coordination;
  }
}

static pt_status measure(pt_md *md, pt_module *module) {
  distribution *self = (distribution *)module;
  if (!md->engine && module->measured_at >= 0 && self->step == md->step) return PT_OK;
  if (!md->engine)
    return PT_FAIL(PT_ERR_INPUT,
                   "compute rdf has no values for this step; use it in a run, as in fix ave/time");
  self->step = md->step;
  const double cutoff = self->own_cutoff > 0 ? self->own_cutoff : md->engine->pair.cutoff;
  if (cutoff == 0)
    return PT_FAIL(PT_ERR_INPUT, "compute rdf has no cutoff; give it one, or a pair style");
  int64_t *found = NULL;
  pt_status status = PT_NEW(found, module->rows * self->pairs.count);
  if (status == PT_OK) status = count_in_parts(md, self, cutoff, found);
  pt_free(found);
  PT_PASS(pt_agree(md->ctx, status));
  pt_totals(md->ctx, self->counts, (int)(module->rows * self->pairs.count));
  for (int64_t pair = 0; pair < self->pairs.count; pair++) normalise(md, self, pair, cutoff);
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  (void)md;
  PT_CARRY(tape, ((distribution *)module)->step);
}

const pt_module_style PT_COMPUTE_RDF = {"rdf",
                                        "%BINS { cutoff #R | $TYPES $TYPES }",
                                        sizeof(distribution),
                                        create,
                                        destroy,
                                        .measure = measure,
                                        .carry = carry};
