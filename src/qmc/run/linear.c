/* The linear method of Umrigar and others, Phys. Rev. Lett. 98, 110201 (2007), with one shift. */
#include <lapacke.h>

#include "comm/collective.h"
#include "qmc/formats/input.h"
#include "qmc/run/moments.h"
#include "qmc/run/resume.h"

#define LEAST_SHIFT 1e-10 /* keeps a variable that no sample feels where it is */

/* OpenBLAS's, if that is the system's BLAS. Its rounding depends on its number of threads. */
__attribute__((weak)) int openblas_get_num_threads(void);
__attribute__((weak)) void openblas_set_num_threads(int threads);

/* The problem H c = E S c. All matrices are by columns. */
typedef struct {
  int n;
  double *overlap, *hamiltonian, *spoilt_overlap, *vectors;
  double *real_parts, *imaginary_parts, *divisors;
} pencil;

/* Of X_i and X_j, or with `side` 1 of X_i and Y_j, once the derivatives have lost their means. */
static double centred(const qmc_moments *m, int side, int64_t i, int64_t j) {
  const double *first = m->sums + side * m->size, *own = first + 2 * m->size * i, count = *m->sums;
  const double mean_i = i ? m->sums[i] / count : 0, mean_j = j ? m->sums[j] / count : 0;
  return ((own[j] - mean_j * own[0]) - mean_i * (first[j] - mean_j * first[0])) / count;
}

static void fill_pencil(const qmc_moments *m, double shift_i, double shift_s, const pencil *p) {
  const double energy = centred(m, 1, 0, 0);
  for (int64_t k = 0; k < m->size * m->size; k++) {
    const int64_t i = k % m->size, j = k / m->size;
    const double overlap = centred(m, 0, i, j);
    p->overlap[k] = p->spoilt_overlap[k] = overlap;
    p->hamiltonian[k] = centred(m, 1, i, j) - energy * overlap;
    if (i && j) p->hamiltonian[k] += shift_s * overlap + (i == j ? fmax(shift_i, LEAST_SHIFT) : 0);
  }
}

/* Of the vectors that lower the energy, that with most of the present Psi in it. Noise makes lower
 * ones that have next to none. Near the minimum it can also raise the right one a little, so a
 * vector that is mostly Psi counts in any case. NULL if there is none. */
static const double *choose_vector(const pencil *p) {
  const double *best = NULL;
  double best_share = 0;
  for (int64_t k = 0; k < p->n; k++) {
    const double *c = p->vectors + k * p->n;
    if (p->imaginary_parts[k] != 0) continue;
    double norm = 0;
    for (int64_t j = 0; j < p->n; j++)
      for (int64_t i = 0; i < p->n; i++) norm += c[i] * p->overlap[j * p->n + i] * c[j];
    const double share = c[0] * c[0] / norm;
    const bool lowers = p->real_parts[k] * p->divisors[k] < 0;
    if (share > best_share && (lowers || share > 0.5)) best_share = share, best = c;
  }
  return best;
}

static int solve(const pencil *p) {
  const int threads = openblas_get_num_threads ? openblas_get_num_threads() : 1;
  if (threads > 1) openblas_set_num_threads(1);
  const int failure =
      LAPACKE_dggev(LAPACK_COL_MAJOR, 'N', 'V', p->n, p->hamiltonian, p->n, p->spoilt_overlap, p->n,
                    p->real_parts, p->imaginary_parts, p->divisors, NULL, 1, p->vectors, p->n);
  if (threads > 1) openblas_set_num_threads(threads);
  return failure;
}

/* Local. Gives the change of ln Psi as factors of X, which stay 0 if there is no step down. */
static pt_status propose(const qmc_moments *m, double shift_i, double shift_s, double *change) {
  const int64_t n = m->size;
  double *all = NULL;
  PT_PASS(PT_NEW(all, (4 * n + 3) * n));
  const pencil p = {(int)n,
                    all,
                    all + n * n,
                    all + 2 * n * n,
                    all + 3 * n * n,
                    all + 4 * n * n,
                    all + (4 * n + 1) * n,
                    all + (4 * n + 2) * n};
  fill_pencil(m, shift_i, shift_s, &p);
  const double *c = solve(&p) == 0 ? choose_vector(&p) : NULL;
  for (int64_t i = 1; i < n && c; i++) {
    change[i] = c[i] / c[0];
    change[0] -= change[i] * m->sums[i] / m->sums[0];
  }
  pt_free(all);
  return PT_OK;
}

/* Sets the variables to `values` plus `change`, which may be NULL. Says whether all terms are
 * sound. */
