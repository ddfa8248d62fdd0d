#include "io/writer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#if PT_HAVE_GZIP
#include <zlib.h>
#endif

#include "base/memory.h"
#include "base/text.h"
#include "comm/collective.h"

pt_status pt_unwritable(const char *path, int error) {
  return PT_FAIL(PT_ERR_OUTPUT, "%s: cannot be written: %s; check the folder and its %s", path,
                 strerror(error), error == EACCES || error == EROFS ? "permissions" : "free space");
}

pt_status pt_make_folder_of(const char *path) {
  char head[PATH_MAX];
  for (size_t end = 1; end < strlen(path); end++) {
    if (path[end] != '/') continue;
    snprintf(head, sizeof head, "%.*s", (int)end, path);
    if (access(head, F_OK) != 0 && mkdir(head, ACCESSPERMS) != 0 && errno != EEXIST)
      return pt_unwritable(path, errno);
  }
  return PT_OK;
}

bool pt_is_standard_output(const struct stat *file) {
  struct stat standard;
  return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev &&
         standard.st_ino == file->st_ino;
}

FILE *pt_open_for_writing(const char *path, bool append) {
  struct stat about;
  if (stat(path, &about) != 0 || !pt_is_standard_output(&about))
    return fopen(path, append ? "a" : "w");
  /* Opened by name, standard output would get a position of its own, and be overwritten. */
  const int copy = dup(STDOUT_FILENO);
  return copy < 0 ? NULL : fdopen(copy, "w");
}

#if PT_HAVE_GZIP
static ssize_t write_packed(void *packer, const char *bytes, size_t count) {
  return (ssize_t)gzfwrite(bytes, 1, count, packer);
}

static int close_packed(void *packer) { return gzclose(packer) == Z_OK ? 0 : EOF; }

pt_status pt_open_packed(FILE *file, const char *path, FILE **packed) {
  const int copy = dup(fileno(file));
  gzFile packer = gzdopen(copy, "w");
  *packed = packer
                ? fopencookie(packer, "w",
                              (cookie_io_functions_t){.write = write_packed, .close = close_packed})
                : NULL;
  if (*packed) return PT_OK;
  const pt_status status = pt_unwritable(path, errno);
  if (packer) gzclose(packer);
  else if (copy >= 0) close(copy);
  return status;
}
#else
pt_status pt_open_packed(FILE *file, const char *path, FILE **packed) {
  (void)file, (void)packed;
  return PT_REFUSE(path, 0, "this build has no zlib; leave .gz off the name");
}
#endif

/* Chooses between a draft and writing in place. Renaming would replace a pipe or a device, or a
 * link to nothing yet, instead of writing through it. */
static pt_status plan_output(pt_output *out, const char *path, struct stat *about) {
  *out = (pt_output){.path = path};
  if (!*path) return pt_unwritable("''", ENOENT);
  if (stat(path, about) == 0) {
    if (S_ISDIR(about->st_mode)) return pt_unwritable(path, EISDIR);
    if (pt_is_standard_output(about)) return PT_OK;
    if (access(path, W_OK) != 0) return pt_unwritable(path, errno);
    if (!S_ISREG(about->st_mode) || !realpath(path, out->target)) return PT_OK;
  } else if (lstat(path, about) == 0) {
    return PT_OK;
  } else {
    snprintf(out->target, sizeof out->target, "%s", path);
  }
  snprintf(out->draft, sizeof out->draft, "%s.%d.part", out->target, (int)getpid());
  return PT_OK;
}

pt_status pt_output_open(pt_output *out, const char *path) {
  struct stat about = {0};
  PT_PASS(plan_output(out, path, &about));
  out->file = pt_open_for_writing(*out->draft ? out->draft : path, false);
  if (!out->file) return pt_unwritable(path, errno);
  if (*out->draft && S_ISREG(about.st_mode)) fchmod(fileno(out->file), about.st_mode & ACCESSPERMS);
  return PT_OK;
}

static void put(FILE *file, const char *piece, size_t bytes, int *error) {
  if (file && !*error && fwrite(piece, 1, bytes, file) != bytes) *error = errno;
}

bool pt_write_at(int file, int64_t offset, int64_t bytes, const void *from) {
  for (int64_t done = 0, written; done < bytes; done += written) {
    written = pwrite(file, (const char *)from + done, (size_t)(bytes - done), offset + done);
    if (written <= 0) return false;
  }
  return true;
}

bool pt_claim_room(int file, int64_t bytes) {
  return fallocate(file, 0, 0, bytes) == 0 ||
         (errno != ENOSPC && errno != EDQUOT && errno != EFBIG);
}

