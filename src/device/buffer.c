#include "device/buffer.h"

#include <string.h>

#include "base/memory.h"
#include "base/timer.h"
#include "device/runtime.h"

enum { CACHE_LINE = 64, PAGE = 4096, LINES_APART = 7 };

/* Large arrays all start at the same place in a page, and a loop over several of them would fight
 * for the same cache sets. Each buffer therefore starts a few lines after the one before. */
static pt_status allocate_on_host(pt_buffer *buffer) {
  static _Thread_local size_t made;
  const size_t alignment = buffer->bytes < PAGE ? CACHE_LINE : PAGE;
  const size_t wanted = made++ * LINES_APART * CACHE_LINE;
  char *memory = pt_alloc(1, buffer->bytes + alignment);
  if (!memory) return PT_ERR_MEMORY;
  buffer->allocation = memory;
  buffer->host = buffer->data = memory + (wanted - (uintptr_t)memory) % alignment;
  return PT_OK;
}

/* A device's memory is not zeroed here. */
static pt_status allocate(pt_buffer *buffer, const pt_place *place, int64_t count, size_t size) {
  /* Whole words, and never none. */
  const size_t words = (size_t)count * size / sizeof(uint64_t) + 1;
  *buffer = (pt_buffer){.bytes = words * sizeof(uint64_t), .place = *place};
  if (!pt_is_device(place)) return allocate_on_host(buffer);

  buffer->data = pt_device_alloc(place->exec.device, buffer->bytes);
  return buffer->data ? PT_OK : PT_ERR_MEMORY;
}

pt_status pt_buffer_create(pt_buffer *buffer, const pt_place *place, int64_t count, size_t size) {
  PT_PASS(allocate(buffer, place, count, size));
  if (pt_is_device(place)) pt_buffer_clear(buffer);
  return PT_OK;
}

pt_status pt_buffer_create_staged(pt_buffer *buffer, const pt_place *place, int64_t count,
                                  size_t size) {
  PT_PASS(pt_buffer_create(buffer, place, count, size));
  if (!pt_is_device(place)) return PT_OK;
  buffer->host = pt_pinned_alloc(place->exec.device, buffer->bytes);
  if (!buffer->host) return PT_ERR_MEMORY;
  memset(buffer->host, 0, buffer->bytes);
  return PT_OK;
}

pt_status pt_buffer_create_from(pt_buffer *buffer, const pt_place *place, const void *items,
                                int64_t count, size_t size) {
  PT_PASS(allocate(buffer, place, count, size));
  pt_upload(place, buffer->data, items, (size_t)count * size);
  return PT_OK;
}

pt_status pt_buffer_begin_fill(pt_buffer *buffer, const pt_place *place, int64_t count,
                               size_t size) {
  PT_PASS(allocate(buffer, place, count, size));
  if (pt_is_device(place)) buffer->host = buffer->allocation = pt_alloc(1, buffer->bytes);
  return buffer->host ? PT_OK : PT_ERR_MEMORY;
}

void pt_buffer_end_fill(pt_buffer *buffer) {
  if (!pt_is_device(&buffer->place)) return;
  pt_upload(&buffer->place, buffer->data, buffer->host, buffer->bytes);
  pt_free(buffer->allocation);
  buffer->host = buffer->allocation = NULL;
}

/* Empties a buffer that is too small. */
static bool has_room(pt_buffer *buffer, int64_t count, size_t size) {
  if (buffer->bytes > (size_t)count * size) return true;
  pt_buffer_destroy(buffer);
  return false;
}

static int64_t with_spare(int64_t count) { return count + count / 8 + 16; }

pt_status pt_buffer_reserve(pt_buffer *buffer, const pt_place *place, int64_t count, size_t size) {
  if (has_room(buffer, count, size)) return PT_OK;
  const pt_status status = pt_buffer_create(buffer, place, with_spare(count), size);
  if (status != PT_OK) pt_buffer_destroy(buffer);
  return status;
}

pt_status pt_buffer_reserve_staged(pt_buffer *buffer, const pt_place *place, int64_t count,
                                   size_t size) {
  if (!buffer->host) pt_buffer_destroy(buffer);
  if (has_room(buffer, count, size)) return PT_OK;
  const pt_status status = pt_buffer_create_staged(buffer, place, with_spare(count), size);
  if (status != PT_OK) pt_buffer_destroy(buffer);
  return status;
}

pt_status pt_buffer_assign(pt_buffer *buffer, const pt_place *place, const void *items,
                           int64_t count, size_t size) {
  PT_PASS(pt_buffer_reserve(buffer, place, count, size));
  pt_upload(place, buffer->data, items, (size_t)count * size);
  return PT_OK;
}

void pt_copy_words(const pt_place *place, void *to, const void *from, int64_t words) {
  uint64_t *target = to;
  const uint64_t *source = from;
  if (pt_is_device(place)) PT_FOR(&place->exec, k, words, target[k] = source[k];);
  else if (words > 0) memcpy(to, from, (size_t)words * sizeof *source);
}

void pt_buffer_clear(const pt_buffer *buffer) {
  uint64_t *words = buffer->data;
  if (!pt_is_device(&buffer->place)) memset(words, 0, buffer->bytes);
  else PT_FOR(&buffer->place.exec, k, (int64_t)(buffer->bytes / sizeof *words), words[k] = 0;);
}

void pt_buffer_destroy(pt_buffer *buffer) {
  if (buffer->data && pt_is_device(&buffer->place)) {
    const int device = buffer->place.exec.device;
    if (buffer->host && !buffer->allocation) pt_pinned_free(device, buffer->host);
    pt_device_free(device, buffer->data);
  }
  pt_free(buffer->allocation);
  *buffer = (pt_buffer){0};
}

static void transfer(const pt_place *place, bool up, void *to, const void *from, size_t bytes) {
  if (bytes == 0) return;
  if (!pt_is_device(place)) {
    if (to != from) memcpy(to, from, bytes);
    return;
  }
  pt_traffic *traffic = place->traffic;
  const double started = pt_now();
  if (!(up ? pt_device_write : pt_device_read)(place->exec.device, to, from, bytes))
    traffic->failed = true;
  *(up ? &traffic->to_device : &traffic->from_device) += (int64_t)bytes;
  traffic->transfers++;
  traffic->nanoseconds += (int64_t)(1e9 * (pt_now() - started));
}

void pt_upload(const pt_place *place, void *to, const void *from, size_t bytes) {
  transfer(place, true, to, from, bytes);
}

void pt_download(const pt_place *place, void *to, const void *from, size_t bytes) {
  transfer(place, false, to, from, bytes);
}

pt_status pt_traffic_status(const pt_traffic *traffic) {
  if (!traffic->failed) return PT_OK;
  return PT_FAIL(PT_ERR_DEVICE, "a copy between host and device failed; check the device");
}
