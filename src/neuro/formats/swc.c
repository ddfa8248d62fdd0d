/* SWC: a line for each sample, with its id, type, x, y, z, radius and its parent's id. */
#include <float.h>

#include "base/number.h"
#include "io/reader.h"
#include "neuro/formats/cell_files.h"

enum { ID, TYPE, X, Y, Z, RADIUS, PARENT, FIELDS, NONE = -1, MOST_SAMPLES = 1 << 28 };

typedef struct {
  int64_t id, parent_id, line;
  pt_sample sample; /* its parent is a position among these records */
  int32_t first_child, next_sibling, position;
} record;

static pt_status parse_line(const pt_reader *reader, pt_span line, record *out) {
  static const char *const NAMES[FIELDS] = {"id", "type", "x", "y", "z", "radius", "parent"};
  double f[FIELDS];
  for (int k = 0; k < FIELDS; k++) {
    pt_span rest = line;
    const bool is_whole = k < X || k == PARENT;
    if (pt_take_real(&line, &f[k]) && fabs(f[k]) < (is_whole ? 0x1p53 : FLT_MAX / 4) &&
        (!is_whole || f[k] == floor(f[k])))
      continue;
    const pt_span word = pt_take_word(&rest);
    if (!pt_span_length(word))
      return PT_REFUSE_LINE(
          reader, "the line has only %d fields; give id, type, x, y, z, radius and parent", k);
    return PT_REFUSE_LINE(reader, "the %s is " PT_QUOTE "; give a %s number", NAMES[k],
                          PT_QUOTED(word), is_whole ? "whole" : "finite");
  }
  if (f[RADIUS] < 0)
    return PT_REFUSE_LINE(reader, "the radius is negative, %g; give a positive one", f[RADIUS]);
  const pt_point point = {(float)f[X], (float)f[Y], (float)f[Z], 2 * (float)f[RADIUS]};
  *out = (record){(int64_t)f[ID],
                  (int64_t)f[PARENT],
                  reader->line,
                  {point, (int64_t)f[TYPE], NONE},
                  NONE,
                  NONE,
                  NONE};
  return PT_OK;
}

static pt_status read_records(const char *path, pt_warnings *warnings, pt_list *records) {
  pt_status status = PT_OK;
  pt_reader reader = {0};
  bool has_warned = false;
  PT_TRY(pt_reader_open(&reader, path));
  for (;;) {
    pt_span line;
    record added;
    PT_TRY(pt_reader_line(&reader, &line));
    if (!line.begin) break;
    pt_take_comment(&line);
    pt_skip_blanks(&line);
    if (!pt_span_length(line)) continue;
    PT_TRY(parse_line(&reader, line, &added));
    PT_TRY(PT_APPEND(records, added));
    if (added.sample.point.diameter > 0 || has_warned) continue;
    pt_warnings_add(warnings,
                    "%s:%" PRId64 ": the radius is zero, so no current passes this sample", path,
                    reader.line);
    has_warned = true;
  }
  if (records->count == 0) status = PT_REFUSE(path, 0, "there are no samples; give an SWC file");
  if (records->count > MOST_SAMPLES)
    status = PT_REFUSE(path, 0, "there are too many samples; give one cell");
done:
  pt_reader_close(&reader);
  return status;
}

static int compare_records(const void *a, const void *b) {
  const record *p = a, *q = b;
  return p->id != q->id ? PT_COMPARE(p->id, q->id) : PT_COMPARE(p->line, q->line);
}

static pt_status link_parents(const char *path, record *records, int32_t count, int32_t *root) {
  *root = NONE;
  for (int32_t k = 0; k < count; k++) {
    record *r = &records[k];
    if (k > 0 && r[-1].id == r->id)
      return PT_REFUSE(path, r->line,
                       "the id %" PRId64 " is repeated from line %" PRId64
                       "; give each sample its own",
                       r->id, r[-1].line);
    if (r->parent_id < 0 && *root != NONE)
      return PT_REFUSE(path, r->line,
                       "this is a second root, after line %" PRId64 "; give it a parent",
                       records[*root].line);
    if (r->parent_id < 0) {
      *root = k;
      continue;
    }
    r->sample.parent =
        (int32_t)pt_count_records_below(records, sizeof *records, count, r->parent_id);
    if (r->sample.parent == count || records[r->sample.parent].id != r->parent_id)
      return PT_REFUSE(path, r->line,
                       "the parent %" PRId64 " is missing; give the id of another sample",
                       r->parent_id);
  }
  return PT_OK;
}

/* Numbers all that the root reaches, children by rising id. */
static void number_depth_first(record *records, int32_t count, int32_t root) {
  for (int32_t k = count - 1; k >= 0; k--) {
    if (k == root) continue;
    records[k].next_sibling = records[records[k].sample.parent].first_child;
    records[records[k].sample.parent].first_child = k;
  }
  for (int32_t k = root, next = 0; k != NONE;) {
    records[k].position = next++;
    if (records[k].first_child != NONE) {
      k = records[k].first_child;
      continue;
    }
    while (k != root && records[k].next_sibling == NONE) k = records[k].sample.parent;
    k = records[k].next_sibling;
  }
}

static pt_status order_samples(const char *path, record *records, int32_t count,
                               pt_sample *samples) {
  int32_t root;
  bool is_in_order = true;
  PT_PASS(link_parents(path, records, count, &root));
  for (int32_t k = 0; k < count; k++) is_in_order &= records[k].sample.parent < k;
  if (!is_in_order) number_depth_first(records, count, root);
  for (int32_t k = 0; k < count; k++) {
    if (is_in_order) records[k].position = k;
    if (records[k].position == NONE)
      return PT_REFUSE(path, records[k].line,
                       "this sample's parents run in a cycle; lead them to the root");
  }
  for (int32_t k = 0; k < count; k++) {
    samples[records[k].position] = records[k].sample;
    if (k != root) samples[records[k].position].parent = records[records[k].sample.parent].position;
  }
  return PT_OK;
}

pt_status pt_read_swc(pt_arena *arena, pt_warnings *warnings, pt_morphology *morphology) {
  pt_status status = PT_OK;
  pt_list records = {0};
  pt_sample *samples;
  const char *path = morphology->path;
  PT_TRY(read_records(path, warnings, &records));
  pt_list_sort(&records, sizeof(record), compare_records);
  PT_TRY(PT_TAKE(arena, samples, records.count));
  PT_TRY(order_samples(path, records.items, (int32_t)records.count, samples));
  status = pt_cut_samples(arena, samples, (int32_t)records.count, morphology);
done:
  pt_list_free(&records);
  return status;
}
