/* Molecular dynamics from LAMMPS's script language. docs/md.md lists the commands. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A simulation: its atoms, spread over the ranks, and all that commands have set. */
typedef struct pt_md pt_md;

typedef struct {
  size_t size;
  FILE *screen;            /**< where rank 0 prints thermo tables and the like. Default: nowhere */
  double host_share;       /**< of a rank's atoms, left to the host beside its devices; below 1 */
  const char *screen_path; /**< a file to take the place of `screen`, which a restart continues */
} pt_md_options;
#define PT_MD_OPTIONS(...) ((pt_md_options){.size = sizeof(pt_md_options), __VA_ARGS__})

/** Collective. `options` may be NULL. On failure `*out` is NULL. No log file is open at first. */
PT_API pt_status pt_md_create(pt_context *ctx, const pt_md_options *options, pt_md **out);

/** Collective. Accepts NULL. */
PT_API void pt_md_destroy(pt_md *md);

/** Collective. Runs the script that rank 0 finds at `path`, or with NULL on its standard input.
 * What the commands before a failure did stays done. */
PT_API pt_status pt_md_run_file(pt_md *md, const char *path);

/** Collective. Runs one command, or a script of several lines. All ranks give the same text.
 * Messages call it `name`, or with NULL name no place. */
PT_API pt_status pt_md_run_text(pt_md *md, const char *text, const char *name);

/** Collective. Reads a script as pt_md_run_file does, and runs none of it. Rank 0 prints a line to
 * `faults`, unless that is NULL, for each command that would be refused. Gives PT_ERR_INPUT if
 * there is any. */
PT_API pt_status pt_md_check_file(pt_md *md, const char *path, FILE *faults);

/** Local. Prints the form of each command and style, a line for each. */
PT_API void pt_md_print_commands(FILE *out);

/** Collective. Opens the log, as the command `log` does, whatever characters `path` has. */
PT_API pt_status pt_md_open_log(pt_md *md, const char *path);

/** Collective. Defines an index variable, as lmp's -var does. */
PT_API pt_status pt_md_define(pt_md *md, const char *name, const char *const *values, int count);

/** Collective. The value of a formula, such as "pe/atoms" or "c_msd[4]". */
PT_API pt_status pt_md_evaluate(pt_md *md, const char *formula, double *value);

/** Owned by the simulation. Fields are only ever appended. */
typedef struct {
  int64_t atoms;
  int64_t steps;           /**< of all runs and minimisations so far */
  int64_t neighbor_builds; /**< within those steps, as lmp counts them */
  const char *digest;      /**< of the step, the box and the atoms */
} pt_md_info;

/** Collective. The result holds until the next call on this simulation. */
PT_API const pt_md_info *pt_md_describe(pt_md *md);

/** One rank's atoms, by rising id. Owned by the simulation. Fields are only ever appended. */
typedef struct {
  int64_t count;
  const int64_t *ids;
  const int32_t *types;
  const double *positions, *velocities, *forces; /**< x, y and z of each atom */
  const int32_t *images;                         /**< likewise: box lengths travelled */
} pt_md_atoms;

/** Collective. Gives each rank a run of ids, in rank order. The result holds until the next call
 * on this simulation. */
PT_API pt_status pt_md_read_atoms(pt_md *md, const pt_md_atoms **out);

/** A caller's own atoms. Each rank gives any share of them. */
typedef struct {
  size_t size;
  int64_t count;
  const double *positions; /**< x, y and z of each atom, in the box or not */
  const int64_t *ids;      /**< unique, from 1 to 2^53. Default: counted from 1, in rank order */
  double cutoff;           /**< a pair at just this distance is listed */
  double lengths[3];       /**< of the box along x, y and z; 0 where it is not periodic */
  double tilts[3];         /**< xy, xz and yz, as in LAMMPS */
  int64_t partner_limit;   /**< the length of an atom's row in the next two arrays; or 0 */
  const int64_t *partners; /**< ids of bonded partners; 0 leaves a place empty */
  const uint8_t *marks;    /**< for each partner 1, 2 or 3: it is a 1-2, 1-3 or 1-4 partner */
} pt_md_points;
#define PT_MD_POINTS(...) ((pt_md_points){.size = sizeof(pt_md_points), __VA_ARGS__})

/** The neighbours of this rank's atoms. Atom k has the entries from starts[k] up to starts[k + 1],
 * ordered by id and then by separation. Each periodic image within the cutoff is an entry, also an
 * atom's own. Fields are only ever appended. */
typedef struct {
  int64_t count;
  const int64_t *starts;
  const int64_t *ids;
  const double *separations; /**< x, y and z from the atom to its neighbour */
  const uint8_t *marks;      /**< as given, for a partner's nearest image; else 0 */
} pt_md_neighbors;

/** Collective. Builds full neighbour lists, on the devices if there are any. */
PT_API pt_status pt_md_find_neighbors(pt_context *ctx, const pt_md_points *points,
                                      pt_md_neighbors **out);

/** Local. Accepts NULL. */
PT_API void pt_md_neighbors_destroy(pt_md_neighbors *neighbors);

#ifdef __cplusplus
}
#endif
