/* fix print: a line of text at every so many steps. */
#include "md/fixes/sampling.h"
#include "md/script/words.h"

typedef struct {
  pt_module module;
  int64_t interval;
  char *text;
  bool shows;
  pt_journal file;
} printer;

static pt_status create(pt_md *md, pt_module *module, pt_args *args) {
  printer *self = (printer *)module;
  self->interval = pt_take_whole(args, "an interval", 1, INT64_MAX);
  self->shows = pt_switch_or(args, "screen", true);
  PT_PASS(args->status);
  PT_PASS(pt_agree(md->ctx, pt_copy_text(&self->text, pt_peek(args))));
  PT_PASS(pt_open_report(md, args, &self->file));
  if (!pt_write_own_title(&self->file, args, "title"))
    pt_journal_print(&self->file, "# Fix print output for fix %s\n", module->id.text);
  return pt_journal_flush(md->ctx, &self->file);
}

static void destroy(pt_md *md, pt_module *module) {
  (void)md;
  pt_free(((printer *)module)->text);
  pt_journal_close(&((printer *)module)->file);
}

static pt_status print(pt_md *md, pt_module *module) {
  const printer *self = (const printer *)module;
  pt_list line = {0};
  if (md->step % self->interval) return PT_OK;
  const pt_status status = pt_substitute(md, self->text, &line);
  if (status == PT_OK && self->shows) pt_console_print(md, "%s\n", (const char *)line.items);
  if (status == PT_OK) pt_journal_print(&self->file, "%s\n", (const char *)line.items);
  pt_list_free(&line);
  return status == PT_OK ? pt_journal_flush(md->ctx, &self->file) : status;
}

const pt_module_style PT_FIX_PRINT = {
    "print",         "%N $TEXT { file|append $FILE | screen ?yes/no | title $TEXT }",
    sizeof(printer), create,
    destroy,         .at = {[PT_RUN_BEGINS] = print, [PT_END_OF_STEP] = print}};
