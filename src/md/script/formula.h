/* Formulas of variables, of $(...) and of conditions. */
#pragma once

#include "md/output/properties.h"
#include "md/script/operations.h"

enum { PT_FORMULA_STEPS = 512 };

/* A formula in postfix order. All that is the same for every atom has become a number. */
typedef struct {
  int count;
  int expansions; /* of variables, while it was compiled */
  struct pt_formula_step {
    const pt_operation *operation; /* or NULL, to push the property, or else the number */
    const pt_property *property;
    double number;
  } steps[PT_FORMULA_STEPS];
} pt_formula;

/* Local. How many letters, digits and underscores a text starts with. */
size_t pt_name_length(const char *text);

/* Local. Refuses what is no formula, whatever the variables, fixes and computes are. */
pt_status pt_check_formula(const char *text);

pt_status pt_evaluate_formula(pt_md *md, const char *text, double *value);

/* For a formula that may differ from atom to atom. */
pt_status pt_compile(pt_md *md, const char *text, pt_formula *formula);

/* For a word that is a number, or v_ and a variable. */
pt_status pt_compile_setting(pt_md *md, const char *word, pt_formula *formula);

/* Local. For an atom on the host. */
pt_status pt_evaluate_for(const pt_md *md, const pt_formula *formula, const pt_view *atoms,
                          int64_t atom, double *value);

/* Local. The condition of an `if`, which compares numbers or words. */
pt_status pt_test_condition(const char *text, bool *holds);
