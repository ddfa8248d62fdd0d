#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/integers.h"
#include "io/inputs.h"
#include "numeric/bits.h"

pt_status pt_unreadable(const char *path) {
  return PT_REFUSE(path, 0, "cannot be read: %s; check the name and its permissions",
                   strerror(errno));
}

#if PT_HAVE_GZIP
#include <zlib.h>

static void *open_handle(const char *path) {
  gzFile file = gzopen(path, "rb");
  /* Well below what the reader asks for, so that zlib delivers without a copy. */
  if (file) gzbuffer(file, 1 << 14);
  return file;
}

static void close_handle(void *handle) { gzclose(handle); }
static bool is_plain(void *handle) { return gzdirect(handle); }
static bool seek(void *handle, int64_t offset) { return gzseek(handle, offset, SEEK_SET) >= 0; }

pt_status pt_stream_read(pt_stream *stream, char *into, size_t bytes, size_t *got) {
  *got = gzfread(into, 1, bytes, stream->handle);
  int error = Z_OK;
  gzerror(stream->handle, &error);
  if (error == Z_OK) return PT_OK;
  if (error == Z_ERRNO) return pt_unreadable(stream->path);
  if (error == Z_MEM_ERROR)
    return PT_FAIL(PT_ERR_MEMORY, "out of memory while unpacking %s", stream->path);
  return PT_REFUSE(stream->path, 0, "the gzip data is %s; copy the file again",
                   error == Z_BUF_ERROR ? "cut short" : "damaged");
}

#else

static void *open_handle(const char *path) { return fopen(path, "rb"); }
static void close_handle(void *handle) { fclose(handle); }
static bool is_plain(void *handle) { return handle != NULL; }
static bool seek(void *handle, int64_t offset) { return fseeko(handle, offset, SEEK_SET) == 0; }

pt_status pt_stream_read(pt_stream *stream, char *into, size_t bytes, size_t *got) {
  const bool at_start = ftello(stream->handle) == 0;
  *got = fread(into, 1, bytes, stream->handle);
  if (at_start && *got >= 2 && memcmp(into, "\x1f\x8b", 2) == 0)
    return PT_REFUSE(stream->path, 0, "is gzipped, and this build has no zlib; unpack it first");
  return ferror(stream->handle) ? pt_unreadable(stream->path) : PT_OK;
}

#endif

pt_status pt_stream_open(pt_stream *stream, const char *path) {
  *stream = (pt_stream){.path = path, .bytes = -1};
  struct stat about;
  if (stat(path, &about) != 0) return pt_unreadable(path);
  if (S_ISDIR(about.st_mode)) return PT_REFUSE(path, 0, "is a folder; name a file");
  stream->handle = open_handle(path);
  if (!stream->handle) return pt_unreadable(path);
  pt_inputs_note(path);
  stream->regular = S_ISREG(about.st_mode);
  if (stream->regular && is_plain(stream->handle)) stream->bytes = about.st_size;
  return PT_OK;
}

void pt_stream_close(pt_stream *stream) {
  if (stream->handle) close_handle(stream->handle);
  stream->handle = NULL;
}

pt_status pt_stream_seek(pt_stream *stream, int64_t offset) {
  return seek(stream->handle, offset) ? PT_OK : pt_unreadable(stream->path);
}

bool pt_read_at(int file, int64_t offset, int64_t bytes, void *into) {
  for (int64_t done = 0, got; done < bytes; done += got) {
    got = pread(file, (char *)into + done, (size_t)(bytes - done), offset + done);
    if (got == 0) errno = ENODATA;
    if (got <= 0) return false;
  }
  return true;
}

bool pt_checksum_at(int file, int64_t offset, int64_t bytes, uint64_t *checksum) {
  unsigned char piece[1 << 16];
  *checksum = 0;
  for (int64_t done = 0, count; done < bytes; done += count) {
    count = pt_min(bytes - done, sizeof piece);
    if (!pt_read_at(file, offset + done, count, piece)) return false;
#if PT_HAVE_GZIP
    *checksum = crc32(*checksum, piece, (uInt)count);
#endif
  }
  return true;
}

pt_status pt_hash_file(const char *path, uint64_t *hash) {
  struct stat about;
  *hash = 0;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return PT_OK;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  const pt_status status =
      file >= 0 && pt_checksum_at(file, 0, about.st_size, hash) ? PT_OK : pt_unreadable(path);
  if (file >= 0) close(file);
  *hash = pt_mix(pt_mix(*hash) + (uint64_t)about.st_size + 1);
  return status;
}
