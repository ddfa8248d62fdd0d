#include <partita/state.h>
#include <string.h>

#include "base/hash.h"
#include "comm/collective.h"
#include "comm/layout.h"
#include "comm/report.h"
#include "io/checkpoint.h"

struct pt_state {
  pt_context *ctx;
  pt_state_carrier *carry;
  void *solver;
  pt_snapshot *shot;
  pt_status status; /* sticky */
  bool is_trial;    /* which moves no items */
};

static pt_status check_name(const char *name, size_t room) {
  const size_t length =
      strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  if (length > 0 && length < room && !name[length] && strcmp(name, "common") != 0) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "'%s' cannot be a name in a checkpoint; give another, of up to %zu letters, "
                 "digits and underscores, and not 'common'",
                 name, room - 1);
}

void pt_state_carry(pt_state *state, void *value, size_t bytes) {
  if (state->status != PT_OK) return;
  if (bytes % 8 == 0) pt_carry_words(&state->shot->tape, value, (int64_t)(bytes / 8));
  else
    state->status =
        PT_FAIL(PT_ERR_INPUT, "a value to be carried has %zu bytes; give a multiple of 8", bytes);
}

void pt_state_require(pt_state *state, const void *value, size_t bytes) {
  if (state->status == PT_OK)
    pt_carry_same(&state->shot->tape,
                  pt_hash_word(0, (pt_span){value, (const char *)value + bytes}));
}

/* Between the parts and one array of the rank's items on the host. */
static void move_items(const pt_state *state, const pt_layout *layout, int64_t width,
                       double *const *own, double *all) {
  for (int k = 0; k < layout->local_parts; k++) {
    const pt_place place = pt_place_of(state->ctx, k);
    const size_t bytes = (size_t)(pt_layout_length(layout, k) * width) * sizeof *all;
    double *items = all + (pt_layout_first(layout, k) - layout->begin) * width;
    if (state->shot->tape.is_read) pt_upload(&place, own[k], items, bytes);
    else pt_download(&place, items, own[k], bytes);
  }
}

static pt_status save_items(const pt_state *state, const char *name, const pt_layout *layout,
                            int64_t width, double *const *own) {
  void *all = NULL;
  PT_PASS(check_name(name, sizeof((pt_rows_saved *)NULL)->name));
  if (width < 1 || pt_snapshot_find(state->shot, name))
    return PT_FAIL(PT_ERR_INPUT, "'%s' is carried twice, or has no width; correct that", name);
  PT_PASS(pt_snapshot_add(state->shot, name, true, state->is_trial ? 0 : pt_layout_count(layout),
                          width, &all));
  if (!state->is_trial) move_items(state, layout, width, own, all);
  return PT_OK;
}

static pt_status restore_items(const pt_state *state, const char *name, const pt_layout *layout,
                               int64_t width, double *const *own) {
  double *all = NULL;
  pt_status status =
      state->status == PT_OK ? PT_NEW(all, pt_layout_count(layout) * width) : state->status;
  PT_TRY(pt_restart_check(state->ctx, status));
  PT_TRY(pt_snapshot_deal(state->ctx, state->shot, name, pt_layout_count(layout), width, all));
  move_items(state, layout, width, own, all);
done:
  pt_free(all);
  return status;
}

void pt_state_carry_items(pt_state *state, const char *name, const pt_layout *layout, int64_t width,
                          double *const *own) {
  if (state->shot->tape.is_read) state->status = restore_items(state, name, layout, width, own);
  else if (state->status == PT_OK) state->status = save_items(state, name, layout, width, own);
}

static pt_status carry_all(void *argument, pt_snapshot *shot) {
  pt_state *state = argument;
  state->shot = shot;
  state->carry(state->solver, state);
  return state->status;
}

static uint64_t hash_of_common(const pt_snapshot *shot) {
  const char *words = shot->tape.words.items;
  uint64_t hash = words ? pt_hash_word(0, (pt_span){words, words + shot->tape.words.count * 8}) : 0;
  for (int64_t k = 0; k < shot->arrays.count; k++) {
    const pt_rows_saved *rows = (const pt_rows_saved *)shot->arrays.items + k;
    hash = pt_hash_word(hash + (uint64_t)rows->width, pt_span_of(rows->name));
  }
  return hash;
}

static pt_status take_all(void *argument, pt_snapshot *shot) {
  pt_context *ctx = ((pt_state *)argument)->ctx;
  const pt_status status = carry_all(argument, shot);
  PT_PASS(pt_agree(ctx, status == PT_OK ? shot->tape.status : status));
  if (pt_all_same(ctx, hash_of_common(shot))) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "the ranks carry different values, names or widths; give all the same");
}

/* A faulty carrier should not show only when there is work to lose. */
static pt_status try_taking(pt_context *ctx, pt_state_carrier *carry, void *solver) {
  pt_snapshot shot = {0};
  const pt_status status = take_all(&(pt_state){ctx, carry, solver, .is_trial = true}, &shot);
  pt_snapshot_destroy(&shot);
  return status;
}

pt_status pt_steps_begin(pt_context *ctx, const char *name, pt_state_carrier *carry, void *solver) {
  pt_snapshot *shot = pt_restart_of(ctx);
  PT_PASS(pt_agree(ctx, check_name(name, sizeof shot->solver)));
  PT_PASS(pt_restart_begin(ctx, name));
  if (ctx->checkpoints) PT_PASS(try_taking(ctx, carry, solver));
  if (shot) PT_PASS(pt_restart_end(ctx, carry_all(&(pt_state){ctx, carry, solver}, shot)));
  pt_warn_of_waste(ctx);
  pt_checkpoint_begin_steps(ctx);
  return PT_OK;
}

pt_status pt_step_end(pt_context *ctx, const char *name, pt_state_carrier *carry, void *solver) {
  if (ctx->checkpoints && ctx->checkpoints->began == 0)
    return PT_FAIL(PT_ERR_INPUT, "a step has ended before any began; call pt_steps_begin first");
  if (!pt_checkpoint_is_due(ctx, 1)) return PT_OK;
  PT_PASS(pt_agree(ctx, check_name(name, sizeof((pt_snapshot *)NULL)->solver)));
  return pt_checkpoint_save(ctx, name, take_all, &(pt_state){ctx, carry, solver});
}
