/* compute coord/atom: how many neighbours an atom has, of each range of types. */
#include "md/engine/inspect.h"

typedef struct {
  pt_module module;
  int count;
  pt_range types[PT_MOST_COLUMNS];
} coordination;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  coordination *self = (coordination *)module;
  args->next++;
  module->sight = pt_take_positive(args, "a cutoff");
  self->module.other_group = pt_take_if(args, "group") ? pt_take_group(md, args) : 1;
  if (!pt_more(args)) self->types[self->count++] = (pt_range){1, PT_MOST_TYPES};
  while (pt_more(args) && self->count < PT_MOST_COLUMNS)
    self->types[self->count++] = pt_take_atom_types(md, args);
  PT_PASS(pt_finish(args));
  return pt_give_atom_values(md, module, self->count);
}

static void look(void *compute, const pt_surroundings *atom) {
  const coordination *self = compute;
  for (const pt_sighting *one = atom->neighbors; one < atom->neighbors + atom->count; one++)
    for (int k = 0; k < self->count && one->who.groups & self->module.other_group; k++)
      atom->values[k] +=
          one->who.type >= self->types[k].first && one->who.type <= self->types[k].last;
}

static pt_status measure(pt_md *md, pt_module *module) { return pt_inspect_for(md, module, look); }

const pt_module_style PT_COMPUTE_COORD_ATOM = {
    "coord/atom",         "cutoff #R [ group $GROUP ] { $TYPES }",
    sizeof(coordination), create,
    .measure = measure,   .needs_lists = true};
