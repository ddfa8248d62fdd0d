/* Fixes and computes. Both are modules: they act at some stages of a step, or give values. */
#pragma once

#include "md/md.h"

typedef enum {
  PT_BEFORE_RUN, /* the atoms are still in the store */
  PT_RUN_BEGINS, /* the first forces are there; not for a minimisation */
  PT_FIRST_HALF,
  PT_AFTER_DRIFT,
  PT_BEFORE_REBUILD,
  PT_BEFORE_FORCES, /* also before a run's first */
  PT_AFTER_FORCES,  /* likewise */
  PT_SECOND_HALF,
  PT_END_OF_STEP,
  PT_STAGES
} pt_stage;

typedef struct pt_module pt_module;
typedef pt_status pt_hook(pt_md *md, pt_module *module);

/* Any function may be NULL. */
typedef struct {
  const char *name;
  const char *usage; /* of the words after the style, as usage.h describes it */
  size_t size;       /* of the style's struct, which starts with a pt_module; or 0 for just that */
  pt_status (*create)(pt_md *md, pt_module *module, pt_args *args);
  void (*destroy)(pt_md *md, pt_module *module); /* local; also after `create` has failed */
  pt_hook *at[PT_STAGES];
  void (*adopt)(pt_md *md, pt_module *module, int64_t first); /* local: for new atoms */
  pt_hook *measure;                                           /* brings the values up to date */
  /* Local. For a checkpoint: all that changes after `create`, but for the values. */
  void (*carry)(pt_md *md, pt_module *module, pt_tape *tape);
  bool changes_box, needs_virial, acts_in_minimize, has_energy, is_thermometer, is_thermostat;
  bool needs_lists;      /* to measure; so between runs it has the values of the last step */
  bool has_varying_rows; /* and past them, zeros */
  bool couples;          /* its scalar is the energy that it has taken out of the atoms */
  bool is_inherited;     /* its state goes into the files of write_restart */
} pt_module_style;

struct pt_module {
  const pt_module_style *style;
  pt_name id;
  uint32_t group;
  const pt_module *owner; /* the fix that made this compute; or NULL */
  pt_name thermometer;    /* the compute whose temperature it uses; or "" */
  bool counts_energy;     /* its scalar is part of the potential energy */
  double sight;           /* how far it looks for pairs */

  uint32_t other_group; /* that it names among its words; or 0 */
  unsigned box_parts;   /* that it changes, as bits in the order of a tensor */
  int column;           /* of the atoms, for its own use; or 0 */

  bool has_atom_values; /* in that column */
  int atom_columns;     /* 0 for one value without an index */
  bool has_scalar;
  pt_quantity scalar;
  int64_t rows, columns; /* a vector has 0 columns */
  pt_list values;        /* of pt_quantity, row after row */
  int64_t every;         /* in a run it has values only at multiples of this step; or 0 */
  int64_t measured_at;   /* md->changes then */
  bool is_being_measured;
};

static inline pt_module *pt_module_at(const pt_list *modules, int64_t k) {
  return ((pt_module **)modules->items)[k];
}

/* The fixes, and then the computes. */
static inline int64_t pt_module_count(const pt_md *md) {
  return md->fixes.count + md->computes.count;
}
static inline pt_module *pt_any_module(const pt_md *md, int64_t k) {
  return k < md->fixes.count ? pt_module_at(&md->fixes, k)
                             : pt_module_at(&md->computes, k - md->fixes.count);
}

static inline pt_quantity *pt_module_value(const pt_module *module, int64_t row, int64_t column) {
  return (pt_quantity *)module->values.items + row * pt_max(module->columns, 1) + column;
}

/* Local, as are the next two. NULL for an unknown name. */
const pt_module_style *pt_find_fix_style(const char *name);
const pt_module_style *pt_find_compute_style(const char *name);
pt_status pt_need_module(const pt_md *md, bool fix, const char *id, pt_module **module);

/* Takes the words after the style. A fix replaces one of its id and style. */
pt_status pt_add_module(pt_md *md, bool fix, pt_module model, pt_args *args);

/* `word` is its one argument, or NULL. */
pt_status pt_add_compute(pt_md *md, pt_module model, const char *style, const char *word);

/* Adds a compute that belongs to a fix, and is named after it. */
pt_status pt_add_helper(pt_md *md, const pt_module *fix, const char *suffix, uint32_t group,
                        const char *style, const char *word, pt_name *id);

/* Local. An id that is not there is no error. */
void pt_remove_module(pt_md *md, bool fix, const char *id);
void pt_modules_destroy(pt_md *md);

/* Local. The state of all fixes and computes. */
void pt_modules_carry(pt_md *md, pt_tape *tape);

/* Gives it a vector or an array. New values are zero. */
pt_status pt_shape_values(pt_md *md, pt_module *module, int64_t rows, int64_t columns,
                          bool extensive);

/* Gives it a column of so many words, which starts as zeros. */
pt_status pt_give_column(pt_md *md, pt_module *module, int64_t width);
/* The same for `count` values that others can refer to. */
pt_status pt_give_atom_values(pt_md *md, pt_module *module, int64_t count);

/* Local. Its column, in a kernel. */
static inline void *pt_column_of(const pt_module *module, const pt_view *atoms) {
  return atoms->table->columns[module->column].data;
}

/* Local. Sets a vector's values. */
void pt_set_values(pt_module *module, const double *values);

pt_status pt_measure(pt_md *md, pt_module *module);
