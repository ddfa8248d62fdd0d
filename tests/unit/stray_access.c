/* Makes the mistake that its argument names, for the memory guard to catch. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "device/buffer.h"

int main(int argc, char **argv) {
  enum { COUNT = 1000 };
  pt_traffic traffic = {0};
  const pt_place first = {{.device = 0}, &traffic}, second = {{.device = 1}, &traffic};
  pt_buffer mine = {0}, other = {0};
  double *on_host = pt_alloc(COUNT, sizeof *on_host);
  if (argc != 2 || !on_host || pt_buffer_create(&mine, &first, COUNT, sizeof(double)) != PT_OK ||
      pt_buffer_create(&other, &second, COUNT, sizeof(double)) != PT_OK)
    return 2;

  double *to = mine.data;
  const double *from = mine.data;
  if (strcmp(argv[1], "host_in_kernel") == 0) from = on_host;
  if (strcmp(argv[1], "other_device") == 0) from = other.data;
  PT_FOR(&first.exec, i, COUNT, to[i] = from[i] + 1;);
  pt_download(&first, on_host, to, COUNT * sizeof(double));
  printf("the last value is %g\n",
         (strcmp(argv[1], "device_on_host") == 0 ? to : on_host)[COUNT - 1]);
  return 0;
}
