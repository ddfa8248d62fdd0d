#include "cg/engine/steps.h"

static void add_work(pt_work *total, pt_work more, double times) {
  total->bytes += times * more.bytes;
  total->flops += times * more.flops;
}

void pt_cg_count_work(pt_cg *cg) {
  /* For each row: 8 bytes for every vector that is read, and for every one that is written. */
  const pt_work direction = {40, 4}, product = {16, 2}, update = {40, 7}, residual = {24, 1};
  const pt_work saved_by_fusing = {8, 0}; /* p is not read again */
  static const char *const NAMES[PT_CG_STAGES] = {"direction", "product_interior",
                                                  "product_boundary", "update", "true_residual"};
  pt_work *work = cg->work;
  for (int stage = 0; stage < PT_CG_STAGES; stage++) {
    cg->timers[stage] = pt_timer_named(&cg->ctx->timers, NAMES[stage]);
    work[stage] = (pt_work){0};
  }

  for (int k = 0; k < cg->layout.local_parts; k++) {
    const pt_cg_storage *storage = &cg->matrix.values.storage[k];
    const double block = storage->matrix.block_rows, all = block * storage->matrix.block_count;
    const double interior = block * storage->matrix.interior_count;
    const double fused =
        cg->matrix.kernels->fuses_direction ? all - block * (double)storage->sent_blocks : 0;
    add_work(&work[PT_CG_DIRECTION], direction, all - fused);
    add_work(&work[PT_CG_INTERIOR], direction, fused);
    add_work(&work[PT_CG_INTERIOR], saved_by_fusing, -fmin(fused, interior));
    add_work(&work[PT_CG_INTERIOR], product, interior);
    add_work(&work[PT_CG_INTERIOR], storage->interior, 1);
    add_work(&work[PT_CG_BOUNDARY], product, all - interior);
    add_work(&work[PT_CG_BOUNDARY], storage->boundary, 1);
    add_work(&work[PT_CG_UPDATE], update, all);
    add_work(&work[PT_CG_RESIDUAL], residual, all);
    add_work(&work[PT_CG_RESIDUAL], storage->interior, 1);
    add_work(&work[PT_CG_RESIDUAL], storage->boundary, 1);
  }
}

#define NEARLY_CACHED 8e6 /* bytes */

typedef struct {
  const pt_cg *cg;
  pt_cg_kernel *kernel;
  double alpha, beta;
} launch;

static pt_status run_kernel(void *argument, int k) {
  const launch *call = argument;
  const pt_cg *cg = call->cg;
  const pt_cg_vector *v = cg->vectors;
  pt_cg_arguments arguments = pt_cg_arguments_of(&cg->matrix, k);
  arguments.vectors =
      (pt_cg_vectors){v[PT_CG_X].at[k], v[PT_CG_R].at[k], v[PT_CG_P].at[k],
                      v[PT_CG_W].at[k], v[PT_CG_B].at[k], cg->conditioning.factors->at[k]};
  arguments.alpha = call->alpha, arguments.beta = call->beta;
  arguments.measures_z = cg->now.norm == PT_CG_NORM_PRECONDITIONED;
  /* A matrix that only just outgrows a cache is then half found there. */
  arguments.backwards =
      cg->turns_back && cg->matrix.values.storage[k].interior.bytes < NEARLY_CACHED;
  arguments.sums = pt_sums_of(cg->matrix.sums, k);
  call->kernel(&arguments);
  return PT_OK;
}

static pt_task task_of(const pt_cg *cg, pt_cg_stage stage, launch *call) {
  return (pt_task){run_kernel, call, cg->timers[stage], cg->work[stage]};
}

double pt_cg_step_product(pt_cg *cg, double alpha, double beta) {
  launch direction = {cg, cg->matrix.kernels->direction, alpha, beta};
  launch interior = {cg, cg->matrix.kernels->interior, alpha, beta};
  launch boundary = {cg, cg->matrix.kernels->boundary, alpha, beta};
  pt_halo_run(cg->matrix.halo, cg->vectors[PT_CG_P].at,
              &(pt_halo_tasks){.before = task_of(cg, PT_CG_DIRECTION, &direction),
                               .during = task_of(cg, PT_CG_INTERIOR, &interior),
                               .after = task_of(cg, PT_CG_BOUNDARY, &boundary),
                               .no_overlap = cg->options.no_overlap});
  cg->turns_back = !cg->turns_back;
  double curvature = 0;
  pt_sums_finish(cg->matrix.sums, 1, &curvature);
  return curvature;
}

pt_cg_norms pt_cg_step_update(pt_cg *cg, double alpha) {
  launch update = {cg, cg->matrix.kernels->update, alpha, 0};
  const pt_task task = task_of(cg, PT_CG_UPDATE, &update);
  double totals[2];
  pt_run_parts(cg->ctx, cg->layout.local_parts, &task);
  pt_sums_finish(cg->matrix.sums, 2, totals);
  return (pt_cg_norms){.rz = totals[0], .squares = totals[1]};
}

/* Completes x, and puts it where the halo and the rows read from. */
static pt_status settle(void *argument, int k) {
  const launch *call = argument;
  const pt_cg_vector *v = call->cg->vectors;
  const pt_cg_matrix *matrix = &call->cg->matrix.values.storage[k].matrix;
  const double alpha = call->alpha;
  double *x = v[PT_CG_X].at[k], *p = v[PT_CG_P].at[k];
  PT_FOR(&v[PT_CG_X].buffers[k].place.exec, i, (int64_t)matrix->block_count * matrix->block_rows,
         p[i] = x[i] = fma(alpha, p[i], x[i]););
  return PT_OK;
}

void pt_cg_step_true_residual(pt_cg *cg, double alpha) {
  launch residual = {cg, cg->matrix.kernels->residual, alpha, 0};
  pt_halo_run(cg->matrix.halo, cg->vectors[PT_CG_P].at,
              &(pt_halo_tasks){.before = {.run = settle, .argument = &residual},
                               .after = task_of(cg, PT_CG_RESIDUAL, &residual)});
}
