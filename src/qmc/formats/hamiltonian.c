/* <hamiltonian>. */
#include <string.h>

#include "qmc/formats/reader.h"

static void add_column(qmc_reader *r, const pt_tree *term, const char *name, qmc_tally tally,
                       bool *is_on) {
  if (*is_on)
    PT_MARKUP_REFUSE(r->markup, term,
                     "these particles have a Coulomb or pseudo term already; keep one");
  if (!*name || strpbrk(name, " \t\r\n"))
    PT_MARKUP_REFUSE(r->markup, term, "'%s' cannot head a column; give one word as the name", name);
  *is_on = true;
  if (pt_markup_ok(r->markup))
    r->input->columns[r->input->column_count++] = (qmc_column){name, tally};
}

static void read_coulomb(qmc_reader *r, const pt_tree *term) {
  pt_markup_check(r->markup, term,
                  (pt_vocabulary){"type name source target physical pbc forces gpu"});
  const char *name = pt_attribute_text(term, "name", "ElecElec");
  const int ion_sets = pt_qmc_names_ions(r, pt_attribute(term, "source")) +
                       pt_qmc_names_ions(r, pt_attribute(term, "target"));
  if (ion_sets == 0) add_column(r, term, name, QMC_AMONG_ELECTRONS, &r->system->electrons_repel);
  else if (ion_sets == 1) add_column(r, term, name, QMC_WITH_IONS, &r->system->ions_attract);
  else add_column(r, term, name, QMC_TALLIES, &r->ions_repel);
}

static void check_bare_nuclei(qmc_reader *r, const pt_tree *term) {
  pt_markup *m = r->markup;
  for (int32_t k = 0; k < r->system->species_count; k++) {
    const qmc_species *species = &r->system->species[k];
    const pt_tree *group = r->species_groups[k];
    if (species->local.values.intervals) continue;
    const char *name = pt_attribute_text(group, "name", "");
    if (species->charge != pt_markup_real(m, pt_parameter(group, "atomicnumber"), -1))
      PT_MARKUP_REFUSE(
          m, term,
          "the species '%s' has no <pseudo>; add one, or for a bare nucleus give it an "
          "atomicnumber equal to its charge",
          name);
    else if (r->system->cell.kind == QMC_OPEN)
      pt_markup_warn(
          m, term,
          "the species '%s' is a bare nucleus; in open space QMCPACK leaves out its attraction",
          name);
  }
}

static void read_pseudo(qmc_reader *r, const pt_tree *term) {
  pt_markup *m = r->markup;
  pt_markup_refuse_flags(m, term, "DLA");
  pt_markup_check(m, term,
                  (pt_vocabulary){"type name source target wavefunction format algorithm physical "
                                  "physicalSO pbc forces DLA",
                                  "pseudo"});
  pt_markup_choice(m, pt_attribute(term, "format"), "xml table", 0);
  pt_qmc_names_ions(r, pt_attribute(term, "source"));
  if (!r->ion_set) PT_MARKUP_REFUSE(m, term, "a pseudo term needs ions; add their <particleset>");
  add_column(r, term, "LocalECP", QMC_WITH_IONS, &r->system->ions_attract);
  add_column(r, term, "NonLocalECP", QMC_NONLOCAL, &(bool){false});
  PT_EACH_ELEMENT(pseudo, term, "pseudo") {
    const int32_t k = pt_qmc_species_named(r, pt_markup_need(m, pseudo, "elementType symbol"));
    if (!pt_markup_ok(m)) return;
    if (r->system->species[k].local.values.intervals)
      PT_MARKUP_REFUSE(m, pseudo, "this species has a <pseudo> already; keep one");
    pt_qmc_read_pseudopotential(r, pseudo, &r->system->species[k]);
  }
  check_bare_nuclei(r, term);
}

static void read_term(qmc_reader *r, const pt_tree *term) {
  pt_markup *m = r->markup;
  const pt_tree *type = pt_markup_need(m, term, "type");
  if (!type) return;
  /* The model periodic Coulomb term is an observable unless it says otherwise. */
  if (!pt_markup_flag(m, pt_attribute(term, "physical"), pt_word_index(type->text, "MPC") < 0)) {
    pt_markup_warn(m, term, "the %s term is no part of the energy, and is left out", type->text);
    return;
  }
  pt_markup_refuse_flags(m, term, "forces");
  const pt_tree *pbc = pt_attribute(term, "pbc");
  if (!pt_markup_flag(m, pbc, true) && r->system->cell.kind != QMC_OPEN)
    PT_MARKUP_REFUSE(m, pbc, "pbc=\"no\" in a periodic cell is not supported; leave it out");
  if (pt_markup_choice(m, type, "coulomb pseudo", 0) == 0) read_coulomb(r, term);
  else read_pseudo(r, term);
}

void pt_qmc_read_hamiltonian(qmc_reader *r, const pt_tree *hamiltonian) {
  pt_markup *m = r->markup;
  pt_markup_check(m, hamiltonian,
                  (pt_vocabulary){"name id type target wavefunction role default",
                                  "pairpot constant estimator"});
  if (!pt_markup_flag(m, pt_attribute(hamiltonian, "default"), true))
    PT_MARKUP_REFUSE(m, hamiltonian,
                     "default=\"no\" is not supported; the kinetic energy is always there");
  PT_EACH_ELEMENT(term, hamiltonian, "pairpot constant") read_term(r, term);
  if (r->system->ions && !r->system->ions_attract)
    pt_markup_warn(m, hamiltonian, "no term acts between the electrons and the ions");
  pt_qmc_skip_estimators(m, hamiltonian);
}

void pt_qmc_skip_estimators(const pt_markup *m, const pt_tree *parent) {
  PT_EACH_ELEMENT(estimator, parent, "estimator estimators") {
    const char *name = pt_attribute_text(estimator, "name", estimator->name);
    if (pt_word_index(name, "LocalEnergy") < 0)
      pt_markup_warn(m, estimator, "the observable '%s' is left out: only the energy is measured",
                     pt_attribute_text(estimator, "type", name));
  }
}
