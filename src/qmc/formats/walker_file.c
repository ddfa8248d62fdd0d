#include "qmc/formats/walker_file.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "comm/collective.h"
#include "io/hdf5.h"
#include "io/writer.h"

enum { POSITIONS, WEIGHTS, ARRAYS };
static const char *const NAMES[ARRAYS] = {"state_0/walkers", "state_0/walker_weights"};

pt_status pt_qmc_count_stored_walkers(const char *path, int32_t electrons, int64_t *count) {
  pt_h5 file = {0};
  pt_h5_shape shape;
  pt_status status;
  PT_TRY(pt_h5_open_file(path, &file));
  PT_TRY(pt_h5_read_count(&file, "state_0/number_of_walkers", 1, INT32_MAX, count));
  PT_TRY(pt_h5_shape_of(&file, NAMES[POSITIONS], &shape));
  if (shape.lengths[0] != *count || shape.lengths[1] != electrons || shape.lengths[2] != 3)
    status = PT_REFUSE(path, 0,
                       "the walkers have the shape %" PRId64 " x %" PRId64 " x %" PRId64
                       ", not %" PRId64 " x %d electrons x 3; give a file of this system",
                       shape.lengths[0], shape.lengths[1], shape.lengths[2], *count, electrons);
done:
  pt_h5_close(&file);
  return status;
}

/* Where number k of a walker in the file is in a parcel. */
static int64_t place_of(int64_t k, int64_t numbers) { return k % 3 * (numbers / 3) + k / 3; }

static pt_status read_share(const char *path, const qmc_ensemble *ensemble) {
  const int64_t count = ensemble->parcels.count, n = ensemble->numbers, first = ensemble->first;
  pt_h5 file = {0};
  double *values = NULL;
  pt_status status;
  PT_TRY(PT_NEW(values, count * n));
  PT_TRY(pt_h5_open_file(path, &file));
  PT_TRY(pt_h5_read_rows(&file, NAMES[POSITIONS], first, count, count * n, values));
  for (int64_t k = 0; k < count * n; k++)
    qmc_ensemble_at(ensemble, k / n)->numbers[place_of(k % n, n)] = values[k];
  const bool has_weights = pt_h5_has(&file, NAMES[WEIGHTS]);
  if (has_weights) PT_TRY(pt_h5_read_rows(&file, NAMES[WEIGHTS], first, count, count, values));
  for (int64_t k = 0; k < count; k++) {
    qmc_ensemble_at(ensemble, k)->member = (qmc_member){.weight = has_weights ? values[k] : 1};
    if (has_weights && values[k] < 0)
      PT_TRY(PT_REFUSE(path, 0, "a walker's weight is %g; give none below 0", values[k]));
  }
done:
  pt_free(values);
  pt_h5_close(&file);
  return status;
}

pt_status pt_qmc_read_walkers(pt_context *ctx, const char *path, int64_t total,
                              qmc_ensemble *ensemble) {
  const pt_status status = qmc_ensemble_resize(ensemble, total, ctx->rank, ctx->ranks);
  return pt_agree(ctx, status == PT_OK ? read_share(path, ensemble) : status);
}

/* All but the two large arrays. The partition is that of one rank, which any QMCPACK run accepts.
 */
static pt_status lay_out(const char *path, int64_t blocks, const qmc_ensemble *ensemble,
                         int64_t offsets[ARRAYS]) {
  const int64_t total = ensemble->total;
  const pt_h5_shape scalar = {0}, pair = pt_h5_vector(2),
                    all = {3, {total, ensemble->numbers / 3, 3}};
  pt_h5 file = {0}, state = {0};
  pt_status status;
  PT_TRY(pt_h5_create_file(path, &file));
  PT_TRY(pt_h5_write(&file, "version", H5T_NATIVE_INT, pair, (int[]){4, 3}));
  PT_TRY(pt_h5_create(&file, "state_0", &state));
  PT_TRY(pt_h5_write(&state, "block", H5T_NATIVE_INT, scalar, &(int){(int)blocks}));
  PT_TRY(pt_h5_write(&state, "number_of_walkers", H5T_NATIVE_UINT64, scalar, &total));
  PT_TRY(pt_h5_write(&state, "walker_partition", H5T_NATIVE_INT, pair, (int[]){0, (int)total}));
  PT_TRY(pt_h5_reserve(&file, NAMES[POSITIONS], H5T_NATIVE_DOUBLE, all, &offsets[POSITIONS]));
  PT_TRY(pt_h5_reserve(&file, NAMES[WEIGHTS], H5T_NATIVE_DOUBLE, pt_h5_vector(total),
                       &offsets[WEIGHTS]));
  status = pt_h5_flush(&file);
done:
  pt_h5_close(&state);
  pt_h5_close(&file);
  return status;
}

typedef struct {
  const qmc_ensemble *ensemble;
  int array;
  int64_t next;
} cursor;

static size_t next_piece(void *state, char *piece) {
  cursor *at = state;
  const int64_t n = at->array == POSITIONS ? at->ensemble->numbers : 1;
  size_t bytes = 0;
  for (; at->next < at->ensemble->parcels.count * n && bytes < PT_PIECE_BYTES;
       at->next++, bytes += sizeof(double)) {
    const qmc_parcel *p = qmc_ensemble_at(at->ensemble, at->next / n);
    memcpy(piece + bytes,
           at->array == POSITIONS ? &p->numbers[place_of(at->next % n, n)] : &p->member.weight,
           sizeof(double));
  }
  return bytes;
}

pt_status pt_qmc_write_walkers(pt_context *ctx, const char *path, int64_t blocks,
                               const qmc_ensemble *ensemble) {
  char draft[PATH_MAX + 32];
  int64_t offsets[ARRAYS] = {0};
  snprintf(draft, sizeof draft, "%s.%d.part", path, (int)getpid());
  pt_status status =
      pt_agree(ctx, ctx->rank == 0 ? lay_out(draft, blocks, ensemble, offsets) : PT_OK);
  const bool writes = ctx->rank == 0 && status == PT_OK;
  FILE *file = writes ? fopen(draft, "r+") : NULL;
  int error = writes && !file ? errno : 0;
  for (int array = 0; array < ARRAYS && status == PT_OK; array++) {
    if (file && !error && fseek(file, offsets[array], SEEK_SET) != 0) error = errno;
    status = pt_gather_pieces(ctx, file, next_piece, &(cursor){ensemble, array}, &error);
  }
  if (file && !error && (fflush(file) != 0 || fsync(fileno(file)) != 0)) error = errno;
  if (file && fclose(file) != 0 && !error) error = errno;
  if (file && !error && status == PT_OK && rename(draft, path) != 0) error = errno;
  if (ctx->rank == 0 && (error || status != PT_OK)) remove(draft);
  return pt_agree(ctx, error ? pt_unwritable(path, error) : status);
}