static bool set_variables(const qmc_input *input, const double *values, const double *change) {
  const qmc_listing *listings = input->listings.items;
  bool is_sound = true;
  for (const qmc_listing *own = listings; own < listings + input->listings.count; own++)
    for (int32_t k = 0; k < own->count && own->variable >= 0; k++)
      input->system.terms[own->term].parameters[own->first + k] =
          values[own->variable + k] + (change ? change[own->variable + k] : 0);
  for (int32_t k = 0; k < input->system.term_count; k++) {
    pt_qmc_term_update(&input->system.terms[k]);
    is_sound &= pt_qmc_term_is_sound(&input->system.terms[k]);
  }
  return is_sound;
}

static void get_variables(const qmc_input *input, double *values) {
  const qmc_listing *listings = input->listings.items;
  for (const qmc_listing *own = listings; own < listings + input->listings.count; own++)
    for (int32_t k = 0; k < own->count && own->variable >= 0; k++)
      values[own->variable + k] = input->system.terms[own->term].parameters[own->first + k];
}

static pt_status optimise(const qmc_walk *walk, qmc_moments *m) {
  qmc_run *run = walk->run;
  const qmc_section *s = walk->section;
  double *change = NULL;
  pt_status status = PT_NEW(change, 2 * m->size);
  if (status == PT_OK && run->ctx->rank == 0) status = propose(m, s->shift_i, s->shift_s, change);
  PT_TRY(pt_agree(run->ctx, status));
  pt_broadcast(run->ctx, change, (size_t)m->size * sizeof *change);
  double *values = change + m->size;
  get_variables(run->input, values);
  const double share = pt_qmc_effective_share(m, change);
  bool has_step = false;
  for (int64_t i = 1; i < m->size; i++) has_step |= change[i] != 0;
  double shift = s->shift_s > 0.01 ? s->shift_s / 4 : s->shift_s;
  if (!has_step || !set_variables(run->input, values, change + 1) || !(share >= s->least_share)) {
    set_variables(run->input, values, NULL);
    shift = fmax(4 * s->shift_s, 0.01);
    pt_warn(run->ctx->log, "series %" PRId64 ": %s; shift_s is now %g", walk->series->number,
            has_step ? "the step in the parameters went too far, and is undone"
                     : "the samples show no step in the parameters that lowers the energy",
            shift);
  }
  qmc_section *all = run->input->sections.items;
  if (s->next_turn) all[s - all + s->next_turn].shift_s = shift;
  status = pt_qmc_population_prepare(&run->population);
done:
  pt_free(change);
  return status;
}

/* Chunks end where the run does, so that a whole one is left for judging the step. Between two
 * of them no sample waits, and the run can be saved. */
static pt_status run_block(qmc_walk *walk, double sums[QMC_SUMS]) {
  qmc_moments *m = walk->method;
  const qmc_section *s = walk->section;
  bool is_finite = true;
  while (walk->order.first_step < s->warmup_steps + qmc_block_end(walk)) {
    const int64_t left = s->warmup_steps + s->blocks * s->steps - walk->order.first_step;
    if (left % m->chunk_steps == 0) m->waiting_steps = 0;
    pt_qmc_take_steps(walk, 1);
    pt_qmc_moments_store(m);
    if ((left - 1) % m->chunk_steps) continue;
    is_finite &= pt_qmc_moments_add(m, walk->walkers);
    if (is_finite && left > 1) PT_PASS(pt_qmc_offer_checkpoint(walk, m->waiting_steps));
  }
  pt_qmc_total_block(walk, sums);
  if (!is_finite) sums[QMC_ENERGY] = NAN;
  return pt_qmc_check_sums(walk, sums);
}

static void carry(void *method, pt_tape *tape) {
  const qmc_moments *m = method;
  pt_carry_words(tape, m->sums, 2 * m->size * m->size);
}

pt_status pt_qmc_run_linear(qmc_walk *walk) {
  qmc_run *run = walk->run;
  const qmc_section *s = walk->section;
  qmc_moments m = {&run->population};
  const char *path = NULL;
  pt_status status;
  PT_TRY(pt_agree(run->ctx, pt_qmc_file_name(run->input, walk->series->number, "opt.xml", &path)));
  PT_TRY(pt_qmc_moments_create(&m, run->input, walk->walkers, s->blocks * s->steps));
  PT_TRY(pt_qmc_enter_method(walk, carry, &m));
  PT_TRY(pt_qmc_warm_up(walk));
  walk->order.differentiates = true;
  PT_TRY(pt_qmc_run_blocks(walk, run_block));
  if (walk->series->blocks < s->blocks) goto done; /* out of time */
  PT_TRY(optimise(walk, &m));
  if (run->writes_files) status = pt_qmc_write_wavefunction(run->ctx, run->input, path);
done:
  pt_qmc_moments_destroy(&m);
  return status;
}
