#include "md/script/history.h"

#include "base/hash.h"
#include "io/checkpoint.h"
#include "io/stream.h"
#include "md/modules/module.h"
#include "md/script/formula.h"

typedef struct {
  uint64_t key;
  uint64_t hash; /* of what was last written; or 0 */
} output;

/* What happens within a run is not replayed. */
static pt_history *history_of(pt_md *md) {
  return md->ctx->checkpoints && !md->session.script.rehearsal && !md->engine ? &md->session.history
                                                                              : NULL;
}

bool pt_replays(const pt_md *md) { return md->session.history.events.is_read; }

void pt_history_carry(pt_history *history, pt_tape *tape) {
  if (history->events.status != PT_OK) tape->status = history->events.status;
  pt_carry_list(tape, &history->events.words, sizeof(uint64_t));
  pt_carry_list(tape, &history->written, sizeof(output));
}

pt_status pt_history_begin(pt_md *md) {
  pt_snapshot *shot = pt_restart_of(md->ctx);
  if (!shot) return PT_OK;
  PT_PASS(pt_restart_begin(md->ctx, "md"));
  pt_history_carry(&md->session.history, &shot->tape);
  md->session.history.events.is_read = md->session.history.is_restarted = true;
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

static output *find_output(const pt_md *md, const char *path) {
  const pt_list *written = &md->session.history.written;
  const uint64_t key = path ? pt_hash_word(0, pt_span_of(path)) : 0;
  for (int64_t k = written->count - 1; k >= 0 && path; k--)
    if (((output *)written->items)[k].key == key) return (output *)written->items + k;
  return NULL;
}

bool pt_history_has_written(const pt_md *md, const char *path) { return find_output(md, path); }

static pt_status hash_output(pt_md *md, const char *path, uint64_t *hash) {
  PT_PASS(pt_agree(md->ctx, md->ctx->rank == 0 ? pt_hash_file(path, hash) : PT_OK));
  pt_broadcast(md->ctx, hash, sizeof *hash);
  return PT_OK;
}

/* The killed job may have got further, and written it again. */
static pt_status check_output(pt_md *md, const char *path, const output *then) {
  uint64_t now = 0;
  if (!then || !then->hash || !md->session.history.is_restarted || pt_replays(md)) return PT_OK;
  PT_PASS(hash_output(md, path, &now));
  if (now == then->hash) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "%s was written again after the checkpoint; put back the file of then, or give "
                 "the script a new name for each turn",
                 path);
}

pt_status pt_history_confirm(pt_md *md, const char *path, uint64_t hash) {
  pt_history *history = history_of(md);
  if (!history) return PT_OK;
  const output *written = find_output(md, path);
  PT_PASS(check_output(md, path, written));
  if (written) pt_carried(&history->events, 0);
  else pt_carry_same(&history->events, hash);
  return check_events(md);
}

pt_status pt_history_confirm_file(pt_md *md, const char *path) {
  uint64_t hash = 0;
  if (history_of(md) && !find_output(md, path)) PT_PASS(hash_output(md, path, &hash));
  return pt_history_confirm(md, path, hash);
}

pt_status pt_history_keep_words(pt_md *md, pt_list *words) {
  pt_history *history = history_of(md);
  if (!history) return PT_OK;
  pt_carry_list(&history->events, words, sizeof(uint64_t));
  return check_events(md);
}

static void carry_text(pt_list *text, pt_tape *tape) {
  const int64_t length = pt_carried(tape, text->count), words = length / 8 + 1;
  if (tape->status == PT_OK) tape->status = pt_list_reserve(text, 8 * words, 1);
  if (tape->status != PT_OK) return;
  text->count = length;
  memset((char *)text->items + length, 0, (size_t)(8 * words - length));
  pt_carry_words(tape, text->items, words);
}

pt_status pt_history_confirm_script(pt_md *md, pt_source *source) {
  pt_history *history = history_of(md);
  const char *text = source->text.items ? source->text.items : "";
  if (!history) return PT_OK;
  PT_PASS(pt_history_confirm(md, source->name,
                             pt_hash_word(0, (pt_span){text, text + source->text.count})));
  if (pt_carried(&history->events, pt_history_has_written(md, source->name)))
    carry_text(&source->text, &history->events);
  return check_events(md);
}

void pt_history_note_line(pt_md *md, const char *line) {
  pt_history *history = history_of(md);
  if (history) history->lines = pt_hash_word(history->lines, pt_span_of(line));
}

pt_status pt_history_note_output(pt_md *md, const char *path, bool is_whole) {
  if (!md->ctx->checkpoints || pt_replays(md)) return PT_OK;
  const output fresh = {pt_hash_word(0, pt_span_of(path))};
  if (!find_output(md, path))
    PT_PASS(pt_agree(md->ctx, PT_APPEND(&md->session.history.written, fresh)));
  if (md->session.script.rehearsal) return PT_OK;
  uint64_t *hash = &find_output(md, path)->hash;
  *hash = 0;
  return is_whole ? hash_output(md, path, hash) : PT_OK;
}

/* Its dimension is the script's to set. */
void pt_carry_box(pt_tape *tape, pt_box *box) {
  PT_CARRY(tape, box->lo);
  PT_CARRY(tape, box->hi);
  PT_CARRY(tape, box->xy);
  PT_CARRY(tape, box->xz);
  PT_CARRY(tape, box->yz);
  PT_CARRY(tape, box->margin);
  PT_CARRY(tape, box->least);
  PT_CARRY_NARROW(tape, box->triclinic);
  for (int k = 0; k < 6; k++) PT_CARRY_NARROW(tape, box->faces[k / 2][k % 2]);
}

static bool is_same_place(const pt_box *a, const pt_box *b) {
  bool same = a->xy == b->xy && a->xz == b->xz && a->yz == b->yz && a->triclinic == b->triclinic &&
              memcmp(a->faces, b->faces, sizeof a->faces) == 0;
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
    md->box.triclinic = last->triclinic;
    memcpy(md->box.faces, last->faces, sizeof last->faces);
  }
  history->box = md->box;
  /* A later c_ID[*] counts them. */
  for (int64_t k = 0; k < md->fixes.count; k++) {
    pt_module *fix = pt_module_at(&md->fixes, k);
    if (!fix->every) continue;
    const int64_t rows = pt_carried(events, fix->rows);
    if (rows != fix->rows) PT_PASS(pt_shape_values(md, fix, rows, fix->columns, false));
  }
  return check_events(md);
}
