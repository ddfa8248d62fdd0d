/* Runs a network for an epoch. */
#include "comm/collective.h"
#include "neuro/engine/network.h"

enum { SPIKE_FIELD = -1 };

static bool is_recorded(const pt_model *model, int64_t step) {
  for (int64_t k = 0; k < model->recordings.count; k++)
    if (pt_frame_after((const pt_recording *)model->recordings.items + k, step) >= 0) return true;
  return false;
}

static void plan_epoch(pt_network *network, int64_t last_step) {
  const pt_model *model = network->model;
  pt_epoch *epoch = &network->epoch;
  *epoch = (pt_epoch){network->step, (int)pt_min(network->epoch_steps, last_step - network->step),
                      .starts = {network->time}};
  for (int k = 0; k < epoch->steps; k++) {
    epoch->middles[k] = epoch->starts[k] + model->conditions.dt / 2;
    epoch->starts[k + 1] = epoch->middles[k] + model->conditions.dt / 2;
    epoch->frame[k] = is_recorded(model, network->step + k) ? epoch->frames++ : PT_NO_FRAME;
  }
  network->step += epoch->steps;
  network->time = epoch->starts[epoch->steps];
  const pt_stimulus *stimuli = model->stimuli.items;
  network->next_stimulus = network->stimuli_due;
  while (network->stimuli_due < model->stimuli.count &&
         stimuli[network->stimuli_due].time <= network->time)
    network->stimuli_due++;
}

static pt_status hear_spikes(const pt_network *network, const pt_part *part) {
  return pt_part_hear(part, network->route.received.items, network->route.received.count);
}

static pt_status begin_epoch(void *argument, int p) {
  const pt_network *network = argument;
  const pt_part *part = &network->part[p];
  const pt_stimulus *stimuli = network->model->stimuli.items;
  PT_PASS(hear_spikes(network, part));
  if (stimuli)
    PT_PASS(pt_part_hear(part, stimuli + network->next_stimulus,
                         network->stimuli_due - network->next_stimulus));
  for (int64_t b = 0; b < part->blocks.count; b++)
    PT_PASS(pt_block_begin_epoch(pt_block_of(part, b), &network->epoch));
  return PT_OK;
}

static pt_status take_steps(void *argument, int p) {
  const pt_network *network = argument;
  for (int64_t b = 0; b < network->part[p].blocks.count; b++)
    for (int step = 0; step < network->epoch.steps; step++)
      pt_block_step(pt_block_of(&network->part[p], b), &network->epoch, step);
  return PT_OK;
}

/* Point cells stop a quarter step short of the end. Then no spike of this epoch can reach them in
 * time, and none of theirs in the next can be due in a step of that one. */
static pt_status end_epoch(void *argument, int p) {
  const pt_network *network = argument;
  pt_part *part = &network->part[p];
  for (int64_t b = 0; b < part->blocks.count; b++)
    PT_PASS(pt_block_end_epoch(pt_block_of(part, b), network->model, &network->epoch, &part->spikes,
                               network->frames.items));
  return pt_point_cells_advance(&part->points, network->model,
                                network->time - network->model->conditions.dt / 4, &part->spikes);
}

static pt_status end_run(void *argument, int p) {
  const pt_network *network = argument;
  pt_part *part = &network->part[p];
  PT_PASS(hear_spikes(network, part));
  return pt_point_cells_advance(&part->points, network->model, network->time, &part->spikes);
}

static void address(pt_network *network, pt_spike spike) {
  const pt_listener *listeners = network->listeners.items;
  int64_t k =
      pt_count_records_below(listeners, sizeof *listeners, network->listeners.count, spike.index);
  for (; k < network->listeners.count && listeners[k].source == spike.index; k++)
    pt_route_add(&network->route, (int)listeners[k].rank,
                 &(pt_stimulus){spike.time, 1, spike.index});
}

static pt_status collect_spikes(pt_network *network) {
  for (pt_part *part = network->part; part < network->part + network->parts; part++) {
    for (int64_t k = 0; k < part->spikes.count; k++) {
      const pt_spike spike = ((const pt_spike *)part->spikes.items)[k];
      PT_PASS(PT_APPEND(&network->spikes, spike));

      address(network, spike);
    }

    part->spikes.count = 0;
  }
  return pt_traffic_status(&network->model->ctx->traffic);
}

/* Collective. First agrees on `status`. */
static pt_status finish_and_exchange(pt_network *network, pt_status (*finish)(void *, int),
                                     pt_status status) {
  pt_context *ctx = network->model->ctx;
  if (status == PT_OK)
    status = pt_run_parts(ctx, network->parts,
                          &(pt_task){finish, network, pt_timer_named(&ctx->timers, "queues")});
  const double started = pt_now();
  if (status == PT_OK) status = collect_spikes(network);
  status = pt_route_exchange(ctx, &network->route, status);
  pt_timer_stop(pt_timer_named(&ctx->timers, "exchange"), started);
  return status;
}

pt_status pt_network_advance(pt_network *network, int64_t last_step, pt_status status) {
  const pt_model *model = network->model;
  pt_context *ctx = model->ctx;
  plan_epoch(network, last_step);
  network->spikes.count = network->frames.count = 0;
  if (status == PT_OK &&
      !pt_list_extend(&network->frames, network->epoch.frames * model->probes.count,
                      sizeof(double)))
    status = PT_ERR_MEMORY;
  if (status == PT_OK)
    status = pt_run_parts(ctx, network->parts,
                          &(pt_task){begin_epoch, network, pt_timer_named(&ctx->timers, "queues")});
  if (network->halo) {
    PT_PASS(pt_agree(ctx, status));
    pt_gaps_run_epoch(network);
  } else if (status == PT_OK) {
    status = pt_run_parts(ctx, network->parts, &(pt_task){take_steps, network, &network->stepping});
  }
  PT_PASS(finish_and_exchange(network, end_epoch, status));
  if (network->step == model->steps) PT_PASS(finish_and_exchange(network, end_run, PT_OK));
  const pt_spike *spikes = network->spikes.items;
  for (int64_t k = 0; k < network->spikes.count; k++)
    pt_digest_add(&network->spike_digest, (uint64_t)SPIKE_FIELD, spikes[k].index, &spikes[k].time,
                  1);
  network->spike_count += network->spikes.count;
  return PT_OK;
}

/* The steps' time is shared out as that of the timed ones was. */
void pt_network_report_times(pt_network *network) {
  static const char *const NAMES[PT_STAGES] = {"events", "currents", "solve", "states"};
  double seconds[PT_STAGES] = {0}, all = 0;
  for (const pt_part *part = network->part; part < network->part + network->parts; part++)
    for (int64_t b = 0; b < part->blocks.count; b++)
      for (int stage = 0; stage < PT_STAGES; stage++) {
        seconds[stage] += pt_block_of(part, b)->seconds[stage];
        all += pt_block_of(part, b)->seconds[stage];
      }
  for (int stage = 0; stage < PT_STAGES; stage++) {
    pt_timer *timer = pt_timer_named(&network->model->ctx->timers, NAMES[stage]);
    timer->calls += network->step - network->reported_steps;
    if (all > 0) timer->seconds += network->stepping.seconds * seconds[stage] / all;
  }
  network->stepping.seconds = 0;
  network->reported_steps = network->step;
}
