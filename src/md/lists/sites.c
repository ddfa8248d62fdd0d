#include "md/lists/sites.h"

pt_frame pt_frame_of(const pt_box *box, double reach, bool bonded) {
  pt_frame frame = {.edges = pt_edges_of(box), .surely_nearest = INFINITY};
  pt_edges *edges = &frame.edges;
  pt_xyz lo, hi;
  pt_box_bounds(box, &lo, &hi);
  for (int k = 0; k < box->dimension; k++) frame.periodic[k] = pt_is_periodic(box, k);

  const bool *periodic = frame.periodic;
  const bool shifted[] = {periodic[0] || (periodic[1] && box->xy != 0) ||
                              (periodic[2] && box->xz != 0),
                          periodic[1] || (periodic[2] && box->yz != 0), periodic[2]};
  for (int k = 0; k < 3; k++) {
    if (!shifted[k]) continue;
    int exponent = 0;
    frexp((bonded ? 1.5 : 0.5) * (hi.at[k] - lo.at[k]) + 2 * reach, &exponent);
    frame.rounder.at[k] = ldexp(1, exponent);
    frame.centre.at[k] = 0.5 * (lo.at[k] + hi.at[k]);
    edges->length.at[k] = pt_on_grid(edges->length.at[k], frame.rounder.at[k]);
  }
  edges->xy = pt_on_grid(edges->xy, frame.rounder.at[0]);
  edges->xz = pt_on_grid(edges->xz, frame.rounder.at[0]);
  edges->yz = pt_on_grid(edges->yz, frame.rounder.at[1]);
  frame.inverse = pt_inverse(edges);
  frame.corner = pt_site_of(&frame, box->lo);

  const pt_xyz widths = pt_widths(edges);
  for (int k = 0; k < 3; k++)
    if (periodic[k])
      frame.surely_nearest = fmin(frame.surely_nearest, 0.2499 * widths.at[k] * widths.at[k]);
  return frame;
}
