/* What the readers of an input's parts share. They are local unless they say otherwise. */
#pragma once

#include "qmc/formats/markup.h"
#include "qmc/model/input.h"

/* Where the orbitals of one determinant are described. */
typedef struct {
  const pt_tree *collection, *set;
} qmc_orbital_source;

typedef struct {
  pt_markup *markup;
  qmc_input *input;
  qmc_system *system;
  int ranks;

  bool has_lattice;
  double lattice[9]; /* as it was given */

  const char *electron_set, *ion_set; /* their names; the latter may be NULL */
  const char *spin_names[QMC_SPINS];  /* the second may be NULL */
  const pt_tree **species_groups;
  int32_t *ion_order; /* where each ion of the input is in the system */

  qmc_orbital_source orbitals[QMC_SPINS];
  bool ions_repel;

  const pt_context *ctx;
  bool is_legacy; /* of the project */
  double max_seconds;
  const pt_tree *clashing_listing; /* has the id of another, but not its values */
} qmc_reader;

/* In the order in which they must be called. */
void pt_qmc_read_cell(qmc_reader *r, const pt_tree *cell);
void pt_qmc_read_ions(qmc_reader *r, const pt_tree *set);
void pt_qmc_read_electrons(qmc_reader *r, const pt_tree *set);
void pt_qmc_read_wavefunction(qmc_reader *r, pt_tree *wavefunction);
void pt_qmc_read_hamiltonian(qmc_reader *r, const pt_tree *hamiltonian);
void pt_qmc_read_sections(qmc_reader *r, const pt_tree *const *elements, int64_t count);

/* Collective, and only after success on all ranks. */
pt_status pt_qmc_read_splines(pt_context *ctx, qmc_reader *r);

/* Parts of the above. */
void pt_qmc_read_atomic(qmc_reader *r, qmc_orbital_source source, qmc_orbitals *orbitals);
void pt_qmc_read_jastrows(qmc_reader *r, const pt_tree *wavefunction);
void pt_qmc_read_variables(qmc_reader *r, const char *path);
void pt_qmc_read_pseudopotential(qmc_reader *r, const pt_tree *pseudo, qmc_species *species);

/* Each gives the number of the group that `name` names, and refuses any other. NULL gives 0. */
int32_t pt_qmc_species_named(qmc_reader *r, const pt_tree *name);
int32_t pt_qmc_spin_named(qmc_reader *r, const pt_tree *name);

/* Whether an attribute names the ions, and not the electrons. Refuses any other name. */
bool pt_qmc_names_ions(qmc_reader *r, const pt_tree *name);

/* The path in an `href`, which is refused if it cannot be read. NULL after a failure. */
const char *pt_qmc_file_named(pt_markup *m, const pt_tree *element);

/* Warns of the observables in an element. */
void pt_qmc_skip_estimators(const pt_markup *m, const pt_tree *parent);
