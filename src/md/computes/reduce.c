/* compute reduce: one number for each of some values of the group's atoms. */
#include "md/modules/module.h"
#include "md/script/formula.h"

typedef struct {
  pt_module module;
  enum { SUM, MEAN, LEAST, MOST } method;
  bool squares, takes_sizes;
  pt_list columns; /* of pt_column */
  pt_list values;  /* of double, for one of them */
} reducer;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  reducer *self = (reducer *)module;
  const char *mode = pt_take_text(args, "a mode");
  self->method = *mode == 's' ? SUM : *mode == 'a' ? MEAN : mode[1] == 'i' ? LEAST : MOST;
  self->squares = strstr(mode, "sq"), self->takes_sizes = strstr(mode, "abs");
  PT_PASS(pt_agree(md->ctx, pt_take_all_atom_columns(md, args, &self->columns)));
  module->has_scalar = self->columns.count == 1;
  module->scalar.extensive = self->method == SUM;
  return module->has_scalar
             ? PT_OK
             : pt_shape_values(md, module, self->columns.count, 0, self->method == SUM);
}

static void destroy(pt_md *md, pt_module *module) {
  (void)md;
  pt_list_free(&((reducer *)module)->columns);
  pt_list_free(&((reducer *)module)->values);
}

static double reduce(pt_md *md, const reducer *self) {
  const double *values = self->values.items, sign = self->method == LEAST ? -1 : 1;
  double most = -1e20, sums[2]; /* lmp's stand-in for no atom */
  for (int64_t i = 0; i < self->values.count; i++) {
    const double value = self->squares       ? values[i] * values[i]
                         : self->takes_sizes ? fabs(values[i])
                                             : values[i];
    if (isnan(value)) continue;
    most = fmax(most, sign * value + 0);
    pt_exact_add(&md->store.sums[0], value);
    pt_exact_add(&md->store.sums[1], 1);
  }
  pt_sums_finish(md->store_sums, 2, sums);
  if (self->method >= LEAST) return sign * pt_largest(md->ctx, most) + 0;
  return self->method == SUM ? sums[0] : sums[0] / fmax(sums[1], 1);
}

static pt_status measure(pt_md *md, pt_module *module) {
  reducer *self = (reducer *)module;
  const pt_column *columns = self->columns.items;
  for (int64_t k = 0; k < self->columns.count; k++) {
    PT_PASS(pt_list_formula(md, columns[k].title, module->group, &self->values));
    (module->has_scalar ? &module->scalar : pt_module_value(module, k, 0))->value =
        reduce(md, self);
  }
  return PT_OK;
}

#define VALUE "x|y|z|vx|vy|vz|fx|fy|fz|&VALUE"
const pt_module_style PT_COMPUTE_REDUCE = {
    "reduce",
    "sum|min|max|ave|sumsq|avesq|sumabs|aveabs|minabs|maxabs " VALUE " { " VALUE " }",
    sizeof(reducer),
    create,
    destroy,
    .measure = measure};
