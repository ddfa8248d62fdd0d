/* Kernels over the atoms, wherever they are: in the store, or on a run's devices and threads. */
#pragma once

#include <partita/md.h>

#include "comm/sum.h"
#include "md/model/atoms.h"
#include <partita/loops.h>

#include "numeric/bits.h"

enum { PT_MD_SUMS = 24, PT_LARGEST_FINDINGS = 8 };

/* What kernels report, other than sums. */
typedef struct {
  int64_t largest[PT_LARGEST_FINDINGS]; /* start as INT64_MIN, and are raised */
  int32_t count;                        /* starts as 0, for tickets */
} pt_findings;

/* The pointers are on the atoms' place. */
typedef struct {
  pt_atoms atoms;
  const double *masses;
  pt_exact *sums;
  pt_findings *findings;
  pt_findings found;          /* their copy on the host */
  pt_buffer program, results; /* of a formula for each atom */
} pt_part;

/* A part as plain arrays. It is passed by value, so that a launch can copy it. */
typedef struct {
  pt_exec exec;
  int64_t count;
  pt_xyz *position, *velocity, *force;
  pt_identity *identity;
  pt_image *image;
  int64_t *molecule; /* or NULL, as the next */
  double *charge;
  const double *masses;
  pt_exact *sums;
  pt_findings *findings;
  const pt_atoms *table; /* on the host, for other columns */
} pt_view;

/* Local. */
pt_view pt_view_of(const pt_part *part);

static inline bool pt_in_group(const pt_view *atoms, int64_t atom, uint32_t group) {
  return atoms->identity[atom].groups & group;
}

static inline double pt_mass_of(const pt_view *atoms, int64_t atom) {
  return atoms->masses[atoms->identity[atom].type];
}

/* Where a box's edges grow at these rates, atoms of the group change their velocity as they cross a
 * periodic face. */
typedef struct {
  uint32_t group; /* or 0 */
  pt_edges rates;
} pt_flow;

/* As pt_wrap. */
static inline bool pt_wrap_atom(const pt_box *box, const pt_flow *flow, const pt_view *atoms,
                                int64_t atom, double stray) {
  pt_image *image = &atoms->image[atom];
  const pt_image old = *image;
  const bool is_inside = pt_wrap(box, &atoms->position[atom], image, stray);
  if (!flow->group || !pt_in_group(atoms, atom, flow->group)) return is_inside;
  pt_xyz crossed;
  for (int k = 0; k < 3; k++) crossed.at[k] = (double)image->at[k] - old.at[k];
  atoms->velocity[atom] = pt_minus(atoms->velocity[atom], pt_along(&flow->rates, crossed));
  return is_inside;
}

typedef void pt_atom_kernel(pt_view atoms, const void *argument);

/* Local. Runs a kernel on every part. */
void pt_update_atoms(pt_md *md, pt_atom_kernel *kernel, const void *argument);

/* Local. The same for one that only fills columns of values. */
void pt_visit_atoms(pt_md *md, pt_atom_kernel *kernel, const void *argument);

/* Runs a kernel that changes no position or velocity, and totals its first `count` sums. */
void pt_sum_atoms(pt_md *md, pt_atom_kernel *kernel, const void *argument, int count,
                  double *totals);

/* Runs such a kernel, and gives the first `count` of its largest findings. */
void pt_survey_atoms(pt_md *md, pt_atom_kernel *kernel, const void *argument, int count,
                     int64_t *largest);

/* Local. Around kernels that report findings. */
void pt_findings_begin(pt_part *part);
void pt_findings_end(pt_part *part);

/* The largest that any part has found. */
void pt_findings_join(pt_md *md, int count, int64_t *largest);

/* Integers that order as doubles do, for findings. */
static inline int64_t pt_rank_of(double value) {
  const int64_t bits = (int64_t)pt_bits_of(value);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

static inline double pt_value_of_rank(int64_t rank) {
  return pt_double_of((uint64_t)(rank < 0 ? rank ^ INT64_MAX : rank));
}

/* The size that findings of pt_size_of stand for; 0 if there were none. */
static inline double pt_value_of_size(int64_t size) {
  return size < 0 ? 0 : pt_double_of((uint64_t)size);
}

/* For columns of pt_xyz, over all atoms. */
double pt_column_dot(pt_md *md, int first, int second);
double pt_largest_component(pt_md *md, int column);

/* Between runs. Gives the atoms a column of zeros, and takes it away again, which is local. */
pt_status pt_borrow_column(pt_md *md, int width, int *column);
void pt_return_column(pt_md *md, int column);

/* Copies the atoms of a group into a part on the host, which the caller clears. It has no terms,
 * and no extra columns. */
pt_status pt_copy_atoms(pt_md *md, uint32_t group, pt_part *copy);
