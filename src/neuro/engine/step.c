/* A block's time step: NEURON's backward Euler, in its order. */
#include "base/timer.h"
#include "neuro/engine/detection.h"
#include "neuro/engine/kernels.h"

enum { STEPS_PER_TIMING = 8 };

static const pt_engine_kernels *const ON_HOST[] = PT_PER_UNIT_TABLE(pt_engine_host_kernels);

static void read_voltages(const pt_block *block, const pt_group *group) {
  const pt_instances instances = group->instances;
  const int32_t *nodes = group->nodes.data;
  const double *v = block->pool.data;
  if (pt_is_device(&block->place))
    PT_FOR(&block->place.exec, i, instances.count,
           *pt_entry(instances, PT_VOLTAGE, i) = v[nodes[i]];);
  else ON_HOST[block->hines.unit]->read_voltages(instances, nodes, !group->mechanism->is_point, v);
}

/* On a device, a node's first instance adds them all, so that the order is fixed. */
static void add_currents(const pt_block *block, const pt_group *group) {
  const pt_instances instances = group->instances;
  const int32_t *nodes = group->nodes.data;
  const pt_cable_system system = pt_symmetric_system(block->pool.data, block->stride);
  if (!pt_is_device(&block->place)) {
    ON_HOST[block->hines.unit]->add_currents(instances, nodes, !group->mechanism->is_point, system);
    return;
  }
  PT_FOR(&block->place.exec, first, instances.count, {
    if (first > 0 && nodes[first - 1] == nodes[first]) continue;
    for (int64_t i = first; i < instances.count && nodes[i] == nodes[first]; i++)
      pt_add_current(instances, i, nodes[i], system);
  });
}

static void run_kernel(const pt_block *block, const pt_group *group,
                       void (*kernel)(const pt_exec *, pt_instances, double), double t) {
  double *pool = block->pool.data;
  if (group->pulls.count) pt_copy_values(&group->pulls, pool, pool);
  kernel(&block->place.exec, group->instances, t);
  if (group->pushes.count) pt_copy_values(&group->pushes, pool, pool);
}

static void compute_currents(const pt_block *block, double t, bool adds_them) {
  for (int64_t k = 0; k < block->groups.count; k++) {
    const pt_group *group = pt_group_of(block, k);
    if (!group->kernels.currents) continue;
    run_kernel(block, group, group->kernels.currents, t);
    if (adds_them && !group->is_ion) add_currents(block, group);
  }
  pt_sum_terms(&block->ion_currents, block->pool.data);
}

static void advance_states(const pt_block *block, double t) {
  for (int64_t k = 0; k < block->groups.count; k++) {
    const pt_group *group = pt_group_of(block, k);
    if (!group->mechanism->ignores_voltage) read_voltages(block, group);
    if (group->kernels.advance) run_kernel(block, group, group->kernels.advance, t);
  }
}

static void deliver_events(pt_block *block, int step) {
  const pt_batch *batches = block->queue.batches.items;
  const pt_event *events = block->queue.events.data;
  while (block->next_batch < block->queue.batches.count &&
         batches[block->next_batch].step == step) {
    const pt_batch batch = batches[block->next_batch++];
    const pt_group *group = pt_group_of(block, batch.group);
    if (group->kernels.receive)
      group->kernels.receive(&block->place.exec, group->instances, events + batch.first,
                             batch.count);
  }
}

void pt_block_prime(const pt_block *block) { compute_currents(block, 0, false); }

pt_status pt_block_begin_epoch(pt_block *block, const pt_epoch *epoch) {
  block->next_batch = 0;
  PT_PASS(pt_queue_release(&block->queue, &block->place, epoch->middles, epoch->steps));
  return pt_buffer_reserve_staged(&block->frames, &block->place,
                                  epoch->frames * block->probes.count, sizeof(double));
}

/* `*since` is 0 in a step that is not timed. */
static void end_stage(pt_block *block, pt_stage stage, double *since) {
  if (*since == 0) return;
  const double now = pt_now();
  block->seconds[stage] += now - *since;
  *since = now;
}

void pt_block_step(pt_block *block, const pt_epoch *epoch, int step) {
  double since = (epoch->first_step + step) % STEPS_PER_TIMING ? 0 : pt_now();
  pt_detect(block, step);
  deliver_events(block, step);
  end_stage(block, PT_TIME_EVENTS, &since);
  compute_currents(block, epoch->middles[step], true);
  end_stage(block, PT_TIME_CURRENTS, &since);
  pt_hines_solve(&block->hines, pt_symmetric_system(block->pool.data, block->stride));
  end_stage(block, PT_TIME_SOLVE, &since);
  advance_states(block, epoch->starts[step + 1]);
  end_stage(block, PT_TIME_STATES, &since);
  if (epoch->frame[step] != PT_NO_FRAME)
    pt_copy_values(&block->probes,
                   (double *)block->frames.data + epoch->frame[step] * block->probes.count,
                   block->pool.data);
}

pt_status pt_block_end_epoch(pt_block *block, const pt_model *model, const pt_epoch *epoch,
                             pt_list *spikes, double *frames) {
  const int64_t count = block->probes.count, *numbers = block->probe_numbers.items;
  double *values = block->frames.host;
  pt_download(&block->place, values, block->frames.data,
              (size_t)(epoch->frames * count) * sizeof *values);
  for (int frame = 0; frame < epoch->frames; frame++)
    for (int64_t k = 0; k < count; k++)
      frames[frame * model->probes.count + numbers[k]] = values[frame * count + k];
  return pt_collect_spikes(block, model, epoch, spikes);
}
