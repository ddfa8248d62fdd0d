/* Potential files of the embedded-atom method, in DYNAMO's funcfl and setfl formats. */
#pragma once

#include <partita/md.h>

#include "md/model/styles.h"

typedef enum { PT_EAM_SINGLE, PT_EAM_ALLOY, PT_EAM_FINNIS_SINCLAIR } pt_eam_format;

typedef struct {
  int count;
  double step;
} pt_eam_grid;

typedef struct {
  pt_name name;
  double mass;
} pt_eam_element;

/* Starts as {0}. */
typedef struct {
  pt_eam_format format;
  int count;
  pt_eam_element *elements;
  pt_eam_grid density, r;
  double cutoff, most_density;
  double *embeddings; /* of each element */
  double *densities;  /* from each element; for Finnis-Sinclair, then at each element */
  double *pairs;      /* r phi as a lower triangle; in a single element's file, its charge */
} pt_eam_file;

/* Collective. Also looks in $LAMMPS_POTENTIALS. Energies come in the script's units. */
pt_status pt_eam_file_read(pt_md *md, const char *name, pt_eam_format format, pt_eam_file *file);

/* Local. The tables, for the format, count and grids that are set. */
pt_status pt_eam_file_allocate(pt_eam_file *file);
void pt_eam_file_destroy(pt_eam_file *file);
