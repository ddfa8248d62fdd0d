/* The potential files of three-body styles: an entry for each ordered triple of elements. */
#pragma once

#include "md/pairs/pair.h"

enum { PT_MOST_TRIPLET_NUMBERS = 16 };

typedef struct pt_triplet_form {
  int numbers; /* of an entry in the file, after its elements */
  int values;  /* of an entry for the kernels, of which the first is the squared cutoff */
  /* Says whether the numbers are allowed. */
  bool (*derive)(const double *numbers, double energy_unit, double *values);
  /* Bits for the values that a bond's two ends should share, and an angle's two orders. */
  unsigned of_bonds, of_angles;
} pt_triplet_form;

/* For a pair of types. The entries are the job's tables. */
typedef struct {
  double cutoff2;            /* the largest of all */
  int32_t element, elements; /* of the first type, and how many there are */
} pt_triplet_coefficients;

/* The members of pt_pair_style. */
pt_status pt_triplets_read(pt_md *md, pt_args *args);
pt_status pt_triplets_tabulate(const pt_md *md, pt_pair_tables *tables);
void pt_triplets_release(void *files);
