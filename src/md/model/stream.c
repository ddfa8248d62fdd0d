#include "md/model/stream.h"

#include "numeric/bits.h"

double pt_draw(pt_stream_of_numbers *stream) {
  stream->state = stream->state * 16807 % INT32_MAX;
  return (double)stream->state * (1.0 / INT32_MAX);
}

/* Marsaglia's polar method. */
static double normal(pt_stream_of_numbers *stream) {
  stream->has_spare = !stream->has_spare;
  if (!stream->has_spare) return stream->spare;
  for (;;) {
    const double a = 2 * pt_draw(stream) - 1, b = 2 * pt_draw(stream) - 1, q = a * a + b * b;
    if (q == 0 || q >= 1) continue;
    const double factor = sqrt(-2 * log(q) / q);
    stream->spare = a * factor;
    return b * factor;
  }
}

/* Jenkins's one-at-a-time hash, of signed bytes from the lowest on. */
static uint32_t hash_bytes(uint32_t hash, uint64_t bits, int count) {
  for (int k = 0; k < count; k++, bits >>= 8) {
    hash += (uint32_t)(bits & 0x7f) - (uint32_t)(bits & 0x80);
    hash += hash << 10;
    hash ^= hash >> 6;
  }
  return hash;
}

pt_stream_of_numbers pt_stream_at(int32_t seed, pt_xyz position) {
  uint32_t hash = hash_bytes(0, (uint32_t)seed, 4);
  for (int k = 0; k < 3; k++) hash = hash_bytes(hash, pt_bits_of(position.at[k]), 8);
  hash += hash << 3;
  hash ^= hash >> 11;
  hash += hash << 15;
  hash &= (1U << 27) - 1;
  pt_stream_of_numbers stream = {hash ? hash : 1};
  for (int k = 0; k < 5; k++) pt_draw(&stream);
  return stream;
}

pt_xyz pt_draw_xyz(pt_stream_of_numbers *stream, bool gaussian) {
  pt_xyz numbers;
  for (int k = 0; k < 3; k++) numbers.at[k] = gaussian ? normal(stream) : pt_draw(stream) - 0.5;
  return numbers;
}
