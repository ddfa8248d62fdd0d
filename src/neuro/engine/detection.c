#include "neuro/engine/detection.h"

#include <partita/loops.h>

/* NEURON puts a spike this long after the step at which it sees it. */
static const double LATENESS = 1e-10;

typedef enum { BELOW, ABOVE, NOT_FINITE } level;

/* The first one only counts the others, in its `cell`. */
typedef struct {
  int32_t cell;
  int16_t step, level;
} finding;

pt_status pt_detectors_create(pt_block *block, const pt_model *model) {
  block->threshold = model->threshold;
  PT_PASS(pt_buffer_begin_fill(&block->detectors, &block->place, block->cell_count,
                               sizeof(pt_detector)));
  pt_detector *detectors = block->detectors.host;
  for (int32_t k = 0; k < block->cell_count; k++)
    detectors[k].node = block->position[block->first_node[k] +
                                        pt_cell_of(model, block->cells[k])->kind->cable.soma_node];
  pt_buffer_end_fill(&block->detectors);
  const int64_t most = 1 + (int64_t)block->cell_count * (PT_MOST_EPOCH_STEPS / 2 + 2);
  return pt_buffer_create_staged(&block->findings, &block->place, most, sizeof(finding));
}

static void look(const pt_block *block, int step, bool for_spikes) {
  pt_detector *detectors = block->detectors.data;
  finding *findings = block->findings.data;
  const double *voltages = block->pool.data, threshold = block->threshold;
  PT_EACH(&block->place.exec, k, block->cell_count, {
    const double v = voltages[detectors[k].node];
    const int32_t before = detectors[k].level, now = v - v != 0 ? NOT_FINITE : v > threshold;
    if (now == before || before == NOT_FINITE || (now != NOT_FINITE && !for_spikes)) continue;
    detectors[k].level = now;
    if (now != BELOW)
      findings[1 + PT_TAKE_TICKET(&findings->cell)] =
          (finding){(int32_t)k, (int16_t)step, (int16_t)now};
  });
}

void pt_detect(const pt_block *block, int step) { look(block, step, true); }

static int compare_findings(const void *a, const void *b) {
  const finding *p = a, *q = b;
  return p->step != q->step ? p->step - q->step : p->cell - q->cell;
}

pt_status pt_collect_spikes(const pt_block *block, const pt_model *model, const pt_epoch *epoch,
                            pt_list *spikes) {
  finding *there = block->findings.data, *here = block->findings.host;
  look(block, epoch->steps, false);
  pt_download(&block->place, here, there, sizeof *here);
  const pt_list found = {here + 1, here->cell};
  if (found.count == 0) return PT_OK;
  pt_download(&block->place, here + 1, there + 1, (size_t)found.count * sizeof *here);
  here->cell = 0;
  pt_upload(&block->place, there, here, sizeof *here);
  pt_list_sort(&found, sizeof *here, compare_findings);
  for (const finding *each = here + 1; each <= here + found.count; each++) {
    const pt_spike spike = {epoch->starts[each->step] + LATENESS,
                            pt_cell_of(model, block->cells[each->cell])->index};
    if (each->level == NOT_FINITE) {
      const pt_population *population = pt_population_of(model, spike.index);
      return PT_FAIL(PT_ERR_NOT_FINITE,
                     "the voltage of cell %" PRId64
                     " of '%s' is not finite at %g ms; check its parameters and inputs",
                     pt_node_id(population, spike.index), population->name,
                     epoch->starts[each->step]);
    }
    PT_PASS(PT_APPEND(spikes, spike));
  }
  return PT_OK;
}
