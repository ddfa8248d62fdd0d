/* On a periodic mesh, the spline through a plane wave is that wave times a constant. So one Fourier
 * transform gives a state's spline coefficients, and no system is solved. */
#include "qmc/model/spline_table.h"

#include <complex.h>
#include <math.h>
#if PT_HAVE_FFTW
#include <fftw3.h>
#endif

#include "base/memory.h"

enum { LONGEST_PLAIN_MESH = 128 };

static bool has_small_factors(int32_t n) {
  for (int32_t factor = 2; factor <= 5; factor++)
    while (n % factor == 0) n /= factor;
  return n == 1;
}

pt_status pt_qmc_choose_mesh(qmc_wave_list waves, double factor, double mesh[3]) {
  for (int a = 0; a < 3; a++) {
    double highest = 0;
    for (int64_t g = 0; g < waves.count; g++)
      highest = fmax(highest, fabs(waves.indices[3 * g + a]));
    const double least = fmax(2, ceil(4 * factor * highest));
    if (least > QMC_LONGEST_MESH)
      return PT_FAIL(PT_ERR_INPUT, "the mesh would be %g points long; lower meshfactor", least);
    int32_t n = (int32_t)least;
    while (n > LONGEST_PLAIN_MESH ? !has_small_factors(n) : n % 2) n++;
    mesh[a] = n;
  }
  return PT_OK;
}

void pt_qmc_splines_measure(qmc_splines *set) {
  for (int a = 0; a < 3; a++) {
    for (int x = 0; x < 3; x++) set->steps[a][x] = set->duals[a][x] * set->mesh[a];
    for (int b = 0; b <= a; b++)
      set->metric[a][b] = (a == b ? 1 : 2) * qmc_dot(set->steps[a], set->steps[b]);
  }
}

#if PT_HAVE_FFTW
struct qmc_spline_fitter {
  const qmc_splines *set;
  int64_t wave_count, points;
  int64_t *places; /* of each wave in the box */
  double *factors;
  double complex *box;
  fftw_plan plan;
};

pt_status pt_qmc_fitter_create(const qmc_splines *set, qmc_wave_list waves,
                               qmc_spline_fitter **fitter) {
  PT_PASS(PT_NEW(*fitter, 1));
  qmc_spline_fitter *f = *fitter;
  const int32_t *mesh = set->mesh;
  *f = (qmc_spline_fitter){set, waves.count, (int64_t)mesh[0] * mesh[1] * mesh[2]};
  PT_PASS(PT_NEW(f->places, waves.count));
  PT_PASS(PT_NEW(f->factors, waves.count));
  PT_PASS(PT_NEW(f->box, f->points));
  for (int64_t g = 0; g < waves.count; g++) {
    f->factors[g] = 1;
    for (int a = 0; a < 3; a++) {
      const int64_t index = ((int64_t)fmod(waves.indices[3 * g + a], mesh[a]) + mesh[a]) % mesh[a];
      f->places[g] = f->places[g] * mesh[a] + index;
      f->factors[g] *= 3 / (2 + cos(2 * M_PI * (double)index / mesh[a]));
    }
  }
  /* Neither a timing nor an address may choose the plan, and so the rounding. */
  f->plan = fftw_plan_dft(3, mesh, f->box, f->box, FFTW_BACKWARD, FFTW_ESTIMATE | FFTW_UNALIGNED);
  return PT_OK;
}

void pt_qmc_fitter_destroy(qmc_spline_fitter *fitter) {
  if (!fitter) return;
  if (fitter->plan) fftw_destroy_plan(fitter->plan);
  pt_free(fitter->places), pt_free(fitter->factors), pt_free(fitter->box);
  pt_free(fitter);
}

/* The one that makes the state's real part largest. */
static double complex best_phase(const qmc_spline_fitter *f, const double k[3]) {
  const int32_t *mesh = f->set->mesh;
  const double complex step = cexp(4 * M_PI * I * k[2] / mesh[2]), *u = f->box;
  double complex squares = 0;
  for (int32_t x = 0; x < mesh[0]; x++) {
    for (int32_t y = 0; y < mesh[1]; y++) {
      double complex turn = cexp(4 * M_PI * I * (k[0] * x / mesh[0] + k[1] * y / mesh[1]));
      for (int32_t z = 0; z < mesh[2]; z++, u++, turn *= step) squares += *u * *u * turn;
    }
  }
  return cexp(-I * carg(squares) / 2);
}

void pt_qmc_fit(const qmc_spline_fitter *f, const qmc_bloch_state *state,
                const double *coefficients) {
  const int32_t *mesh = f->set->mesh;
  for (int64_t k = 0; k < f->points; k++) f->box[k] = 0;
  for (int64_t g = 0; g < f->wave_count; g++)
    f->box[f->places[g]] += f->factors[g] * (coefficients[2 * g] + I * coefficients[2 * g + 1]);
  fftw_execute(f->plan);
  const double complex phase = state->is_real ? best_phase(f, state->k) : 1;
  double *to = f->set->table + state->column;
  for (int64_t x = mesh[0] - 1; x < 2 * mesh[0] + 2; x++) {
    for (int64_t y = mesh[1] - 1; y < 2 * mesh[1] + 2; y++) {
      const double complex *line = f->box + (x % mesh[0] * mesh[1] + y % mesh[1]) * mesh[2];
      for (int32_t z = mesh[2] - 1; z < 2 * mesh[2] + 2; z++, to += f->set->columns) {
        const double complex u = phase * line[z % mesh[2]];
        to[0] = creal(u);
        if (state->columns == 2) to[1] = cimag(u);
      }
    }
  }
}
#endif
