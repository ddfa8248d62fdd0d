/* The commands of the script language. */
#pragma once

#include "md/md.h"
#include "md/script/usage.h"

typedef enum { PT_ANY_TIME, PT_BEFORE_BOX, PT_AFTER_BOX, PT_ALSO_IN_REHEARSAL } pt_command_time;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tables leave out the last fields. */
typedef struct {
  const char *name;
  const char *usage; /* as usage.h describes it */
  pt_command_time when;
  pt_status (*run)(pt_md *md, pt_args *args); /* NULL for a hint */
  pt_status (*check)(pt_args *args);          /* local: what the usage cannot say; or NULL */
  bool only_moves_atoms; /* or the box and the step, or writes them; so a replay skips it */
} pt_command;

/* Each ends with {0}. */
extern const pt_command PT_FLOW_COMMANDS[], PT_SETTING_COMMANDS[], PT_BOX_COMMANDS[],
    PT_ATOM_COMMANDS[], PT_SELECTION_COMMANDS[], PT_VELOCITY_COMMANDS[], PT_FORCE_FIELD_COMMANDS[],
    PT_MODULE_COMMANDS[], PT_THERMO_COMMANDS[], PT_DUMP_COMMANDS[], PT_RUN_COMMANDS[],
    PT_LATTICE_COMMANDS[], PT_REGION_COMMANDS[], PT_DATA_COMMANDS[];

/* Local. Finds the command that the words name, and checks them. */
pt_status pt_check_command(pt_args *args, const pt_command **command);

/* Local. Takes a style's name, without an accelerator's suffix. */
pt_name pt_take_style(pt_args *args);

/* Local. The failure for a style that no table has. */
pt_status pt_no_such_style(const char *kind, const char *name);
