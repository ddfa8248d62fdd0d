/* Means of the atoms' values over each chunk, and over time. A row of its array has a bin's
 * coordinates, the count of atoms, and the values. */
#include "md/computes/chunks.h"
#include "md/fixes/sampling.h"
#include "md/script/formula.h"

typedef enum { COUNT, NUMBER_DENSITY, MASS_DENSITY, TEMPERATURE, PLAIN } value_kind;
static const char *const NAMES[] = {"Ncount", "density/number", "density/mass", "temp"};
static const char *const FORMULAS[] = {"1", "1", "mass", "mass*(vx*vx+vy*vy+vz*vz)"};

typedef struct {
  pt_module module;
  pt_sampling sampling;
  pt_name chunks;
  pt_list sources; /* of pt_column; the first is the count */
  enum { NORM_ALL, NORM_SAMPLE, NORM_NONE } norm;
  bool running, locks;
  double atom_freedoms, chunk_freedoms;
  pt_journal file;
  pt_format format;
  int64_t means;
  pt_list sums,
      totals; /* of double, for each chunk its sources: of the samples, and of the means */
  pt_list numbers, values, words; /* for one sample */
} averager;

static const char *title_of(const averager *self, int64_t source) {
  return ((const pt_column *)self->sources.items)[source].title;
}

static value_kind kind_of(const char *title) {
  value_kind kind = COUNT;
  while (kind < PLAIN && !pt_same(title, NAMES[kind])) kind++;
  return kind;
}

static pt_status take_sources(const pt_md *md, averager *self, pt_args *args) {
  PT_PASS(pt_add_column(&self->sources, (pt_column){"Ncount"}));
  while (pt_is_reference(pt_peek(args)) || pt_find_property(pt_peek(args)) ||
         kind_of(pt_peek(args)) != PLAIN) {
    pt_column own = {""};
    if (kind_of(pt_peek(args)) != PLAIN)
      snprintf(own.title, sizeof own.title, "%s", pt_take_text(args, "a value"));
    PT_PASS(*own.title ? pt_add_column(&self->sources, own)
                       : pt_take_atom_columns(md, args, &self->sources));
  }
  return args->status;
}

static void write_header(const pt_md *md, const averager *self, const pt_args *args,
                         int dimensions) {
  const pt_journal *file = &self->file;
  if (!pt_write_own_title(file, args, "title1"))
    pt_journal_print(file, "# Chunk-averaged data for fix %s and group %s\n", self->module.id.text,
                     md->groups[__builtin_ctz(self->module.group)].text);
  if (!pt_write_own_title(file, args, "title2"))
    pt_journal_print(file, "# Timestep Number-of-chunks Total-count\n");
  if (pt_write_own_title(file, args, "title3")) return;
  pt_journal_print(file, "# Chunk");
  for (int k = 1; k <= dimensions; k++) pt_journal_print(file, " Coord%d", k);
  for (int64_t k = 0; k < self->sources.count; k++)
    pt_journal_print(file, " %s", title_of(self, k));
  pt_journal_print(file, "\n");
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  averager *self = (averager *)module;
  pt_chunks *chunks = NULL;
  PT_PASS(pt_take_sampling(md, args, module, &self->sampling));
  self->chunks = pt_take_name(args);
  PT_PASS(pt_find_chunks(md, self->chunks.text, &chunks));
  PT_PASS(pt_agree(md->ctx, take_sources(md, self, args)));
  self->norm = pt_option_is(args, "norm", "sample") ? NORM_SAMPLE
               : pt_option_is(args, "norm", "none") ? NORM_NONE
                                                    : NORM_ALL;
  self->running = pt_option_is(args, "ave", "running");
  self->atom_freedoms = pt_at_least_or(args, "adof", 0, md->box.dimension);
  self->chunk_freedoms = pt_at_least_or(args, "cdof", -INFINITY, 0);
  module->columns = chunks->dimensions + self->sources.count;
  PT_PASS(pt_take_report_format(args, &self->format));
  PT_PASS(pt_open_report(md, args, &self->file));
  write_header(md, self, args, chunks->dimensions);
  return pt_journal_flush(md->ctx, &self->file);
}

static void lock(averager *self, pt_chunks *chunks, bool locks) {
  chunks->locks = pt_max(chunks->locks + locks - self->locks, 0);
  self->locks = locks;
}

