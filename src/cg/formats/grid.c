/* Poisson's equation on an N^3 grid with zero boundary values: -1 for each of 6 or 26 neighbours,
 * and their number on the diagonal. Each rank builds its own rows. */
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "cg/formats/formats.h"
#include "comm/collective.h"

enum { LARGEST_SIDE = 100000 };

static int points_of(const char *name) {
  if (strncmp(name, "poisson7:", strlen("poisson7:")) == 0) return 7;
  return strncmp(name, "poisson27:", strlen("poisson27:")) == 0 ? 27 : 0;
}

bool pt_cg_is_grid(const char *name) { return points_of(name) > 0; }

static bool is_inside(int64_t coordinate, int64_t side) {
  return coordinate >= 0 && coordinate < side;
}

static void fill_rows(const pt_layout *layout, int64_t side, int points, pt_cg_csr *csr) {
  int64_t at = 0;
  for (int64_t row = layout->begin; row < layout->end; row++) {
    const int64_t x = row % side, y = row / side % side, z = row / side / side;
    for (int k = 0; k < 27; k++) {
      const int dx = k % 3 - 1, dy = k / 3 % 3 - 1, dz = k / 9 - 1;
      const int steps = abs(dx) + abs(dy) + abs(dz);
      if (points == 7 && steps > 1) continue;
      if (!is_inside(x + dx, side) || !is_inside(y + dy, side) || !is_inside(z + dz, side))
        continue;
      csr->columns[at] = row + (dz * side + dy) * side + dx;
      csr->values[at++] = steps ? -1 : points - 1;
    }
    csr->row_start[row - layout->begin + 1] = at;
  }
}

pt_status pt_cg_build_grid(pt_context *ctx, pt_cg_input *input) {
  const int points = points_of(input->path);
  pt_span size = pt_span_of(strchr(input->path, ':') + 1);
  int64_t side = 0;
  if (!pt_take_integer(&size, &side) || size.begin < size.end || side < 1 || side > LARGEST_SIDE)
    return PT_REFUSE(input->path, 0,
                     "cannot read the grid's side; give 1 to %d, as in poisson%d:32", LARGEST_SIDE,
                     points);
  if (side * side * side / ctx->ranks * points > INT32_MAX)
    return PT_REFUSE(input->path, 0, "a rank would hold over %d entries; use more ranks",
                     INT32_MAX);
  enum { ENTRY_BYTES = sizeof(int64_t) + sizeof(double), VECTOR_BYTES = 7 * sizeof(double) };
  if (pt_check_memory(ctx, (double)(side * side * side), points * ENTRY_BYTES + VECTOR_BYTES,
                      "rows") != PT_OK)
    return pt_place_message(input->path, 0), PT_ERR_INPUT;
  PT_PASS(pt_layout_even(ctx, side * side * side, 1, 1, &input->layout));
  const int64_t rows = pt_layout_count(&input->layout);
  PT_PASS(pt_agree(ctx, pt_cg_csr_allocate(&input->rows, rows, rows * points)));
  fill_rows(&input->layout, side, points, &input->rows);
  return PT_OK;
}
