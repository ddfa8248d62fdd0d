#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "io/hdf5.h"
#include "io/writer.h"

enum { CHUNK = 4096, ROOM_FOR_HEADERS = 1 << 16 };

pt_status pt_h5_written(const pt_h5 *group, int64_t result) {
  return result >= 0 ? PT_OK : pt_unwritable(group->path, errno ? errno : EIO);
}

/* HDF5 cannot close a file that it failed to write, and later crashes on it. */
static bool has_room(const char *path) {
  const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, DEFFILEMODE);
  if (file < 0) return false;
  const bool is_there = pt_claim_room(file, ROOM_FOR_HEADERS) && pt_write_at(file, 0, 1, "");
  const int error = errno;
  close(file);
  errno = error;
  return is_there;
}

pt_status pt_h5_create_labelled_file(const char *path, const char *draft, int label_bytes,
                                     pt_h5 *root) {
  *root = (pt_h5){.path = path};
  if (!has_room(draft)) return pt_unwritable(path, errno);
  const hid_t access = pt_h5_access_list(), creation = H5Pcreate(H5P_FILE_CREATE);
  H5Pset_userblock(creation, (hsize_t)label_bytes);
  const hid_t file = H5Fcreate(draft, H5F_ACC_TRUNC, creation, access);
  root->id = H5Gopen2(file, "/", H5P_DEFAULT);
  const pt_status status = pt_h5_written(root, root->id);
  H5Pclose(creation), H5Pclose(access), H5Fclose(file);
  return status;
}

pt_status pt_h5_create_file(const char *path, pt_h5 *root) {
  return pt_h5_create_labelled_file(path, path, 0, root);
}

pt_status pt_h5_finish_file(pt_h5 *root, pt_status status) {
  if (status == PT_OK) status = pt_h5_flush(root);
  pt_h5_close(root);
  return status;
}

pt_status pt_h5_create(const pt_h5 *parent, const char *name, pt_h5 *group) {
  *group =
      (pt_h5){H5Gcreate2(parent->id, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), parent->path};
  return pt_h5_written(group, group->id);
}

/* Without times in the file, equal results give equal bytes. */
static hid_t creation_list(void) {
  const hid_t list = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_obj_track_times(list, false);
  return list;
}

pt_status pt_h5_begin(const pt_h5 *group, const char *name, hid_t type) {
  const hsize_t length = 0, unlimited = H5S_UNLIMITED, chunk = CHUNK;
  const hid_t space = H5Screate_simple(1, &length, &unlimited), list = creation_list();
  H5Pset_chunk(list, 1, &chunk);
  const hid_t set = H5Dcreate2(group->id, name, type, space, H5P_DEFAULT, list, H5P_DEFAULT);
  H5Pclose(list), H5Sclose(space);
  return pt_h5_written(group, H5Dclose(set));
}

pt_status pt_h5_append(const pt_h5 *group, const char *name, hid_t type, int64_t count,
                       const void *items) {
  const hid_t set = H5Dopen2(group->id, name, H5P_DEFAULT), before = H5Dget_space(set);
  const hsize_t start = (hsize_t)H5Sget_simple_extent_npoints(before), added = (hsize_t)count,
                length = start + added;
  herr_t result = H5Dset_extent(set, &length);
  const hid_t space = H5Dget_space(set), memory = H5Screate_simple(1, &added, NULL);
  if (result >= 0) result = H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &added, NULL);
  if (result >= 0) result = H5Dwrite(set, type, memory, space, H5P_DEFAULT, items);
  H5Sclose(memory), H5Sclose(space), H5Sclose(before);
  return pt_h5_written(group, H5Dclose(set) < 0 ? -1 : result);
}

static hid_t create_array(const pt_h5 *group, const char *name, hid_t type, pt_h5_shape shape) {
  hsize_t lengths[3];
  for (int k = 0; k < 3; k++) lengths[k] = (hsize_t)shape.lengths[k];
  const hid_t space = H5Screate_simple(shape.dimensions, lengths, NULL), list = creation_list();
  H5Pset_alloc_time(list, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(list, H5D_FILL_TIME_NEVER);
  const hid_t set = H5Dcreate2(group->id, name, type, space, H5P_DEFAULT, list, H5P_DEFAULT);
  H5Pclose(list), H5Sclose(space);
  return set;
}

pt_status pt_h5_write(const pt_h5 *group, const char *name, hid_t type, pt_h5_shape shape,
                      const void *items) {
  const hid_t set = create_array(group, name, type, shape);
  const herr_t result = H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items);
  return pt_h5_written(group, H5Dclose(set) < 0 ? -1 : result);
}

pt_status pt_h5_reserve(const pt_h5 *group, const char *name, hid_t type, pt_h5_shape shape,
                        int64_t *offset) {
  const hid_t set = create_array(group, name, type, shape);
  *offset = H5Dget_storage_size(set) ? (int64_t)H5Dget_offset(set) : 0;
  return pt_h5_written(group, H5Dclose(set) < 0 ? -1 : *offset);
}

pt_status pt_h5_set_attribute(const pt_h5 *group, const char *member, const char *name, hid_t type,
                              int count, const void *items) {
  const hsize_t length = (hsize_t)count;
  const hid_t space = count ? H5Screate_simple(1, &length, NULL) : H5Screate(H5S_SCALAR);
  const hid_t object = H5Oopen(group->id, member, H5P_DEFAULT);
  const hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
  const herr_t result = H5Awrite(attribute, type, items);
  H5Aclose(attribute), H5Oclose(object), H5Sclose(space);
  return pt_h5_written(group, result);
}

pt_status pt_h5_set_text(const pt_h5 *group, const char *member, const char *name,
                         const char *text) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  const pt_status status = pt_h5_set_attribute(group, member, name, type, 0, (const void *)&text);
  H5Tclose(type);
  return status;
}

pt_status pt_h5_flush(const pt_h5 *group) {
  return pt_h5_written(group, H5Fflush(group->id, H5F_SCOPE_LOCAL));
}
