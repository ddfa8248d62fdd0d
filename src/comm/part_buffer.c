#include <partita/buffer.h>

#include "base/memory.h"
#include "comm/context.h"

struct pt_part_buffer {
  pt_buffer buffer;
  int64_t count;
  size_t item_size;
};

pt_status pt_part_buffer_create(pt_context *ctx, int part, int64_t count, size_t item_size,
                                pt_part_buffer **out) {
  pt_part_buffer *made = NULL;
  *out = NULL;
  if (part < 0 || part >= pt_part_count(ctx) || count < 0 || item_size == 0)
    return PT_FAIL(PT_ERR_INPUT,
                   "part %d cannot have %" PRId64 " items of %zu bytes; check those numbers", part,
                   count, item_size);
  PT_PASS(PT_NEW(made, 1));
  const pt_place place = pt_place_of(ctx, part);
  made->count = count, made->item_size = item_size;
  const pt_status status = pt_buffer_create(&made->buffer, &place, count, item_size);
  if (status == PT_OK) *out = made;
  else pt_part_buffer_destroy(made);
  return status;
}

void pt_part_buffer_destroy(pt_part_buffer *buffer) {
  if (buffer) pt_buffer_destroy(&buffer->buffer);
  pt_free(buffer);
}

void *pt_part_buffer_data(const pt_part_buffer *buffer) { return buffer->buffer.data; }

static pt_status find_items(const pt_part_buffer *buffer, int64_t first, int64_t count,
                            void **items) {
  if (first < 0 || count < 0 || count > buffer->count - first)
    return PT_FAIL(PT_ERR_INPUT,
                   "%" PRId64 " items from number %" PRId64 " leave a buffer of %" PRId64
                   "; copy fewer",
                   count, first, buffer->count);
  *items = (char *)buffer->buffer.data + (size_t)first * buffer->item_size;
  return PT_OK;
}

pt_status pt_part_buffer_write(pt_part_buffer *buffer, int64_t first, int64_t count,
                               const void *from) {
  void *items = NULL;
  PT_PASS(find_items(buffer, first, count, &items));
  pt_upload(&buffer->buffer.place, items, from, (size_t)count * buffer->item_size);
  return pt_traffic_status(buffer->buffer.place.traffic);
}

pt_status pt_part_buffer_read(const pt_part_buffer *buffer, int64_t first, int64_t count,
                              void *to) {
  void *items = NULL;
  PT_PASS(find_items(buffer, first, count, &items));
  pt_download(&buffer->buffer.place, to, items, (size_t)count * buffer->item_size);
  return pt_traffic_status(buffer->buffer.place.traffic);
}
