/* A run of numbers in lines of fixed-width fields, as a Fortran format lays them out. All calls are
 * local. */
#pragma once

#include "io/reader.h"

typedef struct {
  int64_t per_line, width;
  int64_t decimals; /* of a real without a point */
  int64_t scale;    /* from "1P": a real without an exponent is divided by 10^scale */
} pt_fortran_format;

/* Reads one such as "(16I5)" or "(1P,4E20.13)", and says whether it could. */
bool pt_fortran_format_parse(pt_span text, pt_fortran_format *format);

typedef struct {
  pt_reader reader;
  pt_fortran_format format;
  const char *name; /* of the numbers, in the plural */
  int64_t count, taken;
  pt_span line;
  bool by_words;
} pt_fortran_run;

/* Opens `path` anew, and goes to the line after `lines_before`. Set the format, name and count
 * first. Close run->reader afterwards. */
pt_status pt_fortran_run_open(pt_fortran_run *run, const char *path, int64_t lines_before);

int64_t pt_fortran_run_lines(const pt_fortran_run *run);

pt_status pt_fortran_integer(pt_fortran_run *run, int64_t *value);

/* Refuses a value that is not finite. */
pt_status pt_fortran_real(pt_fortran_run *run, double *value);
