/* <jastrow>, and the file of parameters that may override it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/hdf5.h"
#include "qmc/formats/reader.h"

enum { LARGEST_SPLINE = 1000, LARGEST_POLYNOMIAL = 10 };

/* A cutoff this far past the Wigner-Seitz radius was only rounded up. */
static const double ROUNDED_UP = 1e-4;

static double read_cutoff(qmc_reader *r, const pt_tree *correlation) {
  pt_markup *m = r->markup;
  const qmc_cell *cell = &r->system->cell;
  if (cell->kind == QMC_OPEN)
    return pt_markup_positive(m, pt_markup_need(m, correlation, "rcut cutoff"), 1);
  const double cutoff =
      pt_markup_positive(m, pt_attribute(correlation, "rcut cutoff"), cell->radius);
  if (cutoff > cell->radius + ROUNDED_UP)
    PT_MARKUP_REFUSE(m, correlation,
                     "rcut is %g, beyond the Wigner-Seitz radius %.10g; lower it or leave it out",
                     cutoff, cell->radius);
  return fmin(cutoff, cell->radius);
}

static const double *values_of(const qmc_input *input, const qmc_listing *listing) {
  return &input->system.terms[listing->term].parameters[listing->first];
}

/* Listings with one id follow the same variables. */
static int32_t variable_for(qmc_reader *r, const qmc_listing *own) {
  qmc_input *input = r->input;
  const qmc_listing *others = input->listings.items;
  for (int64_t k = 0; k < input->listings.count && *own->id; k++) {
    if (others[k].variable < 0 || others[k].count != own->count ||
        strcmp(others[k].id, own->id) != 0)
      continue;
    for (int32_t n = 0; n < own->count; n++)
      if (values_of(input, own)[n] != values_of(input, &others[k])[n])
        r->clashing_listing = own->element;
    return others[k].variable;
  }
  return (input->variable_count += own->count) - own->count;
}

static void read_listing(qmc_reader *r, pt_tree *element, qmc_term *term, int32_t first,
                         int32_t count) {
  pt_markup *m = r->markup;
  if (!element || !pt_markup_ok(m)) return;
  pt_markup_check(m, element, (pt_vocabulary){"id name type optimize"});
  if (*element->text || term->form == QMC_PADE)
    pt_markup_numbers(m, element, count, &term->parameters[first]);
  qmc_listing listing = {element,
                         pt_attribute_text(element, "id", ""),
                         (int32_t)(term - r->system->terms),
                         first,
                         count,
                         -1};
  if (pt_markup_flag(m, pt_attribute(element, "optimize"), true))
    listing.variable = variable_for(r, &listing);
  PT_MARKUP_TRY(m, PT_APPEND(&r->input->listings, listing));
}

static void read_bspline(qmc_reader *r, const pt_tree *correlation, double cusp, qmc_term *term) {
  pt_markup *m = r->markup;
  pt_markup_check(
      m, correlation,
      (pt_vocabulary){"speciesA speciesB elementType size rcut cutoff cusp type init pairType",
                      "coefficients"});
  pt_markup_choice(m, pt_attribute(correlation, "init"), "no", 0);
  const int32_t size =
      (int32_t)pt_markup_count(m, pt_markup_need(m, correlation, "size"), 1, LARGEST_SPLINE, 1);
  const double cutoff = read_cutoff(r, correlation);
  PT_MARKUP_TRY(m, pt_qmc_term_bspline(m->arena, size, cutoff, cusp, term));
  read_listing(r, pt_markup_need(m, correlation, "coefficients"), term, 0, size);
}

static void read_pade(qmc_reader *r, const pt_tree *correlation, double cusp, qmc_term *term) {
  pt_markup *m = r->markup;
  pt_markup_check(m, correlation,
                  (pt_vocabulary){"speciesA speciesB elementType cusp type pairType", "var"});
  if (!PT_MARKUP_DO(m, pt_qmc_term_pade(m->arena, term))) return;
  term->parameters[0] = cusp, term->parameters[1] = 1;
  PT_EACH_ELEMENT(var, correlation, "var")
    read_listing(r, var, term, pt_markup_choice(m, pt_attribute(var, "name"), "A B", 1), 1);
  if (!pt_qmc_term_is_sound(term))
    PT_MARKUP_REFUSE(m, correlation, "B is %g; give a positive one", term->parameters[1]);
}

