/* Means over `samples` steps that lie `interval` apart, and end at a multiple of module.every. */
#include "md/modules/module.h"

typedef struct {
  pt_module module;
  int64_t interval, samples;
  bool of_vectors, running;
  pt_list sources; /* of pt_reference */
  pt_journal file;
  int64_t length; /* of each source */
  int64_t next_step, last_step, taken, means;
  double *sums, *totals; /* of the samples taken, and of the means so far */
} averager;

static void schedule(const pt_md *md, averager *self) {
  const int64_t every = self->module.every, span = (self->samples - 1) * self->interval;
  self->next_step = pt_divide_up(md->step + span, every) * every - span;
  self->taken = 0;
}

static pt_status take_sources(const pt_md *md, averager *self, pt_args *args) {
  while (pt_more(args) && !args->options[args->next])
    PT_PASS(pt_take_references(md, args, self->of_vectors, &self->sources));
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

static void write_header(const averager *self) {
  pt_journal_print(&self->file, "# Time-averaged data for fix %s\n# TimeStep%s",
                   self->module.id.text, self->of_vectors ? " Number-of-rows\n# Row" : "");
  for (int64_t k = 0; k < self->sources.count; k++) {
    char title[160];
    pt_reference_text((const pt_reference *)self->sources.items + k, title, sizeof title);
    pt_journal_print(&self->file, " %s", title);
  }
  pt_journal_print(&self->file, "\n");
}

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  averager *self = (averager *)module;
  self->interval = pt_take_whole(args, "an interval", 1, INT32_MAX);
  self->samples = pt_take_whole(args, "the number of samples", 1, INT32_MAX);
  module->every = pt_take_whole(args, "a frequency", 1, INT32_MAX);
  if (module->every % self->interval || self->samples * self->interval > module->every)
    PT_REJECT(args, "the samples do not fit; make the third number a multiple of the first, and no "
                    "less than the product of the first two");
  PT_PASS(args->status);
  self->of_vectors = pt_option_is(args, "mode", "vector");
  self->running = pt_option_is(args, "ave", "running");
  self->length = 1;
  self->last_step = -1;
  PT_PASS(pt_agree(md->ctx, take_sources(md, self, args)));
  const int64_t count = self->sources.count;
  module->has_scalar = !self->of_vectors && count == 1;
  PT_PASS(pt_shape_values(md, module, self->of_vectors ? self->length : count,
                          self->of_vectors && count > 1 ? count : 0, false));
  schedule(md, self);
  if (pt_seek(args, "file")) PT_PASS(pt_journal_open(md->ctx, &self->file, pt_peek(args), false));
  write_header(self);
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
        (self->taken ? self->sums[place] : 0) + series.first[row * series.stride].value;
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
    self->totals[k] = (self->running ? self->totals[k] : 0) + self->sums[k] / (double)self->samples;
    values[k].value = self->totals[k] / (double)self->means;
    if (k % count == 0)
      pt_journal_print(&self->file, "%" PRId64, self->of_vectors ? k / count + 1 : md->step);
    pt_journal_print(&self->file, " %g%s", values[k].value, (k + 1) % count ? "" : "\n");
  }
  return pt_journal_flush(md->ctx, &self->file);
}

static pt_status sample(pt_md *md, pt_module *module) {
  averager *self = (averager *)module;
  if (md->step > self->next_step || md->step < self->last_step) schedule(md, self);
  self->last_step = md->step;
  if (md->step != self->next_step) return PT_OK;
  for (int64_t k = 0; k < self->sources.count; k++) PT_PASS(take_sample(md, self, k));
  self->next_step += self->interval;
  if (++self->taken == self->samples) {
    self->taken = 0;
    self->next_step += module->every - self->samples * self->interval;
    PT_PASS(publish(md, self));
  }
  module->scalar = *pt_module_value(module, 0, 0);
  return PT_OK;
}

static void carry(pt_md *md, pt_module *module, pt_tape *tape) {
  averager *self = (averager *)module;
  int64_t *const counts[] = {&self->next_step, &self->last_step, &self->taken, &self->means};
  (void)md;
  for (size_t k = 0; k < PT_COUNT_OF(counts); k++) pt_carry_words(tape, counts[k], 1);
  pt_carry_words(tape, self->sums, self->length * self->sources.count);
  pt_carry_words(tape, self->totals, self->length * self->sources.count);
}

const pt_module_style PT_FIX_AVE_TIME = {
    "ave/time",
    "%EVERY %REPEAT %FREQUENCY &VALUE { &VALUE | mode scalar|vector | ave one|running | file $FILE "
    "}",
    sizeof(averager),
    create,
    destroy,
    .at = {[PT_RUN_BEGINS] = sample, [PT_END_OF_STEP] = sample},
    .carry = carry};
