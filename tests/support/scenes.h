/* Random points in random boxes, and their neighbours by brute force. Alike on all ranks. */
#pragma once

#include "support/harness.h"

typedef enum {
  SCENE_PLAIN,
  SCENE_THIN, /* thinner than the cutoff */
  SCENE_TILTED,
  SCENE_THIN_AND_TILTED,
  SCENE_CROWDED, /* most points in one clump, so that any guess of a list's length is too low */
  SCENE_OPEN,    /* not periodic along some axes */
  SCENE_SPARSE,  /* up to three points */
  SCENE_EMPTY,
  SCENE_KINDS
} scene_kind;

typedef struct {
  int64_t count, partner_limit;
  double cutoff, lengths[3], tilts[3]; /* as in pt_md_points */
  double (*positions)[3];              /* in the box */
  int64_t *ids;                        /* rising, and some past 2^32 */
  int64_t *partners;                   /* mutual, with gaps */
  uint8_t *marks;
} scene;

/* All lengths are multiples of `grain`. A power of two from 2^-20 up makes distances exact, and a
 * large one makes ties common. */
scene random_scene(scene_kind kind, double grain);

/* Moves a position by whole edges. */
void shift_by_edges(const scene *world, const int shift[3], double position[3]);

typedef struct {
  int64_t point;
  int shift[3], mark;
  double separation[3], distance2;
} neighbor;

/* By rising point, and then by separation. The result holds until the next call. */
const neighbor *neighbors_of(const scene *world, int64_t point, int64_t *count);
