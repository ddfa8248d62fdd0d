/* The bytes of a file, unpacked if it is gzipped. All calls are local. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Starts as {0}. */
typedef struct {
  const char *path;
  void *handle;
  bool regular;  /* so it can be opened again, unlike a pipe */
  int64_t bytes; /* if it is regular and not gzipped, and so can be read in slices; else -1 */
} pt_stream;

/* `path` must outlive the stream. */
pt_status pt_stream_open(pt_stream *stream, const char *path);
void pt_stream_close(pt_stream *stream);

/* Gives fewer bytes than were asked for only at the end. */
pt_status pt_stream_read(pt_stream *stream, char *into, size_t bytes, size_t *got);

/* For a stream whose `bytes` is known. */
pt_status pt_stream_seek(pt_stream *stream, int64_t offset);

/* The refusal for errno. */
pt_status pt_unreadable(const char *path);

/* Of the bytes of a plain file, as they are stored. It is 0 for a pipe or the like. */
pt_status pt_hash_file(const char *path, uint64_t *hash);

/* For a plain file's descriptor. Each says whether it worked, and else sets errno. The checksum is
 * a CRC-32, or 0 without zlib. */
bool pt_read_at(int file, int64_t offset, int64_t bytes, void *into);
bool pt_checksum_at(int file, int64_t offset, int64_t bytes, uint64_t *checksum);
