/* neuro's part in a checkpoint: the network, and how far its files have got. A kill can spoil an
 * HDF5 file that grows, so the checkpoint holds all spikes, and a restart writes them anew. */
#include "comm/collective.h"
#include "io/checkpoint.h"
#include "neuro/api/simulation.h"
#include "neuro/run/saving.h"

enum { SPIKE_WORDS = sizeof(pt_spike) / sizeof(int64_t), REWRITES = 16 };

static pt_status save(void *argument, pt_snapshot *shot) {
  pt_neuro *neuro = argument;
  pt_carry_same(&shot->tape, neuro->input_hash);
  for (int64_t k = 0; k < neuro->model.recordings.count; k++)
    pt_report_file_carry(&neuro->reports[k], &shot->tape);
  PT_PASS(pt_network_save(&neuro->network, shot));
  for (int64_t k = 0; k < neuro->model.recordings.count; k++)
    PT_PASS(pt_report_file_secure(&neuro->reports[k]));
  return pt_snapshot_add_copy(shot, "spikes", &neuro->kept_spikes, sizeof(pt_spike));
}

pt_status pt_neuro_save(pt_neuro *neuro) {
  return pt_checkpoint_save(neuro->model.ctx, "neuro", save, neuro);
}

pt_status pt_neuro_check_restart(const pt_neuro *neuro) {
  pt_context *ctx = neuro->model.ctx;
  if (!pt_restart_of(ctx)) return PT_OK;
  pt_carry_same(&pt_restart_of(ctx)->tape, neuro->input_hash);
  return pt_restart_check(ctx, PT_OK);
}

static pt_status collect_spikes(pt_neuro *neuro, pt_snapshot *shot) {
  const pt_model *model = &neuro->model;
  const pt_rows_saved *saved = NULL;
  pt_route route = {sizeof(pt_spike)};
  PT_PASS(pt_snapshot_need(shot, "spikes", SPIKE_WORDS, &saved));
  const pt_spike *spikes = saved->words;
  for (int64_t k = 0; k < saved->count; k++)
    pt_route_add(&route, pt_layout_rank_of(model->ctx, &model->layout, spikes[k].index),
                 &spikes[k]);
  const pt_status status = pt_route_exchange(model->ctx, &route, PT_OK);
  neuro->kept_spikes = route.received, route.received = (pt_list){0};
  pt_route_clear(&route);
  return status;
}

/* A stretch of time at once, since they all pass through rank 0. */
static pt_status rewrite_spikes(pt_neuro *neuro) {
  const pt_spike *spikes = neuro->kept_spikes.items;
  pt_list_sort(&neuro->kept_spikes, sizeof *spikes, pt_compare_spikes);
  for (int64_t turn = 1, k = 0; turn <= REWRITES; turn++) {
    const double end = neuro->network.time * (double)turn / (double)REWRITES;
    pt_status status = PT_OK;
    for (; k < neuro->kept_spikes.count && spikes[k].time <= end && status == PT_OK; k++)
      status = PT_APPEND(&neuro->spike_file.waiting, spikes[k]);
    PT_PASS(pt_agree(neuro->model.ctx, status));
    PT_PASS(pt_spike_file_flush(&neuro->spike_file, false));
  }
  return PT_OK;
}

pt_status pt_neuro_restore(pt_neuro *neuro) {
  pt_context *ctx = neuro->model.ctx;
  pt_snapshot *shot = pt_restart_of(ctx);
  PT_PASS(pt_restart_check(ctx, pt_network_restore(&neuro->network, shot)));
  PT_PASS(pt_restart_check(ctx, collect_spikes(neuro, shot)));
  neuro->flushed_step = neuro->network.step;
  for (int64_t k = 0; k < neuro->model.recordings.count; k++)
    PT_PASS(pt_agree(ctx, pt_report_file_skip(&neuro->reports[k], neuro->network.step)));
  return pt_restart_end(ctx, neuro->has_open_files ? rewrite_spikes(neuro) : PT_OK);
}
