/* The public calls on a simulation. Scripts read and print numbers in the C locale. */
#include "base/hash.h"
#include "base/log.h"
#include "base/options.h"
#include "md/md.h"
#include "md/model/spread.h"

pt_status pt_md_create(pt_context *ctx, const pt_md_options *options, pt_md **out) {
  pt_md_options chosen = PT_MD_OPTIONS(0);
  pt_md *md = NULL;
  *out = NULL;
  pt_status status = pt_options_read(&chosen, sizeof chosen, options, "pt_md_options");
  if (status == PT_OK && !(chosen.host_share >= 0 && chosen.host_share < 1))
    status = PT_FAIL(PT_ERR_INPUT, "the host's share cannot be %g; give from 0 to below 1",
                     chosen.host_share);
  if (status == PT_OK) status = PT_NEW(md, 1);
  status = pt_agree(ctx, status);
  if (status != PT_OK) {
    pt_free(md);
    return status;
  }
  if (chosen.host_share > 0 && ctx->devices == 0)
    pt_warn(ctx->log, "there is no device, so the host's share is all of the atoms");
  md->ctx = ctx;
  md->session.host_share = chosen.host_share;
  md->session.console = (pt_console){ctx->rank == 0 ? chosen.screen : NULL, .echoes_to_log = true};
  status = pt_md_reset(md);
  if (status == PT_OK) status = pt_history_begin(md);
  if (status == PT_OK && chosen.screen_path)
    status = pt_console_open_screen(md, chosen.screen_path);
  if (status == PT_OK) *out = md;
  else pt_md_destroy(md);
  return status;
}

void pt_md_destroy(pt_md *md) {
  if (!md) return;
  pt_session *session = &md->session;
  pt_md_release(md);
  pt_journal_close(&session->console.log);
  pt_journal_close(&session->console.screen_file);
  pt_history_destroy(&session->history);
  pt_list_free(&session->skipped);
  pt_variables_destroy(&session->script.variables);
  for (size_t k = 0; k < PT_COUNT_OF(session->arrays_read); k++)
    pt_buffer_destroy(&session->arrays_read[k]);
  pt_free(md);
}

static pt_status run_source(pt_md *md, pt_source *source, pt_status status) {
  locale_t callers = uselocale(pt_c_locale());
  if (status == PT_OK) status = pt_history_confirm_script(md, source);
  if (status == PT_OK) status = pt_script_run(md, source);
  if (status != PT_OK && status != PT_STOPPED)
    pt_journal_print(&md->session.console.log, "ERROR: %s\n", pt_error_message());
  uselocale(callers);
  pt_source_destroy(source);
  return status;
}

pt_status pt_md_run_file(pt_md *md, const char *path) {
  pt_source source = {0};
  return run_source(md, &source, pt_source_load(md->ctx, &source, path));
}

pt_status pt_md_run_text(pt_md *md, const char *text, const char *name) {
  pt_source source = {0};
  return run_source(md, &source, pt_source_from_text(md->ctx, &source, text, name));
}

pt_status pt_md_check_file(pt_md *md, const char *path, FILE *faults) {
  pt_source source = {0};
  locale_t callers = uselocale(pt_c_locale());
  pt_status status = pt_source_load(md->ctx, &source, path);
  if (status == PT_OK) status = pt_script_check(md, &source, md->ctx->rank == 0 ? faults : NULL);
  uselocale(callers);
  pt_source_destroy(&source);
  return status;
}

pt_status pt_md_open_log(pt_md *md, const char *path) {
  return pt_console_open_log(md, path, false);
}

pt_status pt_md_define(pt_md *md, const char *name, const char *const *values, int count) {
  pt_variable model = {.style = PT_INDEX};
  if (count < 1 || strlen(name) >= sizeof model.name.text)
    return PT_FAIL(PT_ERR_INPUT, "variable '%.96s' has no value, or too long a name; correct it",
                   name);
  snprintf(model.name.text, sizeof model.name.text, "%s", name);
  uint64_t hash = pt_hash_word(0, pt_span_of(name));
  for (int k = 0; k < count; k++) hash = pt_hash_word(hash, pt_span_of(values[k]));
  PT_PASS(pt_history_confirm(md, NULL, hash));
  return pt_agree(md->ctx, pt_define_variable(&md->session.script.variables, model, values, count));
}

pt_status pt_md_evaluate(pt_md *md, const char *formula, double *value) {
  locale_t callers = uselocale(pt_c_locale());
  const pt_status status = pt_history_evaluate(md, formula, value);
  uselocale(callers);
  return status;
}

const pt_md_info *pt_md_describe(pt_md *md) {
  const pt_view atoms = pt_view_of(&md->store);
  const pt_box *box = &md->box;
  pt_digest digest = {0};
  for (int64_t i = 0; i < atoms.count; i++) {
    const pt_identity who = atoms.identity[i];
    const int32_t *image = atoms.image[i].at;
    pt_digest_add(&digest, 0, 3 * who.id, atoms.position[i].at, 3);
    pt_digest_add(&digest, 1, 3 * who.id, atoms.velocity[i].at, 3);
    pt_digest_add(&digest, 2, 3 * who.id, atoms.force[i].at, 3);
    pt_digest_add(&digest, 3, 4 * who.id, (double[]){image[0], image[1], image[2], who.type}, 4);
  }
  if (md->ctx->rank == 0) {
    pt_digest_add(&digest, 4, 0, (double[]){(double)md->step, box->xy, box->xz, box->yz}, 4);
    pt_digest_add(&digest, 5, 0, box->lo.at, 3);
    pt_digest_add(&digest, 6, 0, box->hi.at, 3);
  }
  pt_digest_finish(md->ctx, digest, md->session.digest);
  md->session.state.atoms = md->atoms;
  md->session.state.digest = md->session.digest;
  return &md->session.state;
}

static pt_status lay_out(pt_md *md) {
  enum { IDS, TYPES, IMAGES };
  const pt_view atoms = pt_view_of(&md->store);
  pt_buffer *arrays = md->session.arrays_read;
  PT_PASS(pt_buffer_reserve(&arrays[IDS], &atoms.table->place, atoms.count, sizeof(int64_t)));
  PT_PASS(pt_buffer_reserve(&arrays[TYPES], &atoms.table->place, atoms.count, sizeof(int32_t)));
  PT_PASS(
      pt_buffer_reserve(&arrays[IMAGES], &atoms.table->place, 3 * atoms.count, sizeof(int32_t)));
  int64_t *ids = arrays[IDS].data;
  int32_t *types = arrays[TYPES].data, *images = arrays[IMAGES].data;
  for (int64_t i = 0; i < atoms.count; i++) {
    ids[i] = atoms.identity[i].id;
    types[i] = atoms.identity[i].type;
    memcpy(&images[3 * i], atoms.image[i].at, sizeof atoms.image[i].at);
  }
  md->session.atoms_read = (pt_md_atoms){atoms.count,
                                         ids,
                                         types,
                                         (const double *)atoms.position,
                                         (const double *)atoms.velocity,
                                         (const double *)atoms.force,
                                         images};
  return PT_OK;
}

pt_status pt_md_read_atoms(pt_md *md, const pt_md_atoms **out) {
  *out = NULL;
  if (pt_replays(md))
    return PT_FAIL(PT_ERR_INPUT, "the atoms cannot be read until the restart has reached its run");
  if (md->has_box) PT_PASS(pt_atoms_sort(md->ctx, &md->store.atoms, NULL, NULL));
  PT_PASS(pt_agree(md->ctx, lay_out(md)));
  *out = &md->session.atoms_read;
  return PT_OK;
}
