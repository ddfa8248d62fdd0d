/* The electrical properties of one region of a cell, set by NEURON's names for them. */
#pragma once

#include "base/arena.h"
#include "neuro/mechanisms/catalog.h"

/* A mechanism with values for its parameters: in a region's list, or alone as a kind of synapse. */
typedef struct pt_insertion {
  const pt_mechanism *mechanism;
  double *row;      /* a value for each column */
  const char *path; /* of the file that set them; or NULL */
  struct pt_insertion *next;
} pt_insertion;

typedef struct pt_ion_setting {
  const char *ion;
  pt_ion_quantity quantity;
  double value;
  struct pt_ion_setting *next; /* an earlier one, which this overrides */
} pt_ion_setting;

/* NEURON's pas is no mechanism here: being constant, it is part of the cable's matrix. */
typedef struct {
  double resistivity, capacitance; /* Ohm cm, uF/cm2 */
  bool has_leak;
  double leak, leak_reversal; /* S/cm2, mV */
  pt_insertion *insertions;
  pt_ion_setting *ion_settings;
} pt_membrane;

/* NEURON's defaults. */
#define PT_BARE_MEMBRANE                                                                           \
  ((pt_membrane){.resistivity = 35.4, .capacitance = 1, .leak = 0.001, .leak_reversal = -70})

/* Refuses a name that is unknown, and a mechanism that is not of the wanted sort, at the place that
 * names it. */
pt_status pt_insertion_create(pt_arena *arena, pt_catalog *catalog, const char *name, bool is_point,
                              const char *path, int64_t line, pt_insertion **out);

/* The column of a variable that users may set and report, or -1. With `is_suffixed` the name is as
 * in a section, such as "gnabar_hh". */
int pt_column_named(const pt_mechanism *mechanism, const char *name, bool is_suffixed);

/* Whether `name` is one of the ion's quantities, such as "cai" or "eca", and which. */
bool pt_names_ion_quantity(const char *name, const char *ion, pt_ion_quantity *quantity);

/* Does nothing if the mechanism is there already. */
pt_status pt_membrane_insert(pt_arena *arena, pt_catalog *catalog, pt_membrane *membrane,
                             const char *name, const char *path, int64_t line);

/* Takes "Ra", "cm", "g_pas", "e_pas", a variable of an inserted mechanism, or one of its ions'. A
 * refusal has no place yet. */
pt_status pt_membrane_set(pt_arena *arena, pt_membrane *membrane, const char *name, double value);

/* Has no effect where nothing uses the ion. */
pt_status pt_membrane_set_ion(pt_arena *arena, pt_membrane *membrane, const char *ion,
                              pt_ion_quantity quantity, double value);
