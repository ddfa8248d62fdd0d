/* Keeps a row of values at every so many steps. */
#include "md/modules/module.h"

typedef struct {
  pt_module module;
  pt_list sources; /* of pt_reference */
  int64_t last_step;
} recorder;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  recorder *self = (recorder *)module;
  module->every = pt_take_whole(args, "an interval", 1, INT64_MAX);
  self->last_step = -1;
  while (pt_more(args)) PT_PASS(pt_take_references(md, args, PT_OVER_ROWS, &self->sources));
  module->columns = self->sources.count > 1 ? self->sources.count : 0;
  return PT_OK;
}

static void destroy(pt_md *md, pt_module *module) {
  (void)md;
  pt_list_free(&((recorder *)module)->sources);
}

static pt_status record(pt_md *md, pt_module *module) {
  recorder *self = (recorder *)module;
  if (md->step % module->every || md->step == self->last_step) return PT_OK;
  self->last_step = md->step;
  PT_PASS(pt_shape_values(md, module, module->rows + 1, module->columns, false));
  for (int64_t k = 0; k < self->sources.count; k++)
    PT_PASS(pt_reference_value(md, (const pt_reference *)self->sources.items + k,
                               pt_module_value(module, module->rows - 1, k)));
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  (void)md;
  PT_CARRY(tape, ((recorder *)module)->last_step);
}

const pt_module_style PT_FIX_VECTOR = {
    "vector",         "%N &VALUE { &VALUE }",
    sizeof(recorder), create,
    destroy,          .at = {[PT_RUN_BEGINS] = record, [PT_END_OF_STEP] = record},
    .carry = carry};
