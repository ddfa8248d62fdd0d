#include "md/computes/chunks.h"

#include "md/script/formula.h"

enum { MOST_CHUNKS = 1 << 24 };

static void take_layers(const pt_md *md, pt_args *args, pt_xyz units, pt_layers *layers) {
  *layers = (pt_layers){*pt_take_text(args, "an axis") - 'x', NAN, .bounds = {NAN, NAN}};
  const double unit = units.at[layers->axis];
  if (pt_take_if(args, "lower")) layers->side = 0;
  else if (pt_take_if(args, "center")) layers->side = 0.5;
  else if (pt_take_if(args, "upper")) layers->side = 1;
  else layers->origin = unit * pt_take_number(args, "an origin");
  layers->width = unit * pt_take_positive(args, "a bin's width");
  if (layers->axis >= md->box.dimension)
    PT_REJECT(args, "there is no z in two dimensions; give x or y");
  for (int word = args->next; word < args->count; word++) {
    if (!args->options[word] || !pt_same(args->words[word], "bound") ||
        *args->words[word + 1] - 'x' != layers->axis)
      continue;
    for (int end = 0; end < 2; end++) {
      double bound = 0;
      layers->bounds[end] = pt_is_number(args->words[word + 2 + end], &bound) ? bound : NAN;
    }
  }
  /* Under 'discard mixed', lmp keeps only the atoms below a box's lower face. */
  layers->clamps[1] = pt_option_is(args, "discard", "no");
  layers->clamps[0] =
      layers->clamps[1] || (isnan(layers->bounds[0]) && !pt_option_is(args, "discard", "yes"));
}

static pt_status take_style(const pt_md *md, pt_chunks *self, pt_args *args) {
  const bool by_type = pt_take_if(args, "type"),
             by_molecule = !by_type && pt_take_if(args, "molecule");
  self->counts_once = by_type || by_molecule;
  if (by_molecule) PT_PASS(pt_need_property(md, pt_find_property("mol")));
  if (self->counts_once)
    return pt_add_column(&self->source,
                         (pt_column){.property = pt_find_property(by_type ? "type" : "mol")});
  if (pt_is_reference(pt_peek(args))) return pt_take_atom_columns(md, args, &self->source);
  self->dimensions = pt_take_text(args, "a style")[4] - '0';
  self->counts_once = self->is_reduced = pt_option_is(args, "units", "reduced");
  if (md->box.triclinic && !self->is_reduced)
    return PT_FAIL(PT_ERR_INPUT, "bins in a triclinic box are in fractions; add 'units reduced'");
  const pt_xyz units = self->is_reduced ? (pt_xyz){{1, 1, 1}} : pt_length_units(md, args);
  for (int k = 0; k < self->dimensions; k++) {
    take_layers(md, args, units, &self->layers[k]);
    for (int other = 0; other < k; other++)
      if (self->layers[other].axis == self->layers[k].axis)
        PT_REJECT(args, "the bins name one axis twice; give different ones");
  }
  /* lmp scales the bounds of the k-th axis by the unit of the k-th that is named, if there is one.
   */
  for (pt_layers *each = self->layers; each < self->layers + self->dimensions; each++)
    for (int end = 0; end < 2 && each->axis < self->dimensions; end++)
      each->bounds[end] *= units.at[self->layers[each->axis].axis];
  return args->status;
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  pt_chunks *self = (pt_chunks *)module;
  PT_PASS(pt_give_atom_values(md, module, 1));
  PT_PASS(pt_agree(md->ctx, take_style(md, self, args)));
  if (self->source.count > 1)
    return PT_FAIL(PT_ERR_INPUT, "chunks come from one value; give one index");
  self->numbers_once = pt_option_is(args, "ids", "once");
  if (pt_has_option(args, "nchunk")) self->counts_once = pt_option_is(args, "nchunk", "once");
  self->counts_once |= self->numbers_once;
  self->keeps_outliers = pt_option_is(args, "discard", "no");
  return PT_OK;
}

static void destroy(pt_md *md, pt_module *module) {
  (void)md;
  pt_list_free(&((pt_chunks *)module)->source);
}

/* Whole bins from the origin, until they cover the bounds. */
static pt_status lay_out(const pt_md *md, bool is_reduced, pt_layers *layers) {
  const double box[] = {is_reduced ? 0 : md->box.lo.at[layers->axis],
                        is_reduced ? 1 : md->box.hi.at[layers->axis]};
  const double lo = isnan(layers->bounds[0]) ? box[0] : layers->bounds[0];
  const double hi = isnan(layers->bounds[1]) ? box[1] : layers->bounds[1];
  const double side = layers->side, width = layers->width, per_width = 1 / width;
  const double origin = isnan(side) ? layers->origin : (1 - side) * lo + side * hi;
  double start = origin + trunc((lo - origin) * per_width) * width;
  double end = origin + trunc((hi - origin) * per_width) * width;
  if (origin >= lo && start > lo) start -= width;
  if (origin < hi && end < hi) end += width;
  const double count = floor((end - start) * per_width + 0.5);
  if (!(count >= 1 && count <= (double)MOST_CHUNKS))
    return PT_FAIL(PT_ERR_INPUT, "there would be %g bins along %c; check their width and bounds",
                   count, 'x' + layers->axis);
  layers->start = start, layers->count = (int64_t)count;
  return PT_OK;
}

typedef struct {
  const pt_module *module;
  int dimensions;
  pt_layers layers[3];
  bool is_reduced, keeps_outliers;
  double count;
  pt_box box;
} sorting;