static void read_polynomial(qmc_reader *r, const pt_tree *correlation, qmc_term *term) {
  pt_markup *m = r->markup;
  pt_markup_check(
      m, correlation,
      (pt_vocabulary){"ispecies especies especies1 especies2 isize esize rcut ecusp icusp type",
                      "coefficients"});
  PT_EACH_CHILD(cusp, correlation)
    if (pt_is_one_of(cusp->name, "ecusp icusp") && pt_markup_real(m, cusp, 0) != 0)
      PT_MARKUP_REFUSE(m, cusp, "%s is not supported; leave it out", cusp->name);
  const int64_t ions =
      pt_markup_count(m, pt_markup_need(m, correlation, "isize"), 1, LARGEST_POLYNOMIAL, 1);
  const int64_t pairs =
      pt_markup_count(m, pt_markup_need(m, correlation, "esize"), 1, LARGEST_POLYNOMIAL, 1);
  const double cutoff = read_cutoff(r, correlation);
  PT_MARKUP_TRY(m, pt_qmc_term_polynomial(m->arena, (int32_t)ions, (int32_t)pairs, cutoff, term));
  read_listing(r, pt_markup_need(m, correlation, "coefficients"), term, 0, term->parameter_count);
}

/* Sets the species and the spins that a correlation names, and gives its usual cusp. */
static double read_subjects(qmc_reader *r, const pt_tree *jastrow, const pt_tree *correlation,
                            qmc_term *term) {
  pt_markup *m = r->markup;
  if (term->bodies == QMC_ONE_BODY) {
    term->species = pt_qmc_species_named(r, pt_markup_need(m, correlation, "elementType speciesA"));
    const pt_tree *group = pt_attribute(correlation, "speciesB");
    if (group && strcmp(group->text, r->electron_set) == 0) group = NULL;
    if (group && !pt_markup_flag(m, pt_attribute(jastrow, "spin"), false))
      PT_MARKUP_REFUSE(m, group, "speciesB needs spin=\"yes\" on the <jastrow>; add that");
    const int32_t spin = pt_qmc_spin_named(r, group);
    term->spins[spin][spin] = true;
    if (!group) term->spins[1][1] = true;
    return 0;
  }
  const bool is_pair = term->bodies == QMC_TWO_BODY;
  if (!is_pair) term->species = pt_qmc_species_named(r, pt_markup_need(m, correlation, "ispecies"));
  const int32_t a =
      pt_qmc_spin_named(r, pt_attribute(correlation, is_pair ? "speciesA" : "especies1"));
  const int32_t b =
      pt_qmc_spin_named(r, pt_attribute(correlation, is_pair ? "speciesB" : "especies2"));
  term->spins[a][b] = term->spins[b][a] = true;
  const double reduced_mass = 1 / (r->system->inverse_masses[a] + r->system->inverse_masses[b]);
  return a == b ? -reduced_mass / 2 : -reduced_mass;
}

static bool is_served(const qmc_term *first, const qmc_term *end, int32_t species, int a, int b) {
  for (const qmc_term *term = first; term < end; term++)
    if (term->species == species && term->spins[a][b]) return true;
  return false;
}

/* The term of two up electrons serves all pairs that have none of their own. */
static void fill_gaps(qmc_term *first, const qmc_term *end) {
  for (qmc_term *term = first; term < end; term++)
    for (int a = 0; a < QMC_SPINS && term->spins[0][0] && term->bodies != QMC_ONE_BODY; a++)
      if (!is_served(first, end, term->species, a, 1)) term->spins[a][1] = term->spins[1][a] = true;
}

