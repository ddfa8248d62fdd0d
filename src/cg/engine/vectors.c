/* Vectors over all parts, and the general kernels on them. */
#include "cg/engine/operator.h"

typedef struct {
  const pt_cg_operator *op, *readers[2];
  const pt_cg_vector *vector;
} making;

static pt_status make_part(void *argument, int k) {
  enum { ALIGNMENT = 32 }; /* of the first row, in doubles: a warp's worth */
  const making *job = argument;
  const pt_cg_operator *op = job->op;
  const int64_t *start = op->rows->start + op->rows->first_local + k,
                block = op->options->block_rows;
  int64_t before = 0, after = 0;
  for (int n = 0; n < 2 && job->readers[n]; n++) {
    const pt_cg_numbering *columns = &job->readers[n]->numberings[k];
    const int64_t margin = job->readers[n]->values.storage[k].margin;
    before = pt_max(before, pt_max(columns->lower, margin));
    after = pt_max(after, pt_max(columns->ghosts.count - columns->lower, margin));
  }
  before = pt_divide_up(before, ALIGNMENT) * ALIGNMENT;
  const pt_place place = pt_place_of(op->ctx, k);
  pt_buffer *buffer = &job->vector->buffers[k];
  PT_PASS(pt_buffer_create(buffer, &place,
                           before + pt_divide_up(start[1] - start[0], block) * block + after,
                           sizeof(double)));
  job->vector->at[k] = (double *)buffer->data + before;
  return PT_OK;
}

pt_status pt_cg_vector_create(const pt_cg_operator *op, const pt_cg_operator *reader,
                              const pt_cg_operator *other_reader, pt_cg_vector *vector) {
  PT_PASS(PT_NEW(vector->buffers, op->parts));
  PT_PASS(PT_NEW(vector->at, op->parts));
  vector->parts = op->parts;
  return pt_run_parts(op->ctx, op->parts,
                      &(pt_task){make_part, &(making){op, {reader, other_reader}, vector}});
}

void pt_cg_vector_destroy(pt_cg_vector *vector) {
  for (int k = 0; k < vector->parts; k++) pt_buffer_destroy(&vector->buffers[k]);
  pt_free(vector->buffers);
  pt_free((void *)vector->at);
  *vector = (pt_cg_vector){0};
}

static pt_status clear_part(void *buffers, int k) {
  pt_buffer_clear((const pt_buffer *)buffers + k);
  return PT_OK;
}

void pt_cg_vector_clear(pt_context *ctx, const pt_cg_vector *vector) {
  if (vector->parts) pt_run_parts(ctx, vector->parts, &(pt_task){clear_part, vector->buffers});
}

typedef struct {
  const pt_layout *layout;
  const pt_cg_vector *vector;
  const double *from;
  double *to;
} move;

static pt_status move_part(void *argument, int k) {
  const move *job = argument;
  const int64_t *start = job->layout->start + job->layout->first_local + k;
  const int64_t first = start[0] - job->layout->begin;
  const size_t bytes = (size_t)(start[1] - start[0]) * sizeof(double);
  const pt_place *place = &job->vector->buffers[k].place;
  if (job->from) pt_upload(place, job->vector->at[k], job->from + first, bytes);
  if (job->to) pt_download(place, job->to + first, job->vector->at[k], bytes);
  return PT_OK;
}

void pt_cg_vector_upload(const pt_cg_operator *op, const pt_cg_vector *vector,
                         const double *values) {
  pt_run_parts(op->ctx, op->parts,
               &(pt_task){move_part, &(move){op->rows, vector, .from = values}});
}

void pt_cg_vector_download(const pt_cg_operator *op, const pt_cg_vector *vector, double *values) {
  pt_run_parts(op->ctx, op->parts, &(pt_task){move_part, &(move){op->rows, vector, .to = values}});
}

pt_cg_arguments pt_cg_arguments_of(const pt_cg_operator *op, int part) {
  const pt_cg_storage *storage = &op->values.storage[part];
  return (pt_cg_arguments){pt_place_of(op->ctx, part).exec.device, &storage->matrix,
                           storage->there};
}

static double *part_of(const pt_cg_vector *vector, int k) { return vector ? vector->at[k] : NULL; }

typedef struct {
  const pt_cg_operator *op;
  const pt_cg_application *what;
  pt_cg_kernel *kernel;
} applying;

static pt_status apply_part(void *argument, int k) {
  const applying *job = argument;
  const pt_cg_application *a = job->what;
  const pt_cg_use use = {
      a->to->at[k], a->x->at[k], part_of(a->b, k), part_of(a->factors, k), part_of(a->previous, k),
      a->weight,    a->momentum};
  pt_cg_arguments arguments = pt_cg_arguments_of(job->op, k);
  arguments.use = &use;
  job->kernel(&arguments);
  return PT_OK;
}

void pt_cg_apply(const pt_cg_operator *op, const pt_cg_application *application) {
  applying interior = {op, application, op->kernels->apply_interior};
  applying boundary = {op, application, op->kernels->apply_boundary};
  pt_halo_run(op->halo, application->x->at,
              &(pt_halo_tasks){.during = {apply_part, &interior},
                               .after = {apply_part, &boundary},
                               .no_overlap = op->options->no_overlap});
}

typedef struct {
  const pt_cg_operator *op;
  const pt_cg_pass *pass;
  pt_sums *sums;
} passing;

static int count_dots(const pt_cg_pass *pass) {
  int count = 0;
  while (count < PT_CG_MAX_DOTS && pass->dots[count][0]) count++;
  return count;
}

static pt_status combine_part(void *argument, int k) {
  const passing *job = argument;
  const pt_cg_pass *pass = job->pass;
  pt_cg_combination c = {.dot_count = count_dots(pass)};
  for (int n = 0; n < PT_CG_MAX_TERMS && pass->terms[n].to; n++)
    c.terms[c.term_count++] =
        (pt_cg_term){pass->terms[n].to->at[k], pass->terms[n].a, pass->terms[n].x->at[k],
                     part_of(pass->terms[n].y, k), part_of(pass->terms[n].factors, k)};
  for (int n = 0; n < 2 * c.dot_count; n++) c.dots[n / 2][n % 2] = pass->dots[n / 2][n % 2]->at[k];
  pt_cg_arguments arguments = pt_cg_arguments_of(job->op, k);
  arguments.combination = &c;
  arguments.sums = job->sums ? pt_sums_of(job->sums, k) : NULL;
  job->op->kernels->combine(&arguments);
  return PT_OK;
}

void pt_cg_pass_run(const pt_cg_operator *op, const pt_cg_pass *pass, pt_sums *sums) {
  pt_run_parts(op->ctx, op->parts, &(pt_task){combine_part, &(passing){op, pass, sums}});
}

void pt_cg_pass_total(const pt_cg_operator *op, const pt_cg_pass *pass, double *totals) {
  pt_cg_pass_run(op, pass, op->sums);
  pt_sums_finish(op->sums, count_dots(pass), totals);
}