static void destroy(pt_md *md, pt_module *module) {
  averager *self = (averager *)module;
  pt_list *const lists[] = {&self->sources, &self->sums,   &self->totals,
                            &self->numbers, &self->values, &self->words};
  for (int64_t k = 0; k < md->computes.count && self->locks; k++) {
    pt_module *compute = pt_module_at(&md->computes, k);
    if (pt_same(compute->id.text, self->chunks.text) && pt_same(compute->style->name, "chunk/atom"))
      lock(self, (pt_chunks *)compute, false);
  }
  for (size_t k = 0; k < PT_COUNT_OF(lists); k++) pt_list_free(lists[k]);
  pt_journal_close(&self->file);
}

static pt_status set_to_zeros(pt_md *md, pt_list *list, int64_t count) {
  list->count = 0;
  double *zeros = pt_list_extend(list, count, sizeof *zeros);
  if (zeros) memset(zeros, 0, (size_t)count * sizeof *zeros);
  return pt_agree(md->ctx, zeros ? PT_OK : PT_ERR_MEMORY);
}

/* Adds up a source over each chunk, in two words of fixed point, and so alike in any order. What a
 * first word's last bit stands for is `unit`. */
static pt_status add_up(pt_md *md, averager *self, int64_t source, int64_t chunks, double *unit) {
  const value_kind kind = kind_of(title_of(self, source));
  PT_PASS(pt_list_formula(md, kind == PLAIN ? title_of(self, source) : FORMULAS[kind],
                          self->module.group, &self->values));
  PT_PASS(set_to_zeros(md, &self->words, 2 * chunks));
  const double *values = self->values.items, *numbers = self->numbers.items;
  int64_t *words = self->words.items;
  double largest = 0x1p-900;
  for (int64_t i = 0; i < self->values.count; i++)
    if (numbers[i] > 0) largest = fmax(largest, fabs(values[i]));
  largest = pt_largest(md->ctx, largest);
  if (!isfinite(largest))
    return PT_FAIL(PT_ERR_NOT_FINITE, "%s is not finite at step %" PRId64 "; correct it",
                   title_of(self, source), md->step);
  *unit = ldexp(1, ilogb(largest) - 29);
  for (int64_t i = 0; i < self->values.count; i++) {
    if (!(numbers[i] > 0 && numbers[i] <= (double)chunks)) continue;
    const double scaled = values[i] * (1 / *unit), high = pt_nearest_whole(scaled);
    words[2 * (int64_t)numbers[i] - 2] += (int64_t)high;
    words[2 * (int64_t)numbers[i] - 1] += (int64_t)pt_nearest_whole((scaled - high) * 0x1p31);
  }
  pt_totals(md->ctx, words, (int)(2 * chunks));
  return PT_OK;
}

/* Of `sum`, which comes from so many samples and atoms. */
static double mean_of(const pt_md *md, const averager *self, value_kind kind, double sum,
                      double samples, double atoms, double volume) {
  if (atoms == 0) return 0;
  if (kind == COUNT) return sum / samples;
  if (kind == TEMPERATURE)
    return sum * md->units->kinetic /
           ((samples * self->chunk_freedoms + self->atom_freedoms * atoms) * md->units->boltzmann);
  if (kind != PLAIN)
    return sum * (kind == MASS_DENSITY ? md->units->density : 1) / volume / samples;
  return sum / (self->norm == NORM_NONE ? samples : atoms);
}

static pt_status take_sample(pt_md *md, averager *self, const pt_chunks *chunks) {
  const int64_t width = self->sources.count, count = self->sums.count / width;
  const double volume = pt_chunk_volume(md, chunks);
  double *sums = self->sums.items, *atoms = NULL, unit = 0;
  char numbers[sizeof(pt_name) + 2];
  snprintf(numbers, sizeof numbers, "c_%s", self->chunks.text);
  pt_status status;
  PT_TRY(pt_agree(md->ctx, PT_NEW(atoms, count)));
  PT_TRY(pt_list_formula(md, numbers, self->module.group, &self->numbers));
  for (int64_t k = 0; k < width; k++) {
    PT_TRY(add_up(md, self, k, count, &unit));
    const int64_t *words = self->words.items;
    const value_kind kind = kind_of(title_of(self, k));
    for (int64_t chunk = 0; chunk < count; chunk++) {
      const double sum = unit * ((double)words[2 * chunk] + 0x1p-31 * (double)words[2 * chunk + 1]);
      if (k == 0) atoms[chunk] = sum;
      sums[chunk * width + k] +=
          self->norm == NORM_ALL ? sum : mean_of(md, self, kind, sum, 1, atoms[chunk], volume);
    }
  }
done:
  pt_free(atoms);
  return status;
}

