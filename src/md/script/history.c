#include "md/script/history.h"

#include "base/hash.h"
#include "io/checkpoint.h"
#include "md/modules/module.h"
#include "md/script/formula.h"

static pt_history *history_of(pt_md *md) {
  return md->ctx->checkpoints && !md->session.script.rehearsal ? &md->session.history : NULL;
}

bool pt_replays(const pt_md *md) { return md->session.history.events.is_read; }

void pt_history_carry(pt_history *history, pt_tape *tape) {
  if (history->events.status != PT_OK) tape->status = history->events.status;
  pt_carry_list(tape, &history->events.words, sizeof(uint64_t));
  pt_carry_list(tape, &history->written, sizeof(uint64_t));
}

pt_status pt_history_begin(pt_md *md) {
  pt_snapshot *shot = pt_restart_of(md->ctx);
  if (!shot) return PT_OK;
  PT_PASS(pt_restart_begin(md->ctx, "md"));
  pt_history_carry(&md->session.history, &shot->tape);
  md->session.history.events.is_read = true;
  return pt_restart_check(md->ctx, PT_OK);
}

void pt_history_destroy(pt_history *history) {
  pt_list_free(&history->events.words);
  pt_list_free(&history->written);
}

static pt_status check_events(pt_md *md) {
  const pt_tape *events = &md->session.history.events;
  if (!events->is_read) return pt_agree(md->ctx, events->status);
  if (events->status == PT_OK) return PT_OK;
  pt_restart_of(md->ctx)->tape.status = events->status;
  md->session.script.failure_is_placed = true;
  return pt_restart_check(md->ctx, PT_OK);
}

pt_status pt_history_evaluate(pt_md *md, const char *formula, double *value) {
  pt_history *history = history_of(md);
  if (!history || !pt_replays(md)) PT_PASS(pt_evaluate_formula(md, formula, value));
  if (!history) return PT_OK;
  PT_CARRY(&history->events, *value);
  return check_events(md);
}

static bool was_written(const pt_history *history, const char *path) {
  const uint64_t key = pt_hash_word(0, pt_span_of(path)), *keys = history->written.items;
  for (int64_t k = history->written.count - 1; k >= 0; k--)
    if (keys[k] == key) return true;
  return false;
}

pt_status pt_history_confirm(pt_md *md, const char *path, uint64_t hash) {
  pt_history *history = history_of(md);
  if (!history) return PT_OK;
  if (path && was_written(history, path)) pt_carried(&history->events, 0);
  else pt_carry_same(&history->events, hash);
  return check_events(md);
}

void pt_history_note_line(pt_md *md, const char *line) {
  pt_history *history = history_of(md);
  if (history) history->lines = pt_hash_word(history->lines, pt_span_of(line));
}

void pt_history_note_output(pt_md *md, const char *path) {
  pt_history *history = history_of(md);
  if (!history || pt_replays(md) || was_written(history, path)) return;
  const uint64_t key = pt_hash_word(0, pt_span_of(path));
  if (PT_APPEND(&history->written, key) != PT_OK) history->events.status = PT_ERR_MEMORY;
}

/* Its kind is the script's to set. */
void pt_carry_box(pt_tape *tape, pt_box *box) {
  PT_CARRY(tape, box->lo);
  PT_CARRY(tape, box->hi);
  PT_CARRY(tape, box->xy);
  PT_CARRY(tape, box->xz);
  PT_CARRY(tape, box->yz);
  PT_CARRY(tape, box->margin);
  PT_CARRY(tape, box->least);
}

static bool is_same_place(const pt_box *a, const pt_box *b) {
  bool same = a->xy == b->xy && a->xz == b->xz && a->yz == b->yz;
  for (int k = 0; k < 3; k++)
    same &= a->lo.at[k] == b->lo.at[k] && a->hi.at[k] == b->hi.at[k] &&
            a->margin.at[k] == b->margin.at[k];
  return same;
}

pt_status pt_history_note_outcome(pt_md *md) {
  pt_history *history = history_of(md);
  if (!history) return PT_OK;
  pt_tape *events = &history->events;
  PT_CARRY(events, md->step);
  if (pt_carried(events, !is_same_place(&md->box, &history->box))) {
    pt_carry_box(events, &md->box);
  } else if (pt_replays(md)) {
    const pt_box *last = &history->box;
    md->box.lo = last->lo, md->box.hi = last->hi, md->box.margin = last->margin;
    md->box.xy = last->xy, md->box.xz = last->xz, md->box.yz = last->yz;
  }
  history->box = md->box;
  /* A later c_ID[*] counts them. */
  for (int64_t k = 0; k < md->fixes.count; k++) {
    pt_module *fix = pt_module_at(&md->fixes, k);
    if (!fix->every) continue;
    const int64_t rows = pt_carried(events, fix->rows);
    if (rows > fix->rows) PT_PASS(pt_shape_values(md, fix, rows, fix->columns, false));
  }
  return check_events(md);
}