/* A pipe or a terminal has no disk. */
bool pt_flush_to_disk(FILE *file) {
  if (fflush(file) != 0 || (fsync(fileno(file)) != 0 && errno != EINVAL)) return false;
  errno = EIO;
  return !ferror(file);
}

/* So that a new name outlasts a loss of power. Not every file system can. */
static void flush_folder_of(char *path) {
  const int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

pt_status pt_output_close(pt_output *out, pt_status status) {
  if (!out->file) return status;
  const bool keeps = *out->draft && status == PT_OK;
  int error = keeps && !pt_flush_to_disk(out->file) ? errno : 0;
  if (fclose(out->file) != 0 && !error) error = errno;
  out->file = NULL;
  if (keeps && !error && rename(out->draft, out->target) != 0) error = errno;
  if (*out->draft && (error || !keeps)) remove(out->draft);
  else if (keeps) flush_folder_of(out->draft);
  return error && status == PT_OK ? pt_unwritable(out->path, error) : status;
}

pt_status pt_try_writing(const char *path) {
  pt_output out;
  PT_PASS(plan_output(&out, path, &(struct stat){0}));
  if (!*out.draft) return PT_OK; /* opening it would empty it, or wait for a reader */
  PT_PASS(pt_output_open(&out, path));
  const pt_status status = pt_claim_room(fileno(out.file), 1) ? PT_OK : pt_unwritable(path, errno);
  pt_output_close(&out, PT_STOPPED);
  return status;
}

static bool is_draft_of(const char *name, const char *target) {
  if (strncmp(name, target, strlen(target)) != 0 || name[strlen(target)] != '.') return false;
  const char *number = name + strlen(target) + 1;
  const size_t digits = strspn(number, "0123456789");
  return digits > 0 && strcmp(number + digits, ".part") == 0;
}

pt_status pt_prepare_replacing(const char *path) {
  pt_output out;
  PT_PASS(plan_output(&out, path, &(struct stat){0}));
  if (!*out.draft)
    return PT_FAIL(PT_ERR_OUTPUT, "%s: cannot be written: it is no plain file; name one", path);
  DIR *folder = opendir(dirname(out.draft));
  const int place = folder ? dirfd(folder) : -1;
  for (const struct dirent *each; place >= 0 && (each = readdir(folder));)
    if (is_draft_of(each->d_name, basename(out.target))) unlinkat(place, each->d_name, 0);
  if (folder) closedir(folder);
  return pt_try_writing(path);
}

pt_status pt_check_writable(pt_context *ctx, const char *path) {
  return pt_agree(ctx, ctx->rank == 0 ? pt_try_writing(path) : PT_OK);
}

/* Synchronous sends, so that no rank's pieces pile up on rank 0 before their turn. */
static void send_pieces(pt_context *ctx, pt_piece_source *next, void *state, char *piece) {
  for (size_t bytes = 1; bytes;) {
    bytes = next(state, piece);
    MPI_Ssend(piece, (int)bytes, MPI_CHAR, 0, PT_TAG_WRITE, ctx->comm);
    pt_count_sent(ctx, bytes);
  }
}

static void write_pieces(pt_context *ctx, FILE *file, pt_piece_source *next, void *state,
                         char *piece, int *error) {
  for (size_t bytes; (bytes = next(state, piece)) > 0;) put(file, piece, bytes, error);
  for (int rank = 1; rank < ctx->ranks;) {
    MPI_Status receipt;
    int bytes = 0;
    MPI_Recv(piece, PT_PIECE_BYTES, MPI_CHAR, rank, PT_TAG_WRITE, ctx->comm, &receipt);
    MPI_Get_count(&receipt, MPI_CHAR, &bytes);
    if (bytes) put(file, piece, (size_t)bytes, error);
    else rank++;
  }
}

pt_status pt_gather_pieces(pt_context *ctx, FILE *file, pt_piece_source *next, void *state,
                           int *error) {
  char *piece = NULL;
  const pt_status status = pt_agree(ctx, PT_NEW(piece, PT_PIECE_BYTES));
  if (status == PT_OK) {
    locale_t callers = uselocale(pt_c_locale());
    if (ctx->rank == 0) write_pieces(ctx, file, next, state, piece, error);
    else send_pieces(ctx, next, state, piece);
    uselocale(callers);
  }
  pt_free(piece);
  return status;
}

pt_status pt_write_file(pt_context *ctx, const char *path, pt_piece_source *next, void *state) {
  pt_output out = {0};
  int error = 0;
  pt_status status = pt_agree(ctx, ctx->rank == 0 ? pt_output_open(&out, path) : PT_OK);
  if (status == PT_OK) status = pt_gather_pieces(ctx, out.file, next, state, &error);
  return pt_agree(ctx, pt_output_close(&out, error ? pt_unwritable(path, error) : status));
}
