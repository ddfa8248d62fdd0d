#include "neuro/engine/point_cells.h"

pt_status pt_point_cells_build(pt_point_cells *points, const pt_blueprint *blueprint,
                               pt_list *connections) {
  const pt_by_cell *index = &blueprint->synapses;
  PT_PASS(
      pt_buffer_begin_fill(&points->states, &points->place, points->count, sizeof(pt_point_cell)));
  pt_point_cell *states = points->states.host;
  for (int32_t c = 0; c < points->count; c++) {
    const int32_t cell = points->cells[c];
    const pt_cell_kind *kind = pt_cell_of(blueprint->model, cell)->kind;
    states[c] = (pt_point_cell){.tau = kind->tau, .refractory = kind->refractory};
    for (int64_t k = index->first[cell]; k < index->first[cell + 1]; k++) {
      const pt_synapse *synapse =
          (const pt_synapse *)blueprint->model->synapses.items + index->order[k];
      const pt_connection connection = {synapse->source, synapse->edge,  synapse->weight,
                                        synapse->delay,  &points->queue, c};
      PT_PASS(PT_APPEND(connections, connection));
    }
  }
  pt_buffer_end_fill(&points->states);
  return PT_OK;
}

void pt_point_cells_destroy(pt_point_cells *points) {
  pt_buffer_destroy(&points->states);
  pt_queue_destroy(&points->queue);
}

/* Says whether it fires. */
static inline bool take_event(pt_point_cell *cell, pt_event event) {
  if (event.time < cell->deaf_until) return false;
  cell->m = cell->m * pt_real_exp((cell->since - event.time) / cell->tau) + event.weight;
  cell->since = event.time;
  if (cell->m <= 1) return false;
  cell->m = 0;
  cell->deaf_until = event.time + cell->refractory;
  return true;
}

pt_status pt_point_cells_advance(pt_point_cells *points, const pt_model *model, double horizon,
                                 pt_list *spikes) {
  PT_PASS(pt_queue_release(&points->queue, &points->place, &horizon, 1));
  const int64_t count = points->queue.due.count;
  pt_point_cell *states = points->states.data;
  pt_event *events = points->queue.events.data, *answers = points->queue.events.host;
  /* An event's weight is replaced by whether it made its cell fire. */
  PT_FOR(&points->place.exec, first, count, {
    const int64_t cell = events[first].instance;
    if (first > 0 && events[first - 1].instance == cell) continue;
    for (int64_t k = first; k < count && events[k].instance == cell; k++)
      events[k].weight = take_event(&states[cell], events[k]);
  });
  pt_download(&points->place, answers, events, (size_t)count * sizeof *events);
  for (int64_t k = 0; k < count; k++) {
    const pt_spike spike = {answers[k].time,
                            pt_cell_of(model, points->cells[answers[k].instance])->index};
    if (answers[k].weight != 0) PT_PASS(PT_APPEND(spikes, spike));
  }
  return PT_OK;
}
