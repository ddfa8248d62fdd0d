/* Reads arrays of numbers, whatever type they are stored in. */
#include <math.h>

#include "io/hdf5.h"

pt_status pt_h5_shape_of(const pt_h5 *group, const char *name, pt_h5_shape *shape) {
  hid_t set;
  PT_PASS(pt_h5_open_dataset(group, name, &set));
  const hid_t space = H5Dget_space(set), type = H5Dget_type(set);
  hsize_t lengths[H5S_MAX_RANK] = {1, 1, 1};
  const H5T_class_t class = H5Tget_class(type);
  shape->dimensions = H5Sget_simple_extent_dims(space, lengths, NULL);
  const bool is_null = H5Sget_simple_extent_type(space) == H5S_NULL;
  H5Tclose(type), H5Sclose(space), H5Dclose(set);
  for (int k = 0; k < 3; k++) shape->lengths[k] = (int64_t)lengths[k];
  if (shape->dimensions < 0 || shape->dimensions > 3 || is_null ||
      (class != H5T_FLOAT && class != H5T_INTEGER && class != H5T_ENUM))
    return PT_REFUSE(group->path, 0, "%s/%s is no array of numbers; make it one", group->name,
                     name);
  const double size = (double)lengths[0] * (double)lengths[1] * (double)lengths[2];
  return size < 0x1p48 ? PT_OK : pt_h5_refuse_damage(group, name);
}

pt_status pt_h5_read_rows(const pt_h5 *group, const char *name, int64_t first, int64_t count,
                          int64_t total, double *numbers) {
  pt_h5_shape shape;
  PT_PASS(pt_h5_shape_of(group, name, &shape));
  const int64_t *lengths = shape.lengths;
  if (first + count > lengths[0] || count * lengths[1] * lengths[2] != total)
    return PT_REFUSE(group->path, 0,
                     "%s/%s has the shape %" PRId64 " x %" PRId64 " x %" PRId64
                     ", which does not give the %" PRId64
                     " numbers that are needed; check the file",
                     group->name, name, lengths[0], lengths[1], lengths[2], total);
  if (total == 0) return PT_OK;
  const hid_t set = H5Dopen2(group->id, name, H5P_DEFAULT), space = H5Dget_space(set);
  const hid_t memory = H5Screate_simple(1, (hsize_t[]){(hsize_t)total}, NULL);
  const hsize_t start[3] = {(hsize_t)first};
  const hsize_t size[] = {(hsize_t)count, (hsize_t)lengths[1], (hsize_t)lengths[2]};
  herr_t result =
      shape.dimensions ? H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, size, NULL) : 0;
  if (result >= 0) result = H5Dread(set, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, numbers);
  H5Sclose(memory), H5Sclose(space), H5Dclose(set);
  if (result < 0) return pt_h5_refuse_damage(group, name);
  for (int64_t k = 0; k < total; k++)
    if (!isfinite(numbers[k]))
      return PT_REFUSE(group->path, 0, "%s/%s holds %g; give finite numbers", group->name, name,
                       numbers[k]);
  return PT_OK;
}

pt_status pt_h5_read_numbers(const pt_h5 *group, const char *name, int64_t total, double *numbers) {
  pt_h5_shape shape;
  PT_PASS(pt_h5_shape_of(group, name, &shape));
  return pt_h5_read_rows(group, name, 0, shape.lengths[0], total, numbers);
}

pt_status pt_h5_read_count(const pt_h5 *group, const char *name, int64_t least, int64_t most,
                           int64_t *count) {
  double value = 0;
  PT_PASS(pt_h5_read_numbers(group, name, 1, &value));
  if (value < (double)least || value > (double)most || value != floor(value))
    return PT_REFUSE(group->path, 0,
                     "%s/%s is %g; give a whole number from %" PRId64 " to %" PRId64, group->name,
                     name, value, least, most);
  *count = (int64_t)value;
  return PT_OK;
}
