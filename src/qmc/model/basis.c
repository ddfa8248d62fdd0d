#include "qmc/model/basis.h"

#include <math.h>
#include <stdlib.h>

#include "base/integers.h"

enum { MOST_MONOMIALS = (QMC_HIGHEST_L + 1) * (QMC_HIGHEST_L + 2) / 2 };

/* n (n - step) (n - 2 step) and so on. */
static double falling_product(int n, int step) {
  double product = 1;
  for (; n > 1; n -= step) product *= n;
  return product;
}

static double factorial(int n) { return falling_product(n, 1); }
static double odd_factorial(int half) { return falling_product(2 * half - 1, 2); }
static double binomial(int n, int k) { return factorial(n) / factorial(k) / factorial(n - k); }

static int monomial_with(int y, int z) { return (y + z) * (y + z + 1) / 2 + z; }

/* r^l Y_lm, by equation 6.4.47 of Helgaker, Jorgensen and Olsen (2000). */
static void solid_harmonic(int l, int m, double sign, double monomials[MOST_MONOMIALS]) {
  const int k = abs(m);
  const double norm =
      sign * ldexp(1 / factorial(l), -k) *
      sqrt((m ? 2 : 1) * factorial(l + k) * factorial(l - k) * (2 * l + 1) / (4 * M_PI));
  for (int t = 0; 2 * t <= l - k; t++)
    for (int u = 0; u <= t; u++)
      for (int w = m < 0; w <= k; w += 2)
        monomials[monomial_with(2 * u + w, l - 2 * t - k)] +=
            ((t + w / 2) % 2 ? -norm : norm) * ldexp(binomial(l, t), -2 * t) *
            binomial(l - t, k + t) * binomial(t, u) * binomial(k, w);
}

static void cartesian_part(int l, int position, double monomials[MOST_MONOMIALS]) {
  /* GAMESS's order. The digits are the powers of y and z. */
  static const int POWERS[QMC_HIGHEST_CARTESIAN_L + 1][15] = {
      {0},
      {0, 10, 1},
      {0, 20, 2, 10, 1, 11},
      {0, 30, 3, 10, 1, 20, 21, 2, 12, 11},
      {0, 40, 4, 10, 1, 30, 31, 3, 13, 20, 2, 22, 11, 21, 12}};
  const int y = POWERS[l][position] / 10, z = POWERS[l][position] % 10;
  monomials[monomial_with(y, z)] =
      sqrt(odd_factorial(l + 1) /
           (4 * M_PI * odd_factorial(l - y - z) * odd_factorial(y) * odd_factorial(z)));
}

static int parts_of(const qmc_basis_group *g) {
  return g->expansion == QMC_ONE_M       ? 1
         : g->expansion == QMC_CARTESIAN ? qmc_monomials_of(g->l)
                                         : 2 * g->l + 1;
}

static int m_at(const qmc_basis_group *g, int position) {
  if (g->expansion == QMC_ONE_M) return g->m;
  if (g->l == 1 && g->expansion != QMC_BY_RISING_M) return (const int[]){1, -1, 0}[position];
  if (g->expansion != QMC_AS_GAUSSIAN) return position - g->l;
  return position % 2 ? (position + 1) / 2 : -position / 2;
}

static void angular_part(const qmc_basis_group *g, int position, double monomials[MOST_MONOMIALS]) {
  if (g->expansion == QMC_CARTESIAN) {
    cartesian_part(g->l, position, monomials);
    return;
  }
  const int m = m_at(g, position);
  solid_harmonic(g->l, m, g->negates_odd_m && m % 2 ? -1 : 1, monomials);
}

static double norm_of(const qmc_basis_group *g, const qmc_radial *f) {
  if (g->is_normalised) return 1;
  if (g->is_slater) return sqrt(pow(2 * f->exponent, 2 * f->node + 1) / factorial(2 * f->node));
  return ldexp(sqrt(2 / odd_factorial(g->l + 1)), g->l + 1) * pow(2 / M_PI, 0.25) *
         pow(f->exponent, (2 * g->l + 3) / 4.0);
}

/* The shells of an element often share their primitives. */
static int32_t find_or_add(qmc_atomic *set, qmc_element *element, qmc_primitive wanted) {
  qmc_primitive *own = &set->primitives[element->first_primitive];
  for (int32_t k = 0; k < element->primitives; k++)
    if (own[k].exponent == wanted.exponent && own[k].is_slater == wanted.is_slater &&
        own[k].power == wanted.power)
      return k;
  own[element->primitives] = wanted;
  set->primitive_count++;
  return element->primitives++;
}

