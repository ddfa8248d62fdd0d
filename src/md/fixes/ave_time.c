/* Means of numbers or vectors over time. */
#include "md/fixes/sampling.h"

typedef struct {
  pt_module module;
  pt_sampling sampling;
  bool of_vectors, running;
  pt_list sources; /* of pt_reference */
  pt_journal file;
  pt_format format;
  int64_t length; /* of each source */
  int64_t means;
  double *sums, *totals; /* of the samples taken, and of the means so far */
} averager;

static pt_status take_sources(const pt_md *md, averager *self, pt_args *args) {
  while (pt_more(args) && !args->options[args->next])
    PT_PASS(pt_take_references(md, args, self->of_vectors ? PT_OVER_COLUMNS : PT_OVER_ROWS,
                               &self->sources));
  for (int64_t k = 0; k < self->sources.count; k++) {
    const pt_reference *source = (const pt_reference *)self->sources.items + k;
    pt_module *module = NULL;
    if (source->kind != 'v')
      PT_PASS(pt_need_module(md, source->kind == 'f', source->id.text, &module));
    if (!self->of_vectors) continue;
    if (!module || module->rows == 0 || (k && module->rows != self->length))
      return PT_FAIL(PT_ERR_INPUT,
                     "'%s' has no vector, or one of another length; mode vector needs equal ones",
                     source->id.text);
    self->length = module->rows;
  }
  PT_PASS(PT_NEW(self->sums, self->length * self->sources.count));
  return PT_NEW(self->totals, self->length * self->sources.count);
}

static void write_header(const averager *self, const pt_args *args) {
  const pt_journal *file = &self->file;
  if (!pt_write_own_title(file, args, "title1"))
    pt_journal_print(file, "# Time-averaged data for fix %s\n", self->module.id.text);
  if (self->of_vectors && !pt_write_own_title(file, args, "title2"))
    pt_journal_print(file, "# TimeStep Number-of-rows\n");
  if (pt_write_own_title(file, args, self->of_vectors ? "title3" : "title2")) return;
  pt_journal_print(file, self->of_vectors ? "# Row" : "# TimeStep");
  for (int64_t k = 0; k < self->sources.count; k++) {
    char title[160];
    pt_reference_text((const pt_reference *)self->sources.items + k, title, sizeof title);
    pt_journal_print(&self->file, " %s", title);
  }
  pt_journal_print(&self->file, "\n");
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  averager *self = (averager *)module;
  PT_PASS(pt_take_sampling(md, args, module, &self->sampling));
  PT_PASS(pt_take_report_format(args, &self->format));
  self->of_vectors = pt_option_is(args, "mode", "vector");
  self->running = pt_option_is(args, "ave", "running");
  self->length = 1;
  PT_PASS(pt_agree(md->ctx, take_sources(md, self, args)));
  const int64_t count = self->sources.count;
  module->has_scalar = !self->of_vectors && count == 1;
  PT_PASS(pt_shape_values(md, module, self->of_vectors ? self->length : count,
                          self->of_vectors && count > 1 ? count : 0, false));
  PT_PASS(pt_open_report(md, args, &self->file));
  write_header(self, args);
  return pt_journal_flush(md->ctx, &self->file);
}

static void destroy(pt_md *md, pt_module *module) {
  averager *self = (averager *)module;
  (void)md;
  pt_journal_close(&self->file);
  pt_list_free(&self->sources);
  pt_free(self->sums);
  pt_free(self->totals);
}

static pt_status take_sample(pt_md *md, averager *self, int64_t k) {
  const pt_reference *source = (const pt_reference *)self->sources.items + k;
  pt_quantity one, *values = self->module.values.items;
  pt_series series = {&one, 1, 1};
  PT_PASS(self->of_vectors ? pt_reference_series(md, source, &series)
                           : pt_reference_value(md, source, &one));
  if (series.count != self->length)
    return PT_FAIL(PT_ERR_INPUT,
                   "the vector of '%s' has changed its length; average one that keeps it",
                   source->id.text);
  for (int64_t row = 0; row < series.count; row++) {
    const int64_t place = row * self->sources.count + k;
    self->sums[place] =
        (self->sampling.taken ? self->sums[place] : 0) + series.first[row * series.stride].value;
    values[place].extensive = series.first[row * series.stride].extensive;
  }
  return PT_OK;
}

static pt_status publish(pt_md *md, averager *self) {
  pt_quantity *values = self->module.values.items;
  const int64_t count = self->sources.count;
  self->means = self->running ? self->means + 1 : 1;
  if (self->of_vectors)
    pt_journal_print(&self->file, "%" PRId64 " %" PRId64 "\n", md->step, self->length);
  for (int64_t k = 0; k < self->length * count; k++) {
    self->totals[k] =
        (self->running ? self->totals[k] : 0) + self->sums[k] / (double)self->sampling.samples;
    values[k].value = self->totals[k] / (double)self->means;
    if (k % count == 0)
      pt_journal_print(&self->file, "%" PRId64, self->of_vectors ? k / count + 1 : md->step);
    pt_journal_print(&self->file, self->format.text, values[k].value);
    if ((k + 1) % count == 0) pt_journal_print(&self->file, "\n");
  }
  return pt_journal_flush(md->ctx, &self->file);
}

static pt_status sample(pt_md *md, pt_module *module) {
  averager *self = (averager *)module;
  if (!pt_sample_is_due(md, &self->sampling)) return PT_OK;
  for (int64_t k = 0; k < self->sources.count; k++) PT_PASS(take_sample(md, self, k));
  if (pt_count_sample(&self->sampling)) PT_PASS(publish(md, self));
  module->scalar = *pt_module_value(module, 0, 0);
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  averager *self = (averager *)module;
  (void)md;
  PT_CARRY(tape, self->sampling);
  PT_CARRY(tape, self->means);
  pt_carry_words(tape, self->sums, self->length * self->sources.count);
  pt_carry_words(tape, self->totals, self->length * self->sources.count);
}

const pt_module_style PT_FIX_AVE_TIME = {
    "ave/time",
    PT_SAMPLING_USAGE " &VALUE { &VALUE | mode scalar|vector | ave one|running | " PT_REPORT_USAGE
                      " }",
    sizeof(averager),
    create,
    destroy,
    .at = {[PT_RUN_BEGINS] = sample, [PT_END_OF_STEP] = sample},
    .carry = carry};
