/* The public Jastrow functions, against brute force and finite differences. */
#include "support/pairs.h"

enum { COEFFICIENTS = 41, KINDS = 3 };
#define CUTOFF 2.4

typedef struct {
  gathering *g;
  pt_qmc_jastrow_options options;
  pt_qmc_jastrow *jastrow;
  double c[COEFFICIENTS];
} term;

/* Like electrons, unlike electrons, and ions. */
static term *make_term(pt_context *ctx, int number) {
  static const int32_t RANGES[KINDS][4] = {
      {1, 36, 1, 36}, {UP, ELECTRONS, 0, UP}, {2, UP, 1, IONS}};
  const int32_t *range = RANGES[number % KINDS];
  term *t = ARRAY(term, 1);
  t->g = gather(ctx, number / KINDS);
  for (int k = 0; k < COEFFICIENTS - 3; k++)
    t->c[k] = 0.3 * pow(1 - k / (COEFFICIENTS - 3.0), 3) + random_between(0, 1e-3);
  t->options = PT_QMC_JASTROW_OPTIONS(t->c, COEFFICIENTS, CUTOFF, range[0], range[1], range[2],
                                      range[3], number % KINDS == 2);
  MUST(pt_qmc_jastrow_create(t->g->batch, &t->options, &t->jastrow));
  return t;
}

static void destroy(const term *t) {
  pt_qmc_jastrow_destroy(t->jastrow);
  pt_qmc_batch_destroy(t->g->batch);
}

#define EACH_TERM(t)                                                                               \
  for (int number_ = 0; number_ < SETTINGS * KINDS; number_++)                                     \
    for (term * (t) = make_term(ctx, number_); (t); destroy(t), (t) = NULL)

/* As a sum of bell curves, each the fourth difference of a cube. */
static long double u_of(const double *c, long double r) {
  const long double x = r / CUTOFF * (COEFFICIENTS - 3);
  long double sum = 0;
  for (int k = (int)x; k < (int)x + 4 && r < CUTOFF; k++) {
    const long double away = fabsl(x - (k - 1)), outer = fmaxl(0, 2 - away),
                      inner = fmaxl(0, 1 - away);
    sum += c[k] * (outer * outer * outer - 4 * inner * inner * inner) / 6;
  }
  return sum;
}

static bool are_paired(const pt_qmc_jastrow_options *o, int i, int j) {
  return i >= o->first && i < o->end && j >= o->first_partner && j < o->end_partner;
}

/* The displacements from a point to electron i's partners. */
typedef struct {
  int count;
  double d[ELECTRONS][3];
} neighbourhood;

static neighbourhood around(const term *t, int w, int i, const double at[3]) {
  const pt_qmc_jastrow_options *o = &t->options;
  neighbourhood n = {0};
  for (int j = 0; j < ELECTRONS; j++) {
    if (o->partners_are_ions ? are_paired(o, i, j)
                             : j != i && (are_paired(o, i, j) || are_paired(o, j, i)))
      shortest(t->g, at, o->partners_are_ions ? t->g->ions[j] : t->g->positions[w][j],
               n.d[n.count++]);
  }
  return n;
}

/* After a shift of the point along an axis. */
static long double sum_of(const double *c, const neighbourhood *n, int axis, long double shift) {
  long double sum = 0;
  for (int j = 0; j < n->count; j++) {
    long double d[] = {n->d[j][0], n->d[j][1], n->d[j][2]};
    d[axis] -= shift;
    sum += u_of(c, sqrtl(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]));
  }
  return sum;
}

typedef struct {
  double value, gradient[3], laplacian;
} differences;

static differences differences_of(const double *c, const neighbourhood *n) {
  const long double h = 0x1p-20L, middle = sum_of(c, n, 0, 0);
  differences found = {(double)middle};
  for (int x = 0; x < 3; x++) {
    const long double ahead = sum_of(c, n, x, h), behind = sum_of(c, n, x, -h);
    found.gradient[x] = (double)((ahead - behind) / (2 * h));
    found.laplacian += (double)((ahead + behind - 2 * middle) / (h * h));
  }
  return found;
}

static differences at_point(const term *t, int w, int i, const double *at) {
  const neighbourhood n = around(t, w, i, at ? at : t->g->positions[w][i]);
  return differences_of(t->c, &n);
}

/* Differences have errors of their own, and a derivative magnifies a distance's by 1 / spacing. */
static double slope_tolerance(const term *t) { return t->g->is_single ? 3e-4 : 1e-8; }
static double curvature_tolerance(const term *t) { return t->g->is_single ? 1e-2 : 1e-4; }

