#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/integers.h"
#include "io/hdf5.h"
#include "io/inputs.h"

/* Positions this close are read in one go. */
enum { LARGEST_GAP = 4096, LONGEST_RUN = 1 << 18 };

/* HDF5 makes up what was never written. That may be so many items, or so many for each byte. */
static const double UNSTORED_ITEMS = 1e8, BEST_COMPRESSION = 2000;

hid_t pt_h5_access_list(void) {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true); /* many cluster file systems have no locks */
  return access;
}

pt_status pt_h5_open_file(const char *path, pt_h5 *root) {
  *root = (pt_h5){.path = path};
  if (access(path, R_OK) != 0)
    return PT_REFUSE(path, 0, "cannot be read: %s; check the path", strerror(errno));
  pt_inputs_note(path);
  const hid_t list = pt_h5_access_list(), file = H5Fopen(path, H5F_ACC_RDONLY, list);
  H5Pclose(list);
  root->id = H5Gopen2(file, "/", H5P_DEFAULT);
  H5Fclose(file);
  return root->id > 0 ? PT_OK
                      : PT_REFUSE(path, 0, "this is no HDF5 file, or it is damaged; check it");
}

pt_status pt_h5_open(const pt_h5 *parent, const char *name, pt_h5 *group) {
  *group = (pt_h5){H5Gopen2(parent->id, name, H5P_DEFAULT), parent->path};
  snprintf(group->name, sizeof group->name, "%.150s/%.100s", parent->name, name);
  if (group->id > 0) return PT_OK;
  return PT_REFUSE(parent->path, 0, "there is no group %s; check the file", group->name);
}

void pt_h5_close(pt_h5 *group) {
  if (group->id > 0) H5Gclose(group->id);
  group->id = 0;
}

bool pt_h5_has(const pt_h5 *group, const char *name) {
  return H5Lexists(group->id, name, H5P_DEFAULT) > 0;
}

bool pt_h5_has_group(const pt_h5 *group, const char *name) {
  const hid_t member = pt_h5_has(group, name) ? H5Gopen2(group->id, name, H5P_DEFAULT) : -1;
  return member > 0 && H5Gclose(member) >= 0;
}

pt_status pt_h5_refuse_damage(const pt_h5 *group, const char *name) {
  return PT_REFUSE(group->path, 0, "%s/%s cannot be read; check whether the file is damaged",
                   group->name, name);
}

pt_status pt_h5_list(const pt_h5 *group, pt_arena *arena, const char ***names) {
  H5G_info_t info;
  if (H5Gget_info(group->id, &info) < 0) return pt_h5_refuse_damage(group, "");
  PT_PASS(PT_TAKE(arena, *names, (int64_t)info.nlinks + 1));
  for (hsize_t k = 0; k < info.nlinks; k++) {
    char name[1024];
    if (H5Lget_name_by_idx(group->id, ".", H5_INDEX_NAME, H5_ITER_INC, k, name, sizeof name,
                           H5P_DEFAULT) < 0)
      return pt_h5_refuse_damage(group, "");
    PT_PASS(PT_PRINT(arena, (*names)[k], "%s", name));
  }
  return PT_OK;
}

/* One string as HDF5 has read it, which is of fixed size or a pointer. */
static pt_status copy_string(pt_arena *arena, hid_t type, const char *raw, const char **text) {
  if (H5Tis_variable_str(type) <= 0)
    return PT_PRINT(arena, *text, "%.*s", (int)H5Tget_size(type), raw);
  const char *pointer = NULL;
  memcpy((void *)&pointer, raw, sizeof pointer);
  return PT_PRINT(arena, *text, "%s", pointer ? pointer : "");
}

