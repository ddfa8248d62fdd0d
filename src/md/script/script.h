/* The interpreter. All ranks run the same commands. */
#pragma once

#include "md/script/source.h"
#include "md/script/variables.h"

/* Before a script runs, it is rehearsed: its variables and jumps are followed as far as they do not
 * depend on the simulation, and every other command is only checked. A fault in a line that may
 * never be reached gives a warning. */
typedef struct {
  bool guessed;       /* the present line has used a value that is not known yet */
  bool has_gaps;      /* variables or ids may exist that the rehearsal has not seen */
  bool may_skip_jump; /* a variable may have run out */
  bool has_warned;
  int doubts;   /* above 0 while the present command may never be reached */
  int jumps;    /* backwards, or to other files */
  pt_list ids;  /* that the script has given so far, also if it has taken them back */
  bool goes_on; /* after a fault, which it counts, and prints if there is a stream */
  int64_t faults;
  FILE *fault_stream;
} pt_rehearsal;

/* Starts as {0}. */
typedef struct {
  pt_list variables;       /* of pt_variable */
  pt_source *source;       /* the innermost that is being read */
  int depth;               /* of includes and conditions */
  bool skips_jump;         /* a variable has just run out */
  bool failure_is_placed;  /* the message names a file and a line already */
  pt_rehearsal *rehearsal; /* during one */
} pt_script;

/* Rehearses a script, and then runs it. */
pt_status pt_script_run(pt_md *md, pt_source *source);

/* Only rehearses it, and lists every fault. */
pt_status pt_script_check(pt_md *md, const pt_source *source, FILE *faults);

/* Local, in a rehearsal. `kind` is the command that gives the id, or another constant text. */
pt_status pt_note_id(const pt_md *md, const char *kind, const char *name);
bool pt_was_given(const pt_md *md, const char *kind, const char *name);

/* In a rehearsal. For a file that the script will write, and may then read. If it `grows`, it may
 * be appended to. */
pt_status pt_foresee_output(pt_md *md, const char *path, bool grows);

/* For the commands include and if. */
pt_status pt_script_include(pt_md *md, pt_source *source);
pt_status pt_script_do(pt_md *md, const char *line);
