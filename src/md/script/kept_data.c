/* What read_data leaves, other than atoms. A replay takes it from the history, since the script may
 * have rewritten the file since. */
#include "io/shared.h"
#include "md/formats/system_tape.h"

pt_status pt_history_keep_data(pt_md *md) {
  return md->ctx->checkpoints ? pt_carry_system(md, &md->session.history.events) : PT_OK;
}

pt_status pt_history_replay_data(pt_md *md, const char *path) {
  pt_shared_file file = {0};
  pt_status status = PT_OK;
  if (!pt_history_has_written(md, path)) {
    pt_span line = pt_span_of("");
    status = pt_shared_open(md->ctx, &file, path);
    while (status == PT_OK && line.begin) status = pt_shared_line(&file, &line);
    pt_shared_close(&file);
  }
  PT_PASS(status);
  PT_PASS(pt_history_confirm(md, path, file.hash));
  return pt_history_keep_data(md);
}