pt_status pt_h5_text_attribute(const pt_h5 *group, const char *member, const char *name,
                               pt_arena *arena, const char **text) {
  *text = NULL;
  if (H5Aexists_by_name(group->id, member, name, H5P_DEFAULT) <= 0) return PT_OK;
  const hid_t attribute = H5Aopen_by_name(group->id, member, name, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t type = H5Aget_type(attribute), space = H5Aget_space(attribute);
  char *raw = NULL;
  pt_status status = PT_OK;
  if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(space) != 1)
    PT_TRY(PT_REFUSE(group->path, 0, "the attribute %s of %s/%s is not one string; make it one",
                     name, group->name, member));
  PT_TRY(PT_NEW(raw, (int64_t)H5Tget_size(type)));
  if (H5Aread(attribute, type, raw) < 0) PT_TRY(pt_h5_refuse_damage(group, member));
  status = copy_string(arena, type, raw, text);
  H5Dvlen_reclaim(type, space, H5P_DEFAULT, raw);
done:
  pt_free(raw);
  H5Sclose(space), H5Tclose(type), H5Aclose(attribute);
  return status;
}

typedef struct {
  const pt_h5 *group;
  const char *name;
  hid_t id, type, space;
  int64_t length;
  pt_h5_kind kind;
} dataset;

static void close_dataset(const dataset *set) {
  H5Sclose(set->space), H5Tclose(set->type), H5Dclose(set->id);
}

pt_status pt_h5_open_dataset(const pt_h5 *group, const char *name, hid_t *id) {
  *id = H5Dopen2(group->id, name, H5P_DEFAULT);
  if (*id < 0)
    return PT_REFUSE(group->path, 0, "there is no dataset %s/%s; add it", group->name, name);
  const hid_t space = H5Dget_space(*id);
  const double items = (double)H5Sget_simple_extent_npoints(space);
  H5Sclose(space);
  if (items <= UNSTORED_ITEMS || items <= BEST_COMPRESSION * (double)H5Dget_storage_size(*id))
    return PT_OK;
  H5Dclose(*id);
  *id = -1;
  return PT_REFUSE(group->path, 0,
                   "%s/%s declares %.3g items, far more than it stores; write the file again",
                   group->name, name, items);
}

pt_status pt_h5_offset_of(const pt_h5 *group, const char *name, int64_t *offset) {
  hid_t id;
  PT_PASS(pt_h5_open_dataset(group, name, &id));
  *offset = (int64_t)H5Dget_offset(id);
  H5Dclose(id);
  return PT_OK;
}

static pt_status open_dataset(const pt_h5 *group, const char *name, dataset *set) {
  hid_t id;
  const pt_status opened = pt_h5_open_dataset(group, name, &id);
  *set = (dataset){group, name, id, H5Dget_type(id), H5Dget_space(id)};
  PT_PASS(opened);
  const H5T_class_t class = H5Tget_class(set->type);
  set->length = H5Sget_simple_extent_npoints(set->space);
  set->kind = class == H5T_STRING ? PT_H5_TEXTS : class == H5T_FLOAT ? PT_H5_REALS : PT_H5_INTEGERS;
  const bool known = set->kind != PT_H5_INTEGERS || class == H5T_INTEGER || class == H5T_ENUM;
  hsize_t shape[H5S_MAX_RANK] = {0};
  const int dimensions = H5Sget_simple_extent_dims(set->space, shape, NULL);
  if (class == H5T_INTEGER && dimensions == 2 && shape[1] == 2)
    set->kind = PT_H5_PAIRS, set->length /= 2;
  if (known && dimensions <= 1 + (set->kind == PT_H5_PAIRS) && set->length >= 0) return PT_OK;
  return PT_REFUSE(group->path, 0, "%s/%s is no plain list of numbers or strings; make it one",
                   group->name, name);
}

pt_status pt_h5_measure(const pt_h5 *group, const char *name, int64_t *length, pt_h5_kind *kind) {
  dataset set;
  const pt_status status = open_dataset(group, name, &set);
  *length = set.length, *kind = set.kind;
  close_dataset(&set);
  return status;
}

typedef struct {
  int64_t position, item;
} wish;

