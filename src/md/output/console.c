#include "md/output/console.h"

#include <stdarg.h>

#include "base/log.h"
#include "md/md.h"

static FILE *screen_of(const pt_md *md) {
  return pt_replays(md) ? NULL : md->session.console.screen;
}

void pt_console_print(const pt_md *md, const char *format, ...) {
  FILE *const files[] = {screen_of(md), md->session.console.log.file};
  for (size_t k = 0; k < PT_COUNT_OF(files); k++) {
    va_list arguments;
    va_start(arguments, format);
    if (files[k]) vfprintf(files[k], format, arguments);
    va_end(arguments);
  }
}

void pt_console_warn(const pt_md *md, const char *format, ...) {
  char text[PT_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  pt_warn(md->ctx->log, "%s", text);
  pt_journal_print(&md->session.console.log, "WARNING: %s\n", text);
}

pt_status pt_console_skip(pt_md *md, const char *what) {
  pt_list *skipped = &md->session.skipped;
  const pt_source *source = md->session.script.source;
  pt_name name;
  for (int64_t k = 0; k < skipped->count; k++)
    if (pt_same(((const pt_name *)skipped->items)[k].text, what)) return PT_OK;
  if (source && source->name)
    pt_console_warn(md, "%s:%" PRId64 ": %s is skipped, here and from now on", source->name,
                    source->line, what);
  else pt_console_warn(md, "%s is skipped, here and from now on", what);
  snprintf(name.text, sizeof name.text, "%s", what);
  return PT_APPEND(skipped, name);
}

void pt_console_echo(const pt_md *md, const char *line) {
  const pt_console *console = &md->session.console;
  if (md->session.script.rehearsal) return;
  if (console->echoes_to_screen && screen_of(md)) fprintf(console->screen, "%s\n", line);
  if (console->echoes_to_log) pt_journal_print(&console->log, "%s\n", line);
}

pt_status pt_console_open_screen(pt_md *md, const char *path) {
  pt_console *console = &md->session.console;
  PT_PASS(pt_journal_open(md->ctx, &console->screen_file, path, false));
  console->screen = console->screen_file.file;
  return PT_OK;
}

pt_status pt_console_open_log(pt_md *md, const char *path, bool append) {
  pt_journal *log = &md->session.console.log;
  pt_path old;
  snprintf(old.text, sizeof old.text, "%s", log->path ? log->path : "");
  PT_PASS(pt_journal_finish(md->ctx, log, pt_console_flush(md)));
  if (*old.text) PT_PASS(pt_history_note_output(md, old.text, true));
  if (pt_same(path, "none")) return PT_OK;
  PT_PASS(pt_history_note_output(md, path, false));
  PT_PASS(pt_journal_open(md->ctx, log, path, append));
  log->may_be_continued = true;
  return PT_OK;
}

pt_status pt_console_flush(pt_md *md) {
  PT_PASS(pt_journal_flush(md->ctx, &md->session.console.screen_file));
  if (md->session.console.screen) fflush(md->session.console.screen);
  return pt_journal_flush(md->ctx, &md->session.console.log);
}
