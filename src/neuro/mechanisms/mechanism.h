/* A channel, pump or synapse as the engine knows it, whether it is built in or came from NMODL. */
#pragma once

#include <stdbool.h>

#include "neuro/mechanisms/kernels.h"

/* What is the same everywhere in a run. */
typedef struct {
  double dt, celsius;
  bool legacy_units; /* NEURON's physical constants from before version 8 */
} pt_conditions;

typedef enum {
  PT_ION_REVERSAL,
  PT_ION_INSIDE,
  PT_ION_OUTSIDE,
  PT_ION_CURRENT,
  PT_ION_QUANTITIES
} pt_ion_quantity;

typedef enum {
  PT_HOLDS_PRIVATE,  /* a value that only the mechanism uses */
  PT_HOLDS_RANGE,    /* one that users can set and report by its name */
  PT_HOLDS_ION,      /* a copy of one of an ion's quantities */
  PT_HOLDS_DIAMETER, /* the compartment's, in um */
  PT_HOLDS_AREA      /* the compartment's, in um2 */
} pt_holding;

/* A column. The engine refreshes an ion's quantity before each kernel, unless it is a current that
 * is not read. After each kernel it passes on what is written; currents, which are in the
 * mechanism's own units, it adds up once all mechanisms have computed theirs. */
typedef struct {
  const char *name; /* without the mechanism's suffix; NULL for the first columns */
  pt_holding holds;
  double start; /* before the user's settings and INITIAL */
  const char *ion;
  pt_ion_quantity quantity;
  bool is_read, is_written;
  bool is_state;  /* a STATE of NMODL; the digest covers these */
  double valence; /* 0 if the mechanism does not say */
} pt_variable;

typedef struct pt_mechanism {
  const char *name;
  bool is_point; /* a point process, and no density */
  bool takes_events;
  bool ignores_voltage; /* no kernel reads PT_VOLTAGE */
  bool is_additive;     /* instances at one node with equal parameters may be made one */
  int cost; /* of an instance's step, where a bare compartment's is 4 and one exp is 2 */
  int columns;
  const pt_variable *variables; /* one for each column */
  const double *constants;      /* for this run's conditions: factors and tables */
  int64_t constant_count;
  /* INITIAL, on the host, for one instance whose columns are side by side in `row`. The result may
   * not depend on PT_SCALE. Several threads may call it at once. May be NULL. */
  pt_status (*initialise)(const struct pt_mechanism *mechanism, double *row);
  pt_mechanism_kernels host, device;
  const void *program; /* for `initialise` */
} pt_mechanism;