/* Reads all from the first wish to the last. Without wishes, `count` items from `first` on. */
static pt_status read_run(const dataset *set, pt_h5_kind kind, int64_t first, int64_t count,
                          const wish *wishes, pt_arena *arena, void *items) {
  const hsize_t start = (hsize_t)first,
                span = (hsize_t)(wishes ? wishes[count - 1].position - first + 1 : count);
  if (first < 0 || first > set->length || (int64_t)span > set->length - first)
    return PT_REFUSE(
        set->group->path, 0,
        "%s/%s has %" PRId64 " items, but item %" PRId64 " is referred to; check the file",
        set->group->name, set->name, set->length, first < 0 ? first : first + (int64_t)span - 1);
  const hid_t type = kind == PT_H5_TEXTS   ? set->type
                     : kind == PT_H5_REALS ? H5T_NATIVE_DOUBLE
                                           : H5T_NATIVE_INT64;
  const hsize_t width = 1 + (kind == PT_H5_PAIRS), values = span * width;
  const size_t size = H5Tget_size(type) * width;
  char *raw = pt_alloc((int64_t)span, size);
  if (!raw) return PT_ERR_MEMORY;
  const hid_t memory = H5Screate_simple(1, &values, NULL);
  pt_status status = PT_OK;
  if ((H5Sget_simple_extent_ndims(set->space) > 0 &&
       H5Sselect_hyperslab(set->space, H5S_SELECT_SET, (hsize_t[]){start, 0}, NULL,
                           (hsize_t[]){span, width}, NULL) < 0) ||
      H5Dread(set->id, type, memory, set->space, H5P_DEFAULT, raw) < 0)
    status = pt_h5_refuse_damage(set->group, set->name);
  for (int64_t k = 0; k < count && status == PT_OK; k++) {
    const char *from = raw + size * (size_t)(wishes ? wishes[k].position - first : k);
    const int64_t item = wishes ? wishes[k].item : k;
    if (kind == PT_H5_TEXTS) status = copy_string(arena, type, from, (const char **)items + item);
    else memcpy((char *)items + size * (size_t)item, from, size);
  }
  if (kind == PT_H5_TEXTS) H5Dvlen_reclaim(type, memory, H5P_DEFAULT, raw);
  H5Sclose(memory);
  pt_free(raw);
  return status;
}

static pt_status read_scattered(const dataset *set, pt_h5_kind kind, pt_h5_selection selection,
                                pt_arena *arena, void *items) {
  wish *wishes = NULL;
  PT_PASS(PT_NEW(wishes, selection.count));
  bool rising = true;
  for (int64_t k = 0; k < selection.count; k++) {
    wishes[k] = (wish){selection.positions[k], k};
    rising &= k == 0 || wishes[k - 1].position <= wishes[k].position;
  }
  if (!rising) qsort(wishes, (size_t)selection.count, sizeof *wishes, pt_compare_int64);
  pt_status status = PT_OK;
  for (int64_t begin = 0, end = 1; begin < selection.count && status == PT_OK; begin = end++) {
    while (end < selection.count && wishes[begin].position >= 0 &&
           wishes[end].position - wishes[end - 1].position <= LARGEST_GAP &&
           wishes[end].position - wishes[begin].position < LONGEST_RUN)
      end++;
    status = read_run(set, kind, wishes[begin].position, end - begin, wishes + begin, arena, items);
  }
  pt_free(wishes);
  return status;
}

pt_status pt_h5_read(const pt_h5 *group, const char *name, pt_h5_kind kind,
                     pt_h5_selection selection, pt_arena *arena, void *items) {
  dataset set;
  pt_status status = open_dataset(group, name, &set);
  static const char *const WANTED[] = {"a list of numbers", "a list of numbers", "strings",
                                       "two columns of integers"};
  if (status == PT_OK && kind != set.kind && (kind > PT_H5_REALS || set.kind > PT_H5_REALS))
    status = PT_REFUSE(group->path, 0, "%s/%s holds the wrong kind of value; give %s", group->name,
                       name, WANTED[kind]);
  if (status == PT_OK && selection.count > 0)
    status = selection.positions
                 ? read_scattered(&set, kind, selection, arena, items)
                 : read_run(&set, kind, selection.first, selection.count, NULL, arena, items);
  close_dataset(&set);
  return status;
}
