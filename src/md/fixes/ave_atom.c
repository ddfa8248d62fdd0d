/* Means of each atom's values over time. Its column holds the sums until they are complete. */
#include "md/fixes/sampling.h"
#include "md/script/formula.h"

typedef struct {
  pt_module module;
  pt_sampling sampling;
  pt_list sources; /* of pt_column */
} averager;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  averager *self = (averager *)module;
  PT_PASS(pt_take_sampling(md, args, module, &self->sampling));
  PT_PASS(pt_agree(md->ctx, pt_take_all_atom_columns(md, args, &self->sources)));
  return pt_give_atom_values(md, module, self->sources.count);
}

static void destroy(pt_md *md, pt_module *module) {
  (void)md;
  pt_list_free(&((averager *)module)->sources);
}

static void divide(pt_view atoms, const void *argument) {
  const averager *self = argument;
  const double samples = (double)self->sampling.samples;
  double *sums = pt_column_of(&self->module, &atoms);
  PT_FOR(&atoms.exec, k, atoms.count * self->sources.count, sums[k] /= samples;);
}

static pt_status sample(pt_md *md, pt_module *module) {
  averager *self = (averager *)module;
  if (!pt_sample_is_due(md, &self->sampling)) return PT_OK;
  PT_PASS(pt_store_columns(md, &self->sources, module->group, module->column,
                           self->sampling.taken > 0));
  if (pt_count_sample(&self->sampling)) pt_update_atoms(md, divide, self);
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  (void)md;
  PT_CARRY(tape, ((averager *)module)->sampling);
}

#define VALUE "x|y|z|vx|vy|vz|fx|fy|fz|&VALUE"
const pt_module_style PT_FIX_AVE_ATOM = {
    "ave/atom",       PT_SAMPLING_USAGE " " VALUE " { " VALUE " }",
    sizeof(averager), create,
    destroy,          .at = {[PT_RUN_BEGINS] = sample, [PT_END_OF_STEP] = sample},
    .carry = carry};
