/* A cell's shape: samples as an SWC file has them, and the unbranched runs that they are cut into.
 */
#pragma once

#include "base/arena.h"

enum { PT_SWC_SOMA = 1, PT_SWC_AXON, PT_SWC_DEND, PT_SWC_APIC };

/* NEURON reads and keeps these in single precision. */
typedef struct {
  float x, y, z, diameter;
} pt_point;

/* The root comes first, and every parent before its children. */
typedef struct {
  pt_point point;
  int64_t type;
  int32_t parent; /* a position among the samples; -1 for the root */
} pt_sample;

/* Where a branch may hang besides on an earlier one: on none, or on one that is gone. */
enum { PT_NO_BRANCH = -1, PT_LOST_BRANCH = -2 };

typedef struct {
  int64_t type;
  int32_t parent;
  double position; /* on the parent */
  const pt_point *points;
  int32_t point_count;
  bool is_stub; /* it stands in for the axon, and is numbered last */
} pt_branch;

typedef struct {
  const char *path;
  int digits;
  pt_branch *branches; /* with room for two more */
  int32_t count;
} pt_morphology;

/* Into a hoc template, Import3d hands its points as text, with this many significant digits. */
enum { PT_ALL_DIGITS = 0, PT_NEURON_DIGITS = 8, PT_OLD_BMTK_DIGITS = 6 };

/* Cuts as NEURON's Import3d does, once `path` and `digits` are set. All of the result is in the
 * arena. */
pt_status pt_cut_samples(pt_arena *arena, const pt_sample *samples, int32_t count,
                         pt_morphology *morphology);

/* The Allen Institute's models replace the axon by two stubs of 30 um. */
typedef enum { PT_AXON_KEPT, PT_AXON_PERISOMATIC, PT_AXON_ALL_ACTIVE } pt_axon_treatment;

pt_status pt_replace_axon(pt_arena *arena, pt_morphology *morphology, pt_axon_treatment treatment);

double pt_distance_between(pt_point a, pt_point b);
double pt_branch_length(const pt_branch *branch);

/* The first of that type, or PT_NO_BRANCH. */
int32_t pt_first_branch(const pt_morphology *morphology, int64_t type);
