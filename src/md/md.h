/* The inside of a simulation. All ranks hold the same, apart from the atoms. Unless it says
 * otherwise, a function that takes a pt_md is collective and gives all ranks the same status. */
#pragma once

#include <partita/md.h>

#include "comm/collective.h"
#include "md/bonded/bonded.h"
#include "md/model/lattice.h"
#include "md/model/motion.h"
#include "md/model/styles.h"
#include "md/output/console.h"
#include "md/output/thermo.h"
#include "md/pairs/pair.h"
#include "md/part.h"
#include "md/script/history.h"
#include "md/script/script.h"
#include <partita/digest.h>

#define PT_LAST_STEP ((int64_t)1 << 53) /* so that formulas can hold every step */
enum { PT_MOST_GROUPS = 32, PT_MOST_TYPES = 1 << 15 };

typedef struct {
  double skin;
  int64_t every, delay;
  bool check, once;
  pt_list excluded; /* of int[2]: pairs of types that do not interact */
  pt_exclusions exclusions;
} pt_neighbor_settings;

/* What the forces' kernels add up, if they are asked to. */
typedef struct {
  unsigned known;
  double vdwl, coulomb, bonded[PT_BONDED_KINDS], tail;
  double pair_virial[PT_TENSOR], bonded_virial[PT_BONDED_KINDS][PT_TENSOR];
} pt_tally;

/* What the command `clear` leaves. */
typedef struct {
  double host_share;
  pt_console console;
  pt_script script;
  pt_history history;
  pt_md_info state;
  pt_list skipped; /* of pt_name: what has been skipped with a warning */
  char digest[PT_DIGEST_TEXT_SIZE];
  pt_md_atoms atoms_read;
  pt_buffer arrays_read[3];
} pt_session;

/* What the command `restart` has set. */
typedef struct {
  int64_t every;  /* or 0 */
  char *paths[2]; /* taken in turn, if there is a second */
  int64_t written;
} pt_restart_plan;

typedef struct pt_engine pt_engine;
typedef struct pt_minimizer pt_minimizer;

struct pt_md {
  pt_context *ctx;
  pt_session session;

  const pt_units *units;
  const pt_atom_style *atom_style;
  bool has_box;
  pt_box box;
  pt_lattice lattice;
  pt_list regions;                /* of pt_region */
  pt_name groups[PT_MOST_GROUPS]; /* the first is "all" */
  int types;
  double *masses;  /* by type, from 1; 0 while it is not set */
  pt_name *labels; /* likewise */
  int term_types[PT_TERM_KINDS];
  pt_name *term_labels[PT_TERM_KINDS]; /* likewise; or NULL */

  int64_t atoms;
  int special_depth; /* of the column of specials; -1 if it is out of date */
  pt_part store;     /* holds this rank's atoms between runs */
  pt_sums *store_sums;
  pt_findings store_findings;
  /* Where the atoms are now: the store, or the engine's parts. */
  pt_part *parts;
  int part_count;
  pt_sums *sums;
  pt_engine *engine; /* during a run */
  int64_t changes;   /* goes up whenever atoms may have changed */

  pt_pair_setup pair;
  pt_bonded_setup bonded[PT_BONDED_KINDS];
  pt_special_weights special;
  bool needs_term[PT_MARKS]; /* as pt_find_specials takes it */
  pt_flow flow;
  pt_neighbor_settings neighbor;
  pt_tally tally;

  pt_list fixes, computes; /* of pt_module *, in the order of their commands */
  pt_list dumps;           /* of pt_dump */
  pt_list legacies;        /* of pt_legacy */
  pt_restart_plan restarts;
  pt_thermo thermo;
  const pt_minimizer *minimizer;

  int64_t step, first_step, last_step; /* the last two of the latest run */
  double timestep;
  double run_started; /* by pt_now(), once its steps have begun; else 0 */

  double time_then; /* the time at `step_then`, since when the time step has been the same */
  int64_t step_then;
};

/* Sets all but the context and the session to how a script finds them. */
pt_status pt_md_reset(pt_md *md);

/* Local. Frees the same. */
void pt_md_release(pt_md *md);

/* Gives the box its atom types, and the store its columns. */
pt_status pt_md_open_box(pt_md *md, int types);

/* Local. Undoes that, and all that was set for those types. */
void pt_md_close_box(pt_md *md);

/* Local. Refuses more atoms than the memory can hold. */
pt_status pt_check_room_for_atoms(const pt_md *md, double atoms);

/* After atoms were made or deleted. */
void pt_recount(pt_md *md);

/* Between runs. How many ids, molecule ids and places in lmp's storage lie up to the last in use.
 */
enum { PT_ID_SPAN, PT_MOLECULE_SPAN, PT_SEQUENCE_SPAN, PT_SPANS };
void pt_find_spans(pt_md *md, int64_t spans[PT_SPANS]);

/* Between runs. Wraps atoms and shrinks the box as a rebuild does, but loses no atom. */
void pt_fit_box(pt_md *md);

/* Local. Takes a type and its label, for atoms if `kind` is PT_ATOM_KIND and else for terms. */
enum { PT_ATOM_KIND = -1 };
pt_status pt_take_new_label(pt_md *md, int kind, pt_args *args);

/* Local. Either may be none. */
static inline int pt_types_of(const pt_md *md, int kind) {
  return kind == PT_ATOM_KIND ? md->types : md->term_types[kind];
}
static inline const pt_name *pt_labels_of(const pt_md *md, int kind) {
  return kind == PT_ATOM_KIND ? md->labels : md->term_labels[kind];
}

/* Local. Takes the words of a mass command. */
pt_status pt_set_mass(pt_md *md, pt_args *args);

/* Local. Refuses to go on while a type has none. */
pt_status pt_need_masses(const pt_md *md);

/* Local. */
static inline double pt_time_of(const pt_md *md) {
  return md->time_then + (double)(md->step - md->step_then) * md->timestep;
}

/* Local. Goes from `first` to `last` over the present run. */
static inline double pt_ramp(const pt_md *md, double first, double last) {
  if (md->step == md->first_step) return first;
  const double done = (double)(md->step - md->first_step);
  return first + done / (double)(md->last_step - md->first_step) * (last - first);
}
