/* Networks of neurons from SONATA files. docs/neuro.md says what is read. */
#pragma once

#include <partita/forest.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A simulation: its cells, spread over the ranks, and its open output files. */
typedef struct pt_neuro pt_neuro;

/** A pulse of current, in nA and ms. */
typedef struct {
  double amplitude, delay, duration;
} pt_neuro_pulse;

/** NEURON's Import3d rounds a morphology's numbers to 8 digits, and the copy in older BMTK to 6.
 * That moves a rare spike by a step. */
typedef enum {
  PT_IMPORT3D_AUTO = 0, /**< from the config, as docs/neuro.md says */
  PT_IMPORT3D_NEURON = 1,
  PT_IMPORT3D_OLD_BMTK = 2,
} pt_import3d;

typedef struct {
  size_t size;
  const char *output_dir;      /**< Default: the config's; for a cell or a ring, "output" */
  const char *mechanisms_dir;  /**< of .mod files. Default: the config's */
  const pt_neuro_pulse *clamp; /**< for an SWC file. Default: 0.5 nA from 10 ms for 80 ms */
  double tstop;                /**< in ms. Default: the config's; for a cell or a ring, 100 */
  pt_ordering ordering;
  pt_import3d import3d;
  int32_t no_files;      /**< 1: write neither spikes nor reports */
  int32_t forget_spikes; /**< 1: do not keep spikes in memory for pt_neuro_read_spikes */
} pt_neuro_options;
#define PT_NEURO_OPTIONS(...) ((pt_neuro_options){.size = sizeof(pt_neuro_options), __VA_ARGS__})

/** Collective. `input` is a SONATA config, a file whose name ends in ".swc", or "ring:N" for the
 * built-in ring of N cells. `options` may be NULL. On failure `*out` is NULL. */
PT_API pt_status pt_neuro_create(pt_context *ctx, const char *input,
                                 const pt_neuro_options *options, pt_neuro **out);

/** Collective. Accepts NULL. */
PT_API void pt_neuro_destroy(pt_neuro *neuro);

/** Collective. Runs on to the step nearest `time`, but not past tstop; so INFINITY runs to the end,
 * where the output files are completed. Stops on the way change no result. After a failure the
 * simulation can still be read, but not run. */
PT_API pt_status pt_neuro_run(pt_neuro *neuro, double time);

/** Totals over all ranks. Owned by the simulation. Fields are only ever appended. */
typedef struct {
  int64_t cells; /**< without the virtual ones */
  int64_t sections, compartments;
  int64_t synapses, gap_junctions;
  int64_t steps, spikes; /**< so far */
  double time, dt, tstop;
  double length, area;       /**< of all sections, in um and um2 */
  double first_soma_voltage; /**< of the first cell that has a soma; NaN if none has */
  const char *digest;      /**< of the voltages, the mechanisms' states and the spikes; NULL if they
                              could not be read */
  pt_ordering ordering;    /**< the one in use */
  int32_t import3d_digits; /**< to which morphologies were rounded; 0 if they were not */
  const char *output_dir;  /**< NULL with no_files */
} pt_neuro_info;

/** Collective. Reads all state back for the digest, so it costs as much as many steps. The result
 * holds until the next call on this simulation. */
PT_API const pt_neuro_info *pt_neuro_describe(pt_neuro *neuro);

/** The spikes of this rank's cells so far, by time and then cell. Owned by the simulation. Fields
 * are only ever appended. */
typedef struct {
  int64_t count;
  const char *const *populations;
  const int64_t *node_ids;
  const double *times;
} pt_neuro_spikes;

/** Local. The result holds until the next call of this function. */
PT_API pt_status pt_neuro_read_spikes(pt_neuro *neuro, const pt_neuro_spikes **out);

/** This rank's cells, in the order of their files. Cell k has the compartments from starts[k] up to
 * starts[k + 1], by section id and then along the section; an IntFire1 cell has none. Owned by the
 * simulation. Fields are only ever appended. */
typedef struct {
  int64_t count;
  const char *const *populations;
  const int64_t *node_ids;
  const int64_t *starts;
  const double *voltages;     /**< in mV */
  const int32_t *section_ids; /**< of each compartment */
} pt_neuro_voltages;

/** Local. The result holds until the next call of this function. */
PT_API pt_status pt_neuro_read_voltages(pt_neuro *neuro, const pt_neuro_voltages **out);

/** Collective. The figures of an ordering for this network, with each part's cells ordered as on a
 * device. PT_ORDERING_AUTO means the one in use. */
PT_API pt_status pt_neuro_measure_ordering(pt_neuro *neuro, pt_ordering ordering,
                                           pt_ordering_figures *figures);

/** Collective. Compiles a folder's .mod files into the cache, so that later runs need no compiler.
 * Files that are not supported get a warning in the log, and are counted as refused. */
PT_API pt_status pt_neuro_compile(pt_context *ctx, const char *mechanisms_dir, int64_t *compiled,
                                  int64_t *refused);

#ifdef __cplusplus
}
#endif