static void write_table(const pt_md *md, const averager *self, int64_t dimensions) {
  const pt_module *module = &self->module;
  double atoms = 0;
  for (int64_t k = 0; k < self->totals.count; k += self->sources.count)
    atoms += ((const double *)self->totals.items)[k];
  pt_journal_print(&self->file, "%" PRId64 " %" PRId64 " %.15g\n", md->step, module->rows, atoms);
  for (int64_t chunk = 0; chunk < module->rows && self->file.file; chunk++) {
    pt_journal_print(&self->file, "  %" PRId64, chunk + 1);
    for (int64_t k = 0; k < module->columns; k++)
      pt_journal_print(&self->file, k <= dimensions ? " %g" : self->format.text,
                       pt_module_value(module, chunk, k)->value);
    pt_journal_print(&self->file, "\n");
  }
}

static pt_status publish(pt_md *md, averager *self, const pt_chunks *chunks) {
  pt_module *module = &self->module;
  const int64_t width = self->sources.count, count = self->sums.count / width,
                dimensions = module->columns - width;
  const double samples = (double)self->sampling.samples, *sums = self->sums.items;
  if (!self->running || self->totals.count != self->sums.count) {
    PT_PASS(set_to_zeros(md, &self->totals, self->sums.count));
    self->means = 0;
  }
  self->means++;
  PT_PASS(pt_shape_values(md, module, count, module->columns, false));
  double *totals = self->totals.items;
  for (int64_t at = 0; at < count * width; at++) {
    const int64_t chunk = at / width, k = at % width;
    totals[at] += self->norm != NORM_ALL
                      ? sums[at] / samples
                      : mean_of(md, self, kind_of(title_of(self, k)), sums[at], samples,
                                sums[at - k], pt_chunk_volume(md, chunks));
    pt_module_value(module, chunk, dimensions + k)->value = totals[at] / (double)self->means;
    for (int axis = 0; axis < dimensions && k == 0; axis++)
      pt_module_value(module, chunk, axis)->value = pt_chunk_coordinate(chunks, chunk, axis);
  }
  write_table(md, self, dimensions);
  return pt_journal_flush(md->ctx, &self->file);
}

static pt_status sample(pt_md *md, pt_module *module) {
  averager *self = (averager *)module;
  pt_chunks *chunks = NULL;
  if (!pt_sample_is_due(md, &self->sampling)) return PT_OK;
  PT_PASS(pt_find_chunks(md, self->chunks.text, &chunks));
  if (chunks->dimensions != module->columns - self->sources.count ||
      (self->locks && !chunks->locks))
    return PT_FAIL(PT_ERR_INPUT, "the chunks of fix %s have been replaced; define it again",
                   module->id.text);
  PT_PASS(pt_measure(md, &chunks->module));
  lock(self, chunks, true);
  if (self->sampling.taken == 0)
    PT_PASS(set_to_zeros(md, &self->sums, chunks->count * self->sources.count));
  PT_PASS(take_sample(md, self, chunks));
  if (!pt_count_sample(&self->sampling)) return PT_OK;
  lock(self, chunks, self->running);
  return publish(md, self, chunks);
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  averager *self = (averager *)module;
  (void)md;
  PT_CARRY(tape, self->sampling);
  PT_CARRY(tape, self->means);
  PT_CARRY_NARROW(tape, self->locks);
  pt_carry_list(tape, &self->sums, sizeof(double));
  pt_carry_list(tape, &self->totals, sizeof(double));
}

#define VALUE "vx|vy|vz|fx|fy|fz|mass|density/number|density/mass|temp|&VALUE"
const pt_module_style PT_FIX_AVE_CHUNK = {
    "ave/chunk",
    PT_SAMPLING_USAGE
    " $CHUNKS " VALUE " { " VALUE
    " } { norm all|sample|none | ave one|running | adof|cdof #N | " PT_REPORT_USAGE " }",
    sizeof(averager),
    create,
    destroy,
    .at = {[PT_RUN_BEGINS] = sample, [PT_END_OF_STEP] = sample},
    .carry = carry,
    .has_varying_rows = true};
