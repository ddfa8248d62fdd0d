/* compute chunk/atom, which numbers each atom's chunk from 1, or gives it 0. */
#pragma once

#include "md/modules/module.h"

/* Bins along one axis. */
typedef struct {
  int axis;
  double side; /* the origin as a share of the bounds; or NaN if it is `origin` */
  double origin, width;
  double bounds[2]; /* NaN for the box's */
  bool clamps[2];   /* an atom beyond that end is in the last bin there, and else in none */
  double start;     /* of the first bin */
  int64_t count;
} pt_layers;

typedef struct {
  pt_module module;
  int dimensions; /* of the bins; 0 if `source` gives the chunks */
  pt_layers layers[3];
  bool is_reduced;
  pt_list source; /* of one pt_column */
  bool counts_once, numbers_once, keeps_outliers;
  int64_t count; /* 0 until it is measured */
  double volume; /* of a bin then */
  int64_t locks; /* of averages that need the count to stay */
} pt_chunks;

/* All are local. */
pt_status pt_find_chunks(const pt_md *md, const char *id, pt_chunks **chunks);

/* The whole box's, unless they are bins. As in lmp, those keep the volume that they were laid out
 * with, unless they are in fractions. */
double pt_chunk_volume(const pt_md *md, const pt_chunks *chunks);

/* A coordinate of the middle of a bin, which is counted from 0. */
double pt_chunk_coordinate(const pt_chunks *chunks, int64_t chunk, int dimension);
