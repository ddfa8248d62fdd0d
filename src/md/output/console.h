/* The screen and the log. */
#pragma once

#include <partita/md.h>

#include "io/journal.h"

typedef struct {
  FILE *screen; /* on rank 0; or NULL */
  pt_journal log, screen_file;
  bool echoes_to_screen, echoes_to_log;
} pt_console;

/* Local. To both. */
void pt_console_print(const pt_md *md, const char *format, ...) PT_PRINTF(2, 3);

/* Local. To the context's stream of warnings, and to the log. */
void pt_console_warn(const pt_md *md, const char *format, ...) PT_PRINTF(2, 3);

/* Local. Warns that something has no effect, unless it has done so before. */
pt_status pt_console_skip(pt_md *md, const char *what);

/* Local. A line of the script. */
void pt_console_echo(const pt_md *md, const char *line);

/* Sends to a file what would go to the screen. */
pt_status pt_console_open_screen(pt_md *md, const char *path);

/* Closes the log, and opens another unless `path` is "none". */
pt_status pt_console_open_log(pt_md *md, const char *path, bool append);

pt_status pt_console_flush(pt_md *md);
