/* What exists only during a run: the atoms on their parts, with ghosts and lists. */
#pragma once

#include "comm/halo.h"
#include "comm/route.h"
#include "md/engine/domain.h"
#include "md/md.h"

/* An own atom's image that some part needs as a ghost. */
typedef struct {
  int32_t atom;
  int16_t shift[3];
} pt_ghost_source;

typedef struct {
  int peer;
  pt_list sources; /* of pt_ghost_source */
} pt_consignment;

/* Beside each part. */
typedef struct {
  pt_part *part;
  const pt_place *place;
  int number; /* over all ranks */
  pt_buffer masses, findings;
  pt_buffer scratch, staged; /* for any one task */

  pt_sites sites;
  pt_buffer origins; /* positions at the last rebuild */
  pt_list_rules rules;

  pt_list leavers, records, arrivals; /* on the host, during a migration */
  pt_list consignments;               /* of pt_consignment */
  pt_list offer;                      /* of pt_halo_item */
  pt_buffer sources;                  /* of pt_ghost_source, in the order of the offer */

  pt_full_list full;
  pt_half_list half;
  pt_buffer sites_then; /* at the last rebuild, if a compute looks for pairs */
  pt_full_list sighted;
  double sighted_cutoff; /* or -1 if that list is from before the last rebuild */
  /* For each term of each atom, as int32_t: its type, and its members' sites. */
  pt_buffer members[PT_BONDED_KINDS];
  pt_buffer heads, links; /* a hash table from ids to sites */

  pt_buffer reaches2, coefficients, tables, bonded_coefficients[PT_BONDED_KINDS];
  pt_buffer force_sums, density_sums, tallies; /* in fixed point */
} pt_workspace;

/* When a tally was last asked for, and how long after the time before. */
typedef struct {
  int64_t step, interval;
} pt_demand;

struct pt_engine {
  pt_domain domain;
  pt_workspace *work;
  pt_halo *halo;
  pt_halo_offer *offers;
  double **exchanged; /* for each part, the array that the halo fills */
  pt_route migrants;

  pt_frame frame;
  double reach;       /* of the lists: the cutoff and the skin */
  double sight;       /* the furthest that lists or computes look */
  double ghost_reach; /* no less; it grows where bonded partners are often beyond it */
  bool bonded, has_watchers;
  pt_pair_tables pair;
  pt_special_weights special;
  unsigned dropped_marks;

  pt_box box_then; /* at the last rebuild */
  int64_t age;     /* steps since then */
  int64_t rebuilds, cut_at;
  bool must_rebuild; /* at the next step, whatever the schedule */
  double fair_load;  /* of the fullest part just after the last cut, where 1 is its share */

  pt_scales scales;
  bool scales_settled, warned_of_scale;
  pt_demand demands[2]; /* for the energy, and for the virial */

  struct {
    pt_timer *pair, *bonded, *lists, *migrate, *ghosts, *members, *sites;
  } timers;
};

/* Deals the store's atoms out to parts, and builds their lists. Computes may look for pairs up to
 * `sight` apart. Whatever the status, call pt_engine_stop. */
pt_status pt_engine_start(pt_md *md, double sight);

/* Brings the atoms back into the store. Gives `status`, or else its own. */
pt_status pt_engine_stop(pt_md *md, pt_status status);

/* After atoms have moved: makes their sites, or else says that pt_rebuild is due. That is when the
 * script's schedule says so, or with `eager` as soon as the skin is used up. */
bool pt_engine_follow(pt_md *md, bool eager);
pt_status pt_rebuild(pt_md *md);

/* Local. For a restart, after the atoms and the box were put forward from the last rebuild. */
void pt_engine_catch_up(pt_md *md);

/* Sets the forces, and the tallies that are `wanted` or likely to be. */
pt_status pt_compute_forces(pt_md *md, unsigned wanted);

/* Makes sure of tallies for the last forces, or refuses. Also for use between runs. */
pt_status pt_need_tally(pt_md *md, unsigned wanted);

/* After pair coefficients have changed, but no cutoff. */
pt_status pt_engine_update_pairs(pt_md *md);

/* The parts of a tally. */
enum { PT_PAIR_PART = 1, PT_BOND_PART = 2, PT_ANGLE_PART = 4 };

/* Sets a column to each atom's share of the energy, or if it is PT_TENSOR wide, of the virial. */
pt_status pt_tally_atoms(pt_md *md, unsigned parts, int column);

/* Local. A full list for a compute. Like the forces' list, it has the pairs that were within the
 * cutoff and the skin at the last rebuild. With 0, the cutoffs are the pair style's. */
pt_status pt_sighted_rows(pt_md *md, pt_workspace *work, double cutoff, pt_rows *rows);

/* Within the engine. */

typedef pt_status pt_workspace_task(pt_md *md, pt_workspace *work);

/* Local. Runs a task for every part at once. `timer` may be NULL. */
pt_status pt_on_workspaces(pt_md *md, pt_workspace_task *task, pt_timer *timer);

/* Between the store and the parts. The first cuts the box anew, and the second is local. */
pt_status pt_deal_atoms(pt_md *md);
pt_status pt_collect_atoms(pt_md *md);

/* Wraps positions, shrinks the box, deals with lost atoms, and hands atoms to their new owners. */
pt_status pt_migrate(pt_md *md);

/* Wraps the store's atoms, which may be anywhere. */
pt_status pt_wrap_store(pt_md *md);

/* Local. Lists the ghosts that a part must send, by their distance from other bricks. */
pt_status pt_consign_border(pt_md *md, pt_workspace *work);

/* Local. Adds one more. */
pt_status pt_consign(pt_workspace *work, int peer, pt_ghost_source source);

/* First agrees on `status`. Gives every part the ghosts that are consigned to it. */
pt_status pt_deliver_ghosts(pt_md *md, pt_status status);

/* Bring the ghosts' sites, or their values, up to date. The tasks' arguments are `md`. */
void pt_exchange_sites(pt_md *md, pt_halo_tasks tasks);
void pt_exchange_values(pt_md *md, pt_halo_tasks tasks);

/* Finds the members of every bond and angle among the sites, with more ghosts if need be. */
pt_status pt_find_members(pt_md *md);

/* Consigns the images that terms lack. Members that were not found are -1. */
pt_status pt_consign_far_members(pt_md *md);

/* Local. */
static inline bool pt_has_triplets(const pt_md *md) {
  return md->pair.style && md->pair.style->triplets;
}

/* Local. Else its forces come from a half list. */
static inline bool pt_uses_full_list(const pt_md *md, const pt_workspace *work) {
  return pt_is_device(work->place) || pt_has_triplets(md);
}

/* Local. */
static inline bool pt_kind_acts(const pt_md *md, int kind) {
  return md->bonded[kind].style && md->store.atoms.widths[PT_TERMS + kind] > 0;
}
