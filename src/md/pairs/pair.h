/* Pair styles, and what the script has set for the chosen one. */
#pragma once

#include "md/pairs/job.h"
#include "md/script/args.h"

enum { PT_PAIR_VALUES = 4, PT_PAIR_CUTOFFS = 2 };

/* The numbers of a pair_coeff command. */
typedef struct {
  bool given;
  double values[PT_PAIR_VALUES], cutoffs[PT_PAIR_CUTOFFS];
} pt_pair_entry;

typedef enum { PT_MIX_GEOMETRIC, PT_MIX_ARITHMETIC, PT_MIX_SIXTHPOWER } pt_mixing;

/* What a run needs, on the host. Starts as {0}. */
typedef struct {
  void *coefficients; /* the style's struct for each kind; it starts with the squared cutoff */
  pt_list tables;     /* of double */
  double cutoff;      /* the largest */
  bool uniform;
  double tail_energy, tail_virial; /* each times the volume */
  double *reaches2;                /* as pt_list_rules has it */
} pt_pair_tables;

typedef struct {
  double energy, virial;
} pt_tail;

typedef struct {
  const char *name;
  bool charged;
  size_t coefficient_size;
  const pt_pair_kernels *forces;

  /* For a style with a formula. */
  int values, cutoffs;
  const char *options;   /* the usage of words after the cutoffs; or NULL */
  const char *adaptable; /* the name by which fix adapt changes the first value; or NULL */
  void (*mix)(pt_mixing rule, const double *first, const double *second, double *mixed);
  void (*prepare)(const pt_md *md, const pt_pair_entry *entry, void *coefficients);
  pt_tail (*tail)(
      const pt_pair_entry *entry); /* for one atom of each type in unit volume; or NULL */

  /* For a style with files. */
  pt_status (*read)(pt_md *md, pt_args *args);                    /* carries out pair_coeff */
  pt_status (*tabulate)(const pt_md *md, pt_pair_tables *tables); /* local */
  void (*release)(void *files);

  /* For embedded atoms: a pass before the forces, and a kernel that turns each density into the
   * atom's value, clears its sum, and for a tally adds the energy to the first accumulator. */
  const pt_pair_kernels *densities;
  void (*embed)(pt_pair_job job);

  /* For three bodies, in place of `forces`. The first also serves the host, by atom. */
  const pt_triplet_kernel *triplets, *host_triplets[PT_UNIT_COUNT];
  const struct pt_triplet_form *form;
} pt_pair_style;

/* Starts as {0}. */
typedef struct {
  const pt_pair_style *style; /* or NULL */
  double cutoffs[PT_PAIR_CUTOFFS];
  bool shift, tail;
  bool ignores_values; /* of pair_coeff */
  pt_mixing mixing;
  pt_pair_entry *entries; /* by kind, with the lower type first; or NULL */
  void *files;
  const char *awaited; /* the style of a restart file, until the script gives one; or NULL */
} pt_pair_setup;

void pt_pair_setup_destroy(pt_pair_setup *setup);

/* Local. NULL for an unknown name. */
const pt_pair_style *pt_find_pair_style(const char *name);

/* Takes the words of a pair_coeff command. */
pt_status pt_set_pair_coefficients(pt_md *md, pt_args *args);

/* Local. What holds for two types, given or mixed. Says whether anything does. */
bool pt_pair_entry_of(const pt_md *md, int first, int second, pt_pair_entry *entry);

/* Fills the tables, or brings their coefficients up to date. */
pt_status pt_pair_tabulate(pt_md *md, pt_pair_tables *tables);

/* Then adds the reaches and the tail corrections, while the atoms are in the store. */
pt_status pt_pair_reaches(pt_md *md, pt_pair_tables *tables);

void pt_pair_tables_destroy(pt_pair_tables *tables);

double pt_mix_lengths(pt_mixing rule, double first, double second);
