/* Formulas of variables, of $(...) and of conditions. */
#pragma once

#include "md/output/columns.h"
#include "md/script/operations.h"

enum { PT_FORMULA_STEPS = 512 };

typedef struct {
  pt_opcode code;
  uint32_t source; /* a property's, or the column, or the group */
  int32_t offset;  /* the axis, or the place in a row */
  int32_t width;   /* of the column; this and `values` are set for each part */
  union {
    double number;
    const double *values;
  };
} pt_formula_step;

/* A formula in postfix order. All that is the same for every atom has become a number. */
typedef struct {
  int count;
  int expansions; /* of variables, while it was compiled */
  pt_formula_step steps[PT_FORMULA_STEPS];
} pt_formula;

/* Local. How many letters, digits and underscores a text starts with. */
size_t pt_name_length(const char *text);

/* Local. Refuses what is no formula, whatever the variables, fixes and computes are. */
pt_status pt_check_formula(const char *text);

pt_status pt_evaluate_formula(pt_md *md, const char *text, double *value);

/* For a formula, or a number, that may differ from atom to atom. */
pt_status pt_compile(pt_md *md, const char *text, pt_formula *formula);

/* Local. */
static inline bool pt_is_constant(const pt_formula *formula) {
  return formula->count == 1 && formula->steps[0].code == PT_PUSH_NUMBER;
}

/* The next four run it where the atoms are. */

/* Sets one value in each row of a column, or `adds` to it. Atoms outside the group get 0. */
pt_status pt_store_formula(pt_md *md, const pt_formula *formula, uint32_t group, int column,
                           int offset, bool adds);

/* The same for all of a list of pt_column, side by side. */
pt_status pt_store_columns(pt_md *md, const pt_list *columns, uint32_t group, int column,
                           bool adds);

/* Its values for this rank's atoms, in the order of the parts, and NaN outside the group. The
 * caller frees them, after a failure too. */
pt_status pt_list_formula(pt_md *md, const char *text, uint32_t group, pt_list *values);

/* Its value for one atom. */
pt_status pt_pick_formula(pt_md *md, const pt_formula_step *steps, int count, int64_t id,
                          double *value);

/* Local. The condition of an `if`, which compares numbers or words. */
pt_status pt_test_condition(const char *text, bool *holds);
