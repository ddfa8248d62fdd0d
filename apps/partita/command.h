/* What main.c does for every subcommand, and what each must bring. */
#pragma once

#include <partita/report.h>

#include "options.h"

enum { MAX_FIELDS = 24 };

/* One run of a subcommand. All ranks make the same calls. */
typedef struct {
  pt_context *ctx;
  const char *operand;
  const char *summary_path; /* or NULL */
  bool prints;              /* this is rank 0, and it was not told to be quiet */
  size_t field_count;
  pt_field fields[MAX_FIELDS]; /* for the summary; their text must outlive the run */
  pt_field *cells;             /* of its table */
} invocation;

typedef struct {
  const char *name;
  const char *operand; /* as the help calls it, in [] if it is optional; or NULL */
  const char *purpose, *details;
  const option *options;
  pt_status (*run)(invocation *call); /* a failure's message is complain()'s, or the library's */
} command;

extern const command CG_COMMAND, MD_COMMAND, NEURO_COMMAND, QMC_COMMAND, INFO_COMMAND;

/* For the arguments of `partita plot`. Returns only if that fails, and has then said why. */
void become_plotter(char **argv);

/* Keeps the first message, which rank 0 prints at the end. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

void add_integer(invocation *call, const char *name, int64_t value);
void add_real(invocation *call, const char *name, double value);
void add_text(invocation *call, const char *name, const char *value);

/* Gives its cells, to be filled row by row; or NULL, with a complaint. A summary has one at most.
 */
pt_field *add_table(invocation *call, const char *name, int64_t rows, int64_t columns);

/* Copies it, because the summary is written after the solver is gone. May be NULL. */
void add_digest(invocation *call, const char *digest);

/* Collective. Refuses an output that would overwrite another file. Either may be NULL. */
pt_status check_distinct(const char *output, const char *other);

/* Collective. Refuses another file of the run that is a checkpoint too. It may be NULL. */
pt_status check_apart_from_checkpoints(const char *path);

/* Local. Ranks, threads and devices, as a line. */
void print_placement(const pt_context *ctx);

/* Collective. The table of times and rates. */
void print_report(const invocation *call);