static void read_jastrow(qmc_reader *r, const pt_tree *jastrow) {
  pt_markup *m = r->markup;
  qmc_system *s = r->system;
  const qmc_bodies bodies = (qmc_bodies)pt_markup_choice(m, pt_markup_need(m, jastrow, "type"),
                                                         "One-Body Two-Body eeI", 0);
  const bool is_pade =
      pt_markup_choice(m, pt_markup_need(m, jastrow, "function"),
                       bodies == QMC_THREE_BODY ? "polynomial" : "Bspline pade", 0);
  pt_markup_check(
      m, jastrow,
      (pt_vocabulary){"name type function source print optimize spin gpu", "correlation"});
  pt_qmc_names_ions(r, pt_attribute(jastrow, "source"));
  if (!pt_markup_flag(m, pt_attribute(jastrow, "optimize"), true))
    pt_markup_warn(m, jastrow, "optimize has no effect here; give it to the coefficients");
  qmc_term *first = &s->terms[s->term_count];
  PT_EACH_ELEMENT(correlation, jastrow, "correlation") {
    qmc_term *term = &s->terms[s->term_count++];
    term->bodies = bodies;
    const double usual = read_subjects(r, jastrow, correlation, term);
    const double cusp = pt_markup_real(m, pt_attribute(correlation, "cusp"), usual);
    for (int k = 0; k < QMC_SPINS * QMC_SPINS; k++)
      if (term->spins[k / 2][k % 2] && is_served(first, term, term->species, k / 2, k % 2))
        PT_MARKUP_REFUSE(m, correlation, "these particles have a <correlation> already; keep one");
    if (bodies == QMC_THREE_BODY) read_polynomial(r, correlation, term);
    else if (is_pade) read_pade(r, correlation, cusp, term);
    else read_bspline(r, correlation, cusp, term);
  }
  fill_gaps(first, &s->terms[s->term_count]);
}

void pt_qmc_read_jastrows(qmc_reader *r, const pt_tree *wavefunction) {
  int64_t count = 0;
  PT_EACH_ELEMENT(jastrow, wavefunction, "jastrow")
    PT_EACH_ELEMENT(correlation, jastrow, "correlation") count++;
  if (!PT_MARKUP_TAKE(r->markup, r->system->terms, count)) return;
  PT_EACH_ELEMENT(jastrow, wavefunction, "jastrow") read_jastrow(r, jastrow);
}

/* QMCPACK calls a <var> by its id, and a coefficient by the list's id and its number. */
static int64_t position_in(const qmc_listing *listing, const char *name) {
  const size_t length = strlen(listing->id);
  if (strcmp(listing->element->name, "var") == 0) return strcmp(name, listing->id) == 0 ? 0 : -1;
  if (strncmp(name, listing->id, length) != 0 || name[length] != '_' ||
      !pt_is_digit(name[length + 1]))
    return -1;
  char *end;
  const int64_t position = strtol(name + length + 1, &end, 10);
  return *end || position >= listing->count ? -1 : position;
}

static pt_status set_variable(const qmc_reader *r, const char *path, const char *name,
                              double value) {
  const qmc_listing *listings = r->input->listings.items;
  bool is_known = false;
  for (int64_t k = 0; k < r->input->listings.count; k++) {
    const int64_t position = position_in(&listings[k], name);
    if (position < 0) continue;
    qmc_term *term = &r->system->terms[listings[k].term];
    term->parameters[listings[k].first + position] = value;
    if (!pt_qmc_term_is_sound(term))
      return PT_REFUSE(path, 0, "%s is %g; give a positive B", name, value);
    is_known = true;
  }
  if (!is_known)
    pt_warn(r->markup->log, "%s: the wave function has no parameter '%s', so it is left out", path,
            name);
  return PT_OK;
}

void pt_qmc_read_variables(qmc_reader *r, const char *path) {
  static const char NAMES[] = "name_value_lists/parameter_names";
  pt_markup *m = r->markup;
  pt_h5 file = {0};
  int64_t count = 0;
  const char **names = NULL;
  double *values = NULL;
  PT_MARKUP_TRY(m, pt_h5_open_file(path, &file));
  PT_MARKUP_TRY(m, pt_h5_measure(&file, NAMES, &count, &(pt_h5_kind){0}));
  if (PT_MARKUP_TAKE(m, names, count) && PT_MARKUP_TAKE(m, values, count)) {
    PT_MARKUP_TRY(m, pt_h5_read(&file, NAMES, PT_H5_TEXTS, (pt_h5_selection){0, count}, m->arena,
                                (void *)names));
    PT_MARKUP_TRY(m, pt_h5_read_numbers(&file, "name_value_lists/parameter_values", count, values));
    for (int64_t k = 0; k < count; k++)
      PT_MARKUP_TRY(m, set_variable(r, path, names[k], values[k]));
  }
  pt_h5_close(&file);
}
