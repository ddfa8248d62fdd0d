#include "cg/formats/fortran.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/integers.h"
#include "base/number.h"

enum { WIDEST_FIELD = 80, LARGEST_NUMBER = 9999 };

/* Takes one of `letters`, after any blanks. */
static bool take_letter(pt_span *text, const char *letters) {
  pt_skip_blanks(text);
  if (text->begin == text->end || !*text->begin || !strchr(letters, *text->begin)) return false;
  text->begin++;
  return true;
}

static int64_t take_count(pt_span *text, int64_t otherwise) {
  pt_skip_blanks(text);
  const char *const first = text->begin;
  int64_t count = 0;
  for (; text->begin < text->end && pt_is_digit(*text->begin); text->begin++)
    count = pt_min(10 * count + (*text->begin - '0'), LARGEST_NUMBER);
  return text->begin > first ? count : otherwise;
}

bool pt_fortran_format_parse(pt_span text, pt_fortran_format *format) {
  *format = (pt_fortran_format){0};
  if (!take_letter(&text, "(")) return false;
  format->per_line = take_count(&text, 1);
  if (take_letter(&text, "Pp")) {
    format->scale = format->per_line;
    take_letter(&text, ",");
    format->per_line = take_count(&text, 1);
  }
  const bool grouped = take_letter(&text, "("); /* as in (3(1PE26.18)) and (5(1X,E15.8)) */
  int64_t gap = 0;
  while (grouped) {
    const int64_t count = take_count(&text, 1);
    if (take_letter(&text, "Pp")) format->scale = count;
    else if (take_letter(&text, "Xx")) gap += count;
    else if (count != 1) return false;
    else break;
    take_letter(&text, ",");
  }
  if (!take_letter(&text, "IiEeDdFfGg")) return false;
  take_letter(&text, "SsNn");
  format->width = gap + take_count(&text, 0);
  if (take_letter(&text, ".")) format->decimals = take_count(&text, 0);
  if (take_letter(&text, "Ee")) take_count(&text, 0);
  return (!grouped || take_letter(&text, ")")) && take_letter(&text, ")") && format->per_line > 0 &&
         format->width > gap && format->width <= WIDEST_FIELD;
}

int64_t pt_fortran_run_lines(const pt_fortran_run *run) {
  return pt_divide_up(run->count, run->format.per_line);
}

pt_status pt_fortran_run_open(pt_fortran_run *run, const char *path, int64_t lines_before) {
  PT_PASS(pt_reader_open(&run->reader, path));
  for (pt_span line = pt_span_of(""); line.begin && run->reader.line < lines_before;)
    PT_PASS(pt_reader_line(&run->reader, &line));
  return PT_OK;
}

static int64_t fields_due(const pt_fortran_run *run) {
  return pt_min(run->format.per_line, run->count - run->taken);
}

/* Fields may touch, and then only their width tells them apart. But some writers, SciPy among them,
 * make them narrower than declared; so a line with one word for each field is cut at its blanks. */
static bool has_word_per_field(const pt_fortran_run *run) {
  int64_t words = 0;
  for (pt_span rest = run->line; pt_span_length(pt_take_word(&rest)) > 0;) words++;
  return words == fields_due(run);
}

/* A last value that lost its end would still read as a number. */
static bool is_cut_short(const pt_fortran_run *run) {
  return !run->line.begin || (run->reader.unterminated &&
                              pt_span_length(run->line) < fields_due(run) * run->format.width);
}

static pt_status next_field(pt_fortran_run *run, pt_span *field) {
  const int64_t position = run->taken % run->format.per_line, width = run->format.width;
  if (position == 0) {
    PT_PASS(pt_reader_line(&run->reader, &run->line));
    if (is_cut_short(run))
      return PT_REFUSE_LINE(&run->reader,
                            "the file ends after %" PRId64 " of %" PRId64
                            " %s; it was cut short, or its header is wrong",
                            run->taken, run->count, run->name);
    run->by_words = has_word_per_field(run);
  }
  *field =
      run->by_words ? pt_take_word(&run->line) : pt_span_field(run->line, position * width, width);
  if (field->begin == field->end)
    return PT_REFUSE_LINE(&run->reader,
                          "the line ends after %" PRId64 " of %" PRId64
                          " %s; it was cut short, or the header is wrong",
                          run->taken, run->count, run->name);
  run->taken++;
  return PT_OK;
}

static pt_status refuse_field(const pt_fortran_run *run, pt_span field) {
  return PT_REFUSE_LINE(&run->reader,
                        "cannot read " PT_QUOTE " as one of the %s; check their format in line 4",
                        PT_QUOTED(field), run->name);
}

pt_status pt_fortran_integer(pt_fortran_run *run, int64_t *value) {
  pt_span field;
  PT_PASS(next_field(run, &field));
  pt_span rest = field;
  return pt_take_integer(&rest, value) && rest.begin == rest.end ? PT_OK : refuse_field(run, field);
}

/* Spells a field as C would. Fortran drops the E before an exponent of three digits, may put a
 * blank for its plus sign, and takes the point and the scale from the format if it must. */
static bool respell(const pt_fortran_run *run, pt_span field, char *text, size_t size) {
  pt_span tail = field;
  take_letter(&tail, "+-");
  while (tail.begin < tail.end && (pt_is_digit(*tail.begin) || *tail.begin == '.')) tail.begin++;
  const int length = (int)pt_min(tail.begin - field.begin, WIDEST_FIELD + 1);

  int64_t exponent = -run->format.scale;
  if (tail.begin < tail.end) {
    take_letter(&tail, "EeDd");
    if (!pt_take_integer(&tail, &exponent) || tail.begin < tail.end) return false;
    exponent = pt_max(-LARGEST_NUMBER, exponent);
  }
  if (!memchr(field.begin, '.', (size_t)length)) exponent -= run->format.decimals;
  snprintf(text, size, "%.*se%" PRId64, length, field.begin, exponent);
  return length <= WIDEST_FIELD;
}

pt_status pt_fortran_real(pt_fortran_run *run, double *value) {
  char text[WIDEST_FIELD + 32];
  pt_span field;
  PT_PASS(next_field(run, &field));
  pt_span rest = respell(run, field, text, sizeof text) ? pt_span_of(text) : field;
  if (!pt_take_real(&rest, value) || rest.begin < rest.end) return refuse_field(run, field);
  if (isfinite(*value)) return PT_OK;
  return PT_REFUSE_LINE(&run->reader, "the value " PT_QUOTE " is not finite; check how it was made",
                        PT_QUOTED(field));
}
