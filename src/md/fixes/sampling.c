#include "md/fixes/sampling.h"

static void schedule(const pt_md *md, pt_sampling *self) {
  const int64_t span = (self->samples - 1) * self->interval;
  self->next_step = pt_divide_up(md->step + span, self->every) * self->every - span;
  self->taken = 0;
}

pt_status pt_take_sampling(const pt_md *md, pt_args *args, pt_module *fix, pt_sampling *sampling) {
  sampling->interval = pt_take_whole(args, "an interval", 1, INT32_MAX);
  sampling->samples = pt_take_whole(args, "the number of samples", 1, INT32_MAX);
  sampling->every = fix->every = pt_take_whole(args, "a frequency", 1, INT32_MAX);
  if (fix->every % sampling->interval || sampling->samples * sampling->interval > fix->every)
    PT_REJECT(args, "the samples do not fit; make the third number a multiple of the first, and no "
                    "less than the product of the first two");
  sampling->last_step = -1;
  schedule(md, sampling);
  return args->status;
}

bool pt_sample_is_due(const pt_md *md, pt_sampling *sampling) {
  if (md->step > sampling->next_step || md->step < sampling->last_step) schedule(md, sampling);
  sampling->last_step = md->step;
  return md->step == sampling->next_step;
}

bool pt_count_sample(pt_sampling *sampling) {
  sampling->next_step += sampling->interval;
  if (++sampling->taken < sampling->samples) return false;
  sampling->taken = 0;
  sampling->next_step += sampling->every - sampling->samples * sampling->interval;
  return true;
}

pt_status pt_open_report(pt_md *md, const pt_args *args, pt_journal *file) {
  const char *old = pt_text_or(args, "append", NULL), *path = pt_text_or(args, "file", old);
  if (!path) return PT_OK;
  PT_PASS(pt_journal_open(md->ctx, file, path, path == old));
  file->may_be_continued = true;
  return PT_OK;
}

bool pt_write_own_title(const pt_journal *file, const pt_args *args, const char *option) {
  const char *title = pt_text_or(args, option, NULL);
  if (title) pt_journal_print(file, "%s\n", title);
  return title;
}

pt_status pt_take_report_format(const pt_args *args, pt_format *format) {
  return pt_read_format(pt_span_of(pt_text_or(args, "format", " %g")), false, "an average", format);
}
