#include "base/options.h"

#include <string.h>

enum { LARGEST_SIZE = 4096 };

pt_status pt_options_read(void *ours, size_t our_size, const void *theirs, const char *type_name) {
  memset(ours, 0, our_size);
  if (!theirs) return PT_OK;

  const size_t their_size = *(const size_t *)theirs;
  if (their_size < sizeof their_size || their_size > LARGEST_SIZE)
    return PT_FAIL(PT_ERR_INPUT, "a %s has the size %zu; set its first field to sizeof(%s)",
                   type_name, their_size, type_name);
  for (size_t k = our_size; k < their_size; k++)
    if (((const unsigned char *)theirs)[k])
      return PT_FAIL(PT_ERR_INPUT, "a %s sets a field that partita %s lacks; use a newer library",
                     type_name, PT_VERSION);
  memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
  return PT_OK;
}
