/* The values of computes, fixes and variables, named as c_ID, f_ID[2] or v_name. */
#pragma once

#include "base/memory.h"
#include "md/script/args.h"

typedef struct {
  double value;
  bool extensive; /* a thermo table may show it per atom */
} pt_quantity;

typedef struct {
  char kind; /* c, f or v */
  pt_name id;
  int64_t indices[2]; /* from 1; or 0 */
} pt_reference;

/* A vector, or an array's column. It holds until its source is next measured. */
typedef struct {
  const pt_quantity *first;
  int64_t count, stride;
} pt_series;

/* Local. */
static inline bool pt_is_reference(const char *word) {
  return *word && strchr("cfv", *word) && word[1] == '_' && word[2];
}

/* What a range such as [*] covers. */
typedef enum { PT_OVER_ROWS, PT_OVER_COLUMNS, PT_OVER_ATOM_COLUMNS } pt_wildcard;

/* Local. Appends what one word names. */
pt_status pt_take_references(const pt_md *md, pt_args *args, pt_wildcard over, pt_list *references);

/* Local. The failure for an index that its source does not have. */
pt_status pt_reference_lacks(const pt_reference *reference, const char *wanted);

/* Finds the compute or fix, and brings its values up to date. */
struct pt_module;
pt_status pt_measure_source(pt_md *md, const pt_reference *reference, struct pt_module **module);

/* Local. As a script writes it. */
void pt_reference_text(const pt_reference *reference, char *text, size_t size);

pt_status pt_reference_value(pt_md *md, const pt_reference *reference, pt_quantity *quantity);
pt_status pt_reference_series(pt_md *md, const pt_reference *reference, pt_series *series);

/* A number in a command that may be a variable instead, which is then evaluated at each use. */
typedef struct {
  double number;
  pt_name variable; /* or "" */
} pt_setting;

/* Local. A number is multiplied by `unit`, and a variable is not. */
pt_setting pt_take_setting(pt_args *args, double unit);

pt_status pt_setting_value(pt_md *md, const pt_setting *setting, double *value);
