#include "neuro/hines/hines.h"

#include "base/integers.h"
#include "base/timer.h"

enum { TRIALS = 4 };

pt_cable_system pt_symmetric_system(double *arrays, int64_t stride) {
  return (pt_cable_system){.v = arrays + PT_V * stride,
                           .load = arrays + PT_LOAD * stride,
                           .source = arrays + PT_SOURCE * stride,
                           .up = arrays + PT_DOWN * stride,
                           .down = arrays + PT_DOWN * stride,
                           .rest_load = arrays + PT_REST_LOAD * stride,
                           .rest_source = arrays + PT_REST_SOURCE * stride,
                           .inertia = arrays + PT_INERTIA * stride};
}

static pt_status cut_into_pieces(const pt_schedule *schedule, pt_list *pieces) {
  for (int32_t cycle = 0; cycle < schedule->cycles; cycle++) {
    const int32_t end = schedule->first_node[cycle + 1];
    for (int32_t first = schedule->first_node[cycle]; first < end; first += PT_PIECE_WIDTH) {
      pt_piece piece = {first, (int16_t)pt_min(PT_PIECE_WIDTH, end - first)};
      int side_by_side = 0;
      for (int k = 0; k < piece.count; k++)
        side_by_side += schedule->parent[first + k] == schedule->parent[first] + k;
      piece.is_regular = (int16_t)(side_by_side == PT_PIECE_WIDTH);
      PT_PASS(PT_APPEND(pieces, piece));
    }
  }
  return PT_OK;
}

pt_status pt_hines_create(const pt_schedule *schedule, const pt_place *place, pt_vector_unit unit,
                          pt_hines *hines) {
  const size_t size = sizeof(int32_t);
  *hines = (pt_hines){*place, unit, schedule->ordering, schedule->warps};
  PT_PASS(pt_buffer_create_from(&hines->parents, place, schedule->parent, schedule->nodes, size));
  if (!pt_is_device(place)) return cut_into_pieces(schedule, &hines->pieces);
  PT_PASS(pt_buffer_create_from(&hines->first_cycle, place, schedule->first_cycle,
                                schedule->warps + 1, size));
  return pt_buffer_create_from(&hines->first_node, place, schedule->first_node,
                               schedule->cycles + 1, size);
}

void pt_hines_destroy(pt_hines *hines) {
  pt_buffer_destroy(&hines->parents);
  pt_buffer_destroy(&hines->first_cycle);
  pt_buffer_destroy(&hines->first_node);
  pt_list_free(&hines->pieces);
}

/* A lane touches only its own tree, so there are no barriers. */
static void solve_by_cell(const pt_hines *hines, pt_cable_system system) {
  const int32_t *parents = hines->parents.data, *first_cycle = hines->first_cycle.data,
                *first_node = hines->first_node.data;
  PT_FOR(&hines->place.exec, thread, (int64_t)hines->warps * PT_WARP, {
    const int32_t lane = (int32_t)(thread % PT_WARP);
    const int32_t begin = first_cycle[thread / PT_WARP], end = first_cycle[thread / PT_WARP + 1];
    for (int32_t cycle = end - 1; cycle >= begin; cycle--) {
      const int32_t i = first_node[cycle] + lane;
      if (i < first_node[cycle + 1]) pt_eliminate_node(system, i, parents[i]);
    }
    for (int32_t cycle = begin; cycle < end; cycle++) {
      const int32_t i = first_node[cycle] + lane;
      if (i < first_node[cycle + 1]) pt_substitute_node(system, i, parents[i]);
    }
  });
}

static void solve_by_warp(const pt_hines *hines, pt_cable_system system) {
  const int32_t *parents = hines->parents.data, *first_cycle = hines->first_cycle.data,
                *first_node = hines->first_node.data;
  PT_TEAMS(&hines->place.exec, warp, hines->warps, {
    for (int32_t cycle = first_cycle[warp + 1] - 1; cycle >= first_cycle[warp]; cycle--) {
      const int32_t first = first_node[cycle], width = first_node[cycle + 1] - first;
      PT_TEAM_FOR(lane, width, pt_eliminate_node(system, first + lane, parents[first + lane]););
    }
    for (int32_t cycle = first_cycle[warp]; cycle < first_cycle[warp + 1]; cycle++) {
      const int32_t first = first_node[cycle], width = first_node[cycle + 1] - first;
      PT_TEAM_FOR(lane, width, pt_substitute_node(system, first + lane, parents[first + lane]););
    }
  });
}

void pt_hines_solve(const pt_hines *hines, pt_cable_system system) {
  static const pt_hines_kernels *const ON_HOST[] = PT_PER_UNIT_TABLE(pt_hines_host_kernels);
  if (!pt_is_device(&hines->place))
    ON_HOST[hines->unit]->solve(system, hines->parents.data, hines->pieces.items,
                                hines->pieces.count);
  else if (hines->ordering == PT_ORDERING_CELL) solve_by_cell(hines, system);
  else solve_by_warp(hines, system);
}

static pt_status try_ordering(const pt_schedule *schedule, const pt_place *place,
                              pt_vector_unit unit, double *seconds) {
  pt_status status = PT_OK;
  pt_hines hines = {0};
  pt_buffer buffer = {0};
  const int64_t stride = pt_stride_for(schedule->nodes);
  PT_TRY(pt_hines_create(schedule, place, unit, &hines));
  PT_TRY(pt_buffer_create(&buffer, place, PT_CABLE_ARRAYS * stride, sizeof(double)));
  double *arrays = buffer.data, best = INFINITY;
  PT_FOR(&place->exec, i, stride,
         arrays[PT_LOAD * stride + i] = arrays[PT_REST_LOAD * stride + i] = 1;);
  for (int trial = 0; trial < TRIALS; trial++) {
    const double started = pt_now();
    pt_hines_solve(&hines, pt_symmetric_system(arrays, stride));
    best = fmin(best, pt_now() - started);
  }
  *seconds += best;
done:
  pt_buffer_destroy(&buffer);
  pt_hines_destroy(&hines);
  return status;
}

pt_status pt_hines_try_orderings(const pt_shape *trees, int64_t count, const pt_place *place,
                                 pt_vector_unit unit, double seconds[PT_ORDERING_WARP + 1]) {
  pt_status status = PT_OK;
  for (pt_ordering ordering = PT_ORDERING_CELL; ordering <= PT_ORDERING_WARP && status == PT_OK;
       ordering++) {
    pt_schedule schedule = {0};
    status = pt_schedule_create(trees, count, ordering, &schedule);
    if (status == PT_OK) status = try_ordering(&schedule, place, unit, &seconds[ordering]);
    pt_schedule_destroy(&schedule);
  }
  return status;
}