TEST(the_curve_holds_up_to_the_cutoff_and_is_zero_from_there) {
  EACH_TERM(t) {
    enum { COUNT = 60 };
    double r[COUNT] = {CUTOFF, 1e300, nextafter(CUTOFF, 0), nextafterf((float)CUTOFF, 0), 0},
           found[COUNT][3];
    for (int k = 5; k < COUNT; k++) r[k] = random_between(0.01, CUTOFF);
    MUST(pt_qmc_jastrow_curve(t->jastrow, COUNT, r, (double *)found));
    CHECK(found[0][0] == 0 && found[0][1] == 0 && found[0][2] == 0 && found[1][0] == 0 &&
          found[1][2] == 0);
    for (int k = 2; k < COUNT; k++) {
      const long double h = 0x1p-22L, middle = u_of(t->c, r[k]), ahead = u_of(t->c, r[k] + h),
                        behind = u_of(t->c, r[k] - h);
      CHECK(is_near(found[k][0], (double)middle, t->g->tolerance));
      if (r[k] == 0) continue;
      CHECK(is_near(found[k][1], (double)((ahead - behind) / (2 * h)), slope_tolerance(t)));
      CHECK(is_near(found[k][2], (double)((ahead + behind - 2 * middle) / (h * h)),
                    curvature_tolerance(t)));
    }
  }
}

/* With many cutoffs, since r / spacing rounds up to the end for only some. */
TEST(a_constant_spline_is_constant_just_below_any_cutoff) {
  const double ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  for (int setting = 0; setting < SETTINGS; setting += CELLS) {
    const gathering *g = gather(ctx, setting);
    for (int k = 0; k < 100; k++) {
      const double cutoff = random_between(1, g->cell ? CUTOFF : 9);
      const double r = g->is_single ? (double)nextafterf((float)cutoff, 0) : nextafter(cutoff, 0);
      pt_qmc_jastrow *jastrow = NULL;
      double found[3];
      MUST(pt_qmc_jastrow_create(g->batch, &PT_QMC_JASTROW_OPTIONS(ones, 4 + k % 7, cutoff),
                                 &jastrow));
      MUST(pt_qmc_jastrow_curve(jastrow, 1, &r, found));
      CHECK(is_near(found[0], 1, g->tolerance));
      pt_qmc_jastrow_destroy(jastrow);
    }
    pt_qmc_batch_destroy(g->batch);
  }
}

TEST(sums_and_derivatives_of_the_logarithm_are_set_or_added) {
  EACH_TERM(t) {
    double sums[WALKERS] = {9, 9}, gradients[WALKERS][ELECTRONS][3], laplacians[WALKERS][ELECTRONS],
           own[WALKERS][3] = {{1}};
    for (pt_qmc_output output = PT_QMC_SET; output <= PT_QMC_ADD; output++) {
      MUST(pt_qmc_jastrow_sum(t->jastrow, output, sums));
      MUST(pt_qmc_jastrow_log_derivatives(t->jastrow, output, (double *)gradients,
                                          (double *)laplacians));
      MUST(pt_qmc_jastrow_gradient(t->jastrow, 7, output, (double *)own));
    }
    for (int w = 0; w < WALKERS; w += 2) {
      double total = 0;
      for (int i = 0; i < ELECTRONS; i++) {
        const differences u = at_point(t, w, i, NULL);
        total += t->options.partners_are_ions ? u.value : u.value / 2;
        for (int x = 0; x < 3; x++) {
          CHECK(is_near(gradients[w][i][x] / 2, -u.gradient[x], slope_tolerance(t)));
          CHECK(own[w][x] == -gradients[w][7][x]);
        }
        CHECK(is_near(laplacians[w][i] / 2, -u.laplacian, curvature_tolerance(t)));
      }
      CHECK(total > 0 && is_near(sums[w] / 2, total, t->g->tolerance));
    }
  }
}

TEST(several_electrons_move_in_one_call) {
  EACH_TERM(t) {
    enum { FIRST = UP - 2, COUNT = 4 };
    double proposed[WALKERS][COUNT][3], changes[WALKERS][COUNT], plain[WALKERS][COUNT],
        gradients[WALKERS][COUNT][3];
    randomise((double *)proposed, 3L * WALKERS * COUNT, 3.5);
    MUST(pt_qmc_jastrow_change(t->jastrow, FIRST, COUNT, (double *)proposed, PT_QMC_SET,
                               (double *)changes, (double *)gradients));
    for (int k = 0; k < WALKERS * COUNT; k++) plain[k / COUNT][k % COUNT] = 1;
    MUST(pt_qmc_jastrow_change(t->jastrow, FIRST, COUNT, (double *)proposed, PT_QMC_ADD,
                               (double *)plain, NULL));
    for (int k = 0; k < WALKERS * COUNT; k++) {
      const int w = k / COUNT, i = k % COUNT;
      const differences there = at_point(t, w, FIRST + i, proposed[w][i]);
      CHECK(is_near(changes[w][i], there.value - at_point(t, w, FIRST + i, NULL).value,
                    t->g->tolerance));
      CHECK(plain[w][i] == 1 + changes[w][i]);
      for (int x = 0; x < 3; x++)
        CHECK(is_near(gradients[w][i][x], there.gradient[x], slope_tolerance(t)));
    }
  }
}