static void add_shell(qmc_atomic *set, qmc_element *element, const qmc_basis_group *g) {
  const int32_t first = set->contraction_count;
  for (const qmc_radial *f = g->radials; f < g->radials + g->radial_count; f++) {
    if (f->contraction == 0) continue;
    const int32_t power = g->is_slater ? f->node - 1 - (g->is_normalised ? 0 : g->l) : 0;
    set->contractions[set->contraction_count++] = (qmc_contraction){
        f->contraction * norm_of(g, f),
        find_or_add(set, element, (qmc_primitive){f->exponent, g->is_slater, power})};
  }
  set->shells[set->shell_count++] = (qmc_shell){g->l, first, set->contraction_count};
  element->shells++;
  element->highest_l = (int32_t)pt_max(element->highest_l, g->l);
}

int64_t pt_qmc_basis_size(const qmc_system *s, const qmc_basis *basis) {
  int64_t size = 0;
  for (const qmc_basis_group *g = basis->groups; g < basis->groups + basis->group_count; g++)
    size += (int64_t)parts_of(g) * (s->species[g->species].end - s->species[g->species].first);
  return size;
}

/* `starts` gets each ion's first function. */
static void add_elements(const qmc_system *s, const qmc_basis *basis, qmc_atomic *set,
                         int32_t *starts) {
  for (int32_t species = 0; species < s->species_count; species++) {
    qmc_element *element = &set->elements[species];
    *element = (qmc_element){set->primitive_count, 0, set->shell_count};
    int32_t functions = 0;
    for (const qmc_basis_group *g = basis->groups; g < basis->groups + basis->group_count; g++)
      if (g->species == species) add_shell(set, element, g), functions += qmc_monomials_of(g->l);
    for (int32_t ion = s->species[species].first; ion < s->species[species].end; ion++)
      starts[ion] = set->functions, set->functions += functions;
  }
}

/* Adds one column of the given coefficients to those of its group's monomials. */
static void add_function(const qmc_basis_group *g, int position, const double *given, int64_t size,
                         int64_t column, int64_t start, const qmc_orbitals *orbitals) {
  double monomials[MOST_MONOMIALS] = {0};
  angular_part(g, position, monomials);
  for (int64_t o = 0; o < orbitals->count; o++) {
    const double c = given ? given[o * size + column] : o == column;
    for (int k = 0; k < qmc_monomials_of(g->l); k++)
      orbitals->atomic.coefficients[o * orbitals->atomic.functions + start + k] += c * monomials[k];
  }
}

pt_status pt_qmc_atomic_orbitals(pt_arena *arena, const qmc_system *s, const qmc_basis *basis,
                                 const double *coefficients, qmc_orbitals *orbitals) {
  const qmc_basis_group *end = basis->groups + basis->group_count;
  const int64_t size = pt_qmc_basis_size(s, basis);
  qmc_atomic *set = &orbitals->atomic;
  int64_t radials = 0, column = 0;
  int32_t *starts = NULL;
  if (size > INT32_MAX / MOST_MONOMIALS)
    return PT_FAIL(PT_ERR_INPUT, "%" PRId64 " basis functions are too many; use fewer", size);
  for (const qmc_basis_group *g = basis->groups; g < end; g++) radials += g->radial_count;
  PT_PASS(PT_TAKE(arena, set->elements, s->species_count));
  PT_PASS(PT_TAKE(arena, set->primitives, radials));
  PT_PASS(PT_TAKE(arena, set->contractions, radials));
  PT_PASS(PT_TAKE(arena, set->shells, basis->group_count));
  PT_PASS(PT_TAKE(arena, starts, s->ions));
  add_elements(s, basis, set, starts);
  PT_PASS(PT_TAKE(arena, set->coefficients, (int64_t)orbitals->count * set->functions));
  for (int32_t k = 0; k < s->ions; k++) {
    const int32_t ion = basis->ion_order[k];
    int64_t start = starts[ion];
    for (const qmc_basis_group *g = basis->groups; g < end; g++) {
      if (ion < s->species[g->species].first || ion >= s->species[g->species].end) continue;
      for (int position = 0; position < parts_of(g); position++)
        add_function(g, position, coefficients, size, column++, start, orbitals);
      start += qmc_monomials_of(g->l);
    }
  }
  return PT_OK;
}
