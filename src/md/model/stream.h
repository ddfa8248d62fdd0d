/* The random numbers of `velocity create` and of placing atoms: Park and Miller's generator, used
 * as lmp uses it. */
#pragma once

#include "md/model/xyz.h"

typedef struct {
  int64_t state; /* from 1 to 2^31 - 1 */
  bool has_spare;
  double spare;
} pt_stream_of_numbers;

/* The stream of an atom under `loop geom`. */
pt_stream_of_numbers pt_stream_at(int32_t seed, pt_xyz position);

/* Uniform on (0, 1). */
double pt_draw(pt_stream_of_numbers *stream);

/* Three numbers: uniform on (-1/2, 1/2), or standard normal. */
pt_xyz pt_draw_xyz(pt_stream_of_numbers *stream, bool gaussian);