/* The first job has 50 points, and the others have one or none. */
static void check_ratios(const term *t, int64_t jobs) {
  enum { POINTS = 50 };
  int64_t *walkers = ARRAY(int64_t, jobs), *starts = ARRAY(int64_t, jobs + 1);
  int32_t *electrons = ARRAY(int32_t, jobs);
  double *points = ARRAY(double, 3 * (jobs + POINTS)), *ratios = ARRAY(double, jobs + POINTS);
  for (int64_t k = 0; k < jobs; k++) {
    walkers[k] = random_below(WALKERS), electrons[k] = k ? (int32_t)random_below(ELECTRONS) : 5;
    starts[k + 1] = starts[k] + (k ? k % 100 != 3 : POINTS);
  }
  randomise(points, 3 * starts[jobs], 3.5);
  for (int64_t q = 0; q < starts[jobs]; q++) ratios[q] = -2;
  MUST(pt_qmc_jastrow_ratios(t->jastrow, jobs, walkers, electrons, starts, points, ratios));
  for (int64_t k = 0; k < jobs; k += k < 10 || k > jobs - 20 ? 1 : 10 + (jobs - k) / 20) {
    for (int64_t q = starts[k]; q < starts[k + 1]; q++) {
      const int w = (int)walkers[k];
      const double change = at_point(t, w, electrons[k], &points[3 * q]).value -
                            at_point(t, w, electrons[k], NULL).value;
      CHECK(is_near(ratios[q], -2 * exp(-change), t->g->tolerance));
    }
  }
}

TEST(ratios_take_50_points_and_over_65535_jobs) {
  EACH_TERM(t) check_ratios(t, number_ % 4 == 0 ? 70000 : 10);
}

/* U is linear in c, so its derivative by one coefficient is U with that one alone. */
static void check_coefficient(const term *t, const neighbourhood *all, const double *gradients,
                              int k, double of_log, double of_kinetic) {
  double c[COEFFICIENTS] = {0}, log = 0, kinetic = 0, size = 0;
  c[k] = 1;
  for (int64_t i = 0; i < ELECTRONS; i++) {
    const differences f = differences_of(c, &all[i]);
    log -= t->options.partners_are_ions ? f.value : f.value / 2;
    kinetic += f.laplacian / 2, size += fabs(f.laplacian);
    for (int x = 0; x < 3; x++) kinetic += gradients[3 * i + x] * f.gradient[x];
  }
  CHECK(is_near(of_log, log, slope_tolerance(t)));
  CHECK(fabs(of_kinetic - kinetic) <= curvature_tolerance(t) * (1 + size / 10));
}

TEST(derivatives_by_each_of_41_coefficients) {
  EACH_TERM(t) {
    enum { LAST = WALKERS - 1 };
    double gradients[WALKERS][ELECTRONS][3], of_log[WALKERS][COEFFICIENTS],
        of_kinetic[WALKERS][COEFFICIENTS];
    neighbourhood *all = ARRAY(neighbourhood, ELECTRONS);
    randomise((double *)gradients, 3L * WALKERS * ELECTRONS, 5);
    for (pt_qmc_output output = PT_QMC_SET; output <= PT_QMC_ADD; output++)
      MUST(pt_qmc_jastrow_coefficient_derivatives(t->jastrow, (double *)gradients, output,
                                                  (double *)of_log, (double *)of_kinetic));
    for (int i = 0; i < ELECTRONS; i++) all[i] = around(t, LAST, i, t->g->positions[LAST][i]);
    for (int k = 0; k < COEFFICIENTS; k++)
      check_coefficient(t, all, (double *)gradients[LAST], k, of_log[LAST][k] / 2,
                        of_kinetic[LAST][k] / 2);
  }
}

TEST(parameters_give_the_cusp_and_overlapping_groups_are_refused) {
  const gathering *g = gather(ctx, 0);
  double c[7], found[3];
  pt_qmc_jastrow *jastrow = NULL;
  MUST(pt_qmc_spline_coefficients((double[]){0.5, 0.3, 0.1}, 3, 2, -0.25, c));
  CHECK(c[1] == 0.5 && c[3] == 0.1 && c[4] == 0 && c[6] == 0);
  MUST(pt_qmc_jastrow_create(g->batch, &PT_QMC_JASTROW_OPTIONS(c, 7, 2), &jastrow));
  MUST(pt_qmc_jastrow_curve(jastrow, 1, (double[]){0}, found));
  CHECK(is_near(found[1], -0.25, 1e-14));
  CHECK(pt_qmc_jastrow_gradient(jastrow, ELECTRONS, PT_QMC_SET, found) == PT_ERR_INPUT);
  pt_qmc_jastrow_destroy(jastrow);
  CHECK(pt_qmc_jastrow_create(g->batch, &PT_QMC_JASTROW_OPTIONS(c, 7, 2, 0, 5, 4, 9), &jastrow) ==
            PT_ERR_INPUT &&
        message_has("overlap") && !jastrow);
  pt_qmc_batch_destroy(g->batch);
}