static inline double layer_of(const sorting *by, const pt_layers *layers, pt_xyz position) {
  const int k = layers->axis;
  const double lo = by->is_reduced ? 0 : by->box.lo.at[k],
               hi = by->is_reduced ? 1 : by->box.hi.at[k];
  double at = by->is_reduced ? pt_fraction_of(&by->box, position, k) : position.at[k];
  if (pt_is_periodic(&by->box, k) && at < lo) at += hi - lo;
  if (pt_is_periodic(&by->box, k) && at >= hi) at -= hi - lo;
  const double layer = pt_real_floor((at - layers->start) * (1 / layers->width));
  const double last = (double)layers->count - 1;
  if (layer < 0) return layers->clamps[0] ? 0 : NAN;
  return layer <= last ? layer : layers->clamps[1] ? last : NAN;
}

/* Without bins, the column holds the source's values already. */
static void sort_into_chunks(pt_view atoms, const void *argument) {
  const sorting by = *(const sorting *)argument;
  const uint32_t group = by.module->group;
  double *chunks = pt_column_of(by.module, &atoms);
  PT_EACH(&atoms.exec, i, atoms.count, {
    double chunk = by.dimensions ? 0 : pt_real_floor(chunks[i]) - 1;
    for (int k = 0; k < by.dimensions; k++)
      chunk = chunk * (double)by.layers[k].count + layer_of(&by, &by.layers[k], atoms.position[i]);
    if (!(chunk >= 0 && chunk < by.count)) chunk = by.keeps_outliers ? by.count - 1 : -1;
    chunks[i] = pt_in_group(&atoms, i, group) ? chunk + 1 : 0;
  });
}

static double bin_volume(const pt_md *md, const pt_chunks *chunks) {
  double volume = pt_volume(&md->box);
  for (const pt_layers *each = chunks->layers; each < chunks->layers + chunks->dimensions; each++)
    volume *= each->width / (chunks->is_reduced ? 1 : pt_edges_of(&md->box).length.at[each->axis]);
  return volume;
}

static pt_status count_chunks(pt_md *md, pt_chunks *self) {
  const pt_column *source = self->source.items;
  double count = 1;
  for (int k = 0; k < self->dimensions; k++) {
    PT_PASS(lay_out(md, self->is_reduced, &self->layers[k]));
    count *= (double)self->layers[k].count;
  }
  if (source && source->property && source->property->source == PT_OF_TYPE) {
    count = md->types;
  } else if (source) {
    pt_list values = {0};
    const pt_status status = pt_list_formula(md, source->title, self->module.group, &values);
    for (int64_t i = 0; i < values.count; i++)
      count = fmax(count, floor(((double *)values.items)[i]));
    pt_list_free(&values);
    PT_PASS(status);
    count = pt_largest(md->ctx, count);
  }
  if (count > (double)MOST_CHUNKS)
    return PT_FAIL(PT_ERR_INPUT, "there would be %g chunks, and the limit is %d; make fewer", count,
                   MOST_CHUNKS);
  self->count = (int64_t)count;
  self->volume = bin_volume(md, self);
  return PT_OK;
}

static pt_status measure(pt_md *md, pt_module *module) {
  pt_chunks *self = (pt_chunks *)module;
  if (self->count && self->numbers_once) return PT_OK;
  if (!self->count || !(self->counts_once || self->locks)) PT_PASS(count_chunks(md, self));
  sorting by = {module,           self->dimensions,     {{0}},
                self->is_reduced, self->keeps_outliers, (double)self->count,
                md->box};
  memcpy(by.layers, self->layers, sizeof by.layers);
  PT_PASS(pt_store_columns(md, &self->source, module->group, module->column, false));
  pt_visit_atoms(md, sort_into_chunks, &by);
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  pt_chunks *self = (pt_chunks *)module;
  (void)md;
  PT_CARRY(tape, self->count);
  PT_CARRY(tape, self->volume);
  PT_CARRY(tape, self->locks);
  for (int k = 0; k < self->dimensions; k++) {
    PT_CARRY(tape, self->layers[k].start);
    PT_CARRY(tape, self->layers[k].count);
  }
}

#define BINS " x|y|z lower|center|upper|#ORIGIN #WIDTH"
const pt_module_style PT_COMPUTE_CHUNK_ATOM = {
    "chunk/atom",
    "( bin/1d" BINS " | bin/2d" BINS BINS " | bin/3d" BINS BINS BINS " | type | molecule | &VALUE )"
    " { units box|lattice|reduced | nchunk|ids once|every | discard yes|no|mixed | compress no"
    " | bound x|y|z lower|#LO upper|#HI }",
    sizeof(pt_chunks),
    create,
    destroy,
    .measure = measure,
    .carry = carry};

pt_status pt_find_chunks(const pt_md *md, const char *id, pt_chunks **chunks) {
  pt_module *module = NULL;
  PT_PASS(pt_need_module(md, false, id, &module));
  if (module->style != &PT_COMPUTE_CHUNK_ATOM)
    return PT_FAIL(PT_ERR_INPUT, "compute '%s' gives no chunks; name a chunk/atom", id);
  *chunks = (pt_chunks *)module;
  return PT_OK;
}

double pt_chunk_volume(const pt_md *md, const pt_chunks *chunks) {
  return chunks->dimensions && !chunks->is_reduced ? chunks->volume : bin_volume(md, chunks);
}

double pt_chunk_coordinate(const pt_chunks *chunks, int64_t chunk, int dimension) {
  const pt_layers *layers = &chunks->layers[dimension];
  for (int k = chunks->dimensions - 1; k > dimension; k--) chunk /= chunks->layers[k].count;
  return layers->start + ((double)(chunk % layers->count) + 0.5) * layers->width;
}
