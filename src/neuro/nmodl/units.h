/* The sizes of named constants such as `FARADAY = (faraday) (coulomb)`. As in NEURON's translator,
 * dimensions are not checked. */
#pragma once

#include "neuro/nmodl/job.h"

typedef struct {
  pt_span name, meaning;
} pt_unit_definition;

/* A file's own definitions. Starts as {0}. */
typedef struct {
  pt_unit_definition *definitions;
  int count;
} pt_units;

/* In SI units. `legacy` selects NEURON's physical constants from before version 8. */
double pt_units_size(pt_job *job, const pt_units *units, pt_span text, bool legacy);

/* NEURON's translator prints defaults and legacy constants with six digits. */
double pt_six_digits(double value);
