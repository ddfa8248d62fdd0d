/* The commands of the script language. */
#pragma once

#include "md/md.h"
#include "md/script/usage.h"

typedef enum { PT_ANY_TIME, PT_BEFORE_BOX, PT_AFTER_BOX } pt_command_time;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tables leave out the last fields. */
typedef struct {
  const char *name;
  const char *usage; /* as usage.h describes it */
  pt_command_time when;
  pt_status (*run)(pt_md *md, pt_args *args);      /* NULL for a hint */
  pt_status (*check)(pt_args *args);               /* local: what the usage cannot say; or NULL */
  pt_status (*rehearse)(pt_md *md, pt_args *args); /* in place of `run`; or NULL */
  bool only_moves_atoms;   /* or the box and the step, or writes them; so a replay skips it */
  void (*skip)(pt_md *md); /* local: what else it does, for a replay that skips it; or NULL */
} pt_command;

/* Each ends with {0}. */
extern const pt_command PT_FLOW_COMMANDS[], PT_SETTING_COMMANDS[], PT_BOX_COMMANDS[],
    PT_CREATION_COMMANDS[], PT_DELETION_COMMANDS[], PT_RENUMBERING_COMMANDS[],
    PT_DISPLACEMENT_COMMANDS[], PT_SET_COMMANDS[], PT_GROUP_COMMANDS[], PT_VELOCITY_COMMANDS[],
    PT_FORCE_FIELD_COMMANDS[], PT_MODULE_COMMANDS[], PT_THERMO_COMMANDS[], PT_DUMP_COMMANDS[],
    PT_RUN_COMMANDS[], PT_LATTICE_COMMANDS[], PT_REGION_COMMANDS[], PT_DATA_COMMANDS[];

/* Local. Finds the command that the words name, and checks them. */
pt_status pt_check_command(pt_args *args, const pt_command **command);

/* Local. Takes a style's name, without an accelerator's suffix. */
pt_name pt_take_style(pt_args *args);

/* Local. The failure for a style that no table has. */
pt_status pt_no_such_style(const char *kind, const char *name);

/* Local. The lines of pt_md_print_commands for the styles, and for those of dumps. */
void pt_print_styles(FILE *out);
void pt_print_dump_styles(FILE *out);

/* Local. */
pt_name pt_pair_usage(const pt_pair_style *style);

/* Local. Takes three words of p, f, s and m. */
void pt_take_boundary(pt_args *args, pt_box *box);

/* Local. The options PREFIXatom/types, PREFIXbond/types and so on, each 0 if it is not there. */
pt_status pt_take_type_counts(const pt_md *md, pt_args *args, const char *prefix,
                              int counts[1 + PT_TERM_KINDS]);

/* These are hints, since an atom's rows grow as they need to. */
#define PT_ROOM_USAGE                                                                              \
  "extra/bond/per/atom|extra/angle/per/atom|extra/dihedral/per/atom|extra/improper/per/"           \
  "atom|extra/special/per/atom %N"

/* A component of a vector that goes from `first` to `last`, from `lo` to `hi` along an axis. */
typedef struct {
  int component, axis;
  double first, last, lo, hi;
} pt_ramp_in_space;

/* Local, as is the next. The component is the last letter of the first word. */
pt_ramp_in_space pt_take_ramp(pt_args *args, pt_xyz units);

static inline double pt_ramp_at(const pt_ramp_in_space *ramp, pt_xyz position) {
  const double share =
      fmin(fmax((position.at[ramp->axis] - ramp->lo) / (ramp->hi - ramp->lo), 0), 1);
  return ramp->first + share * (ramp->last - ramp->first);
}
