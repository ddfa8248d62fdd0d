/* partita plot: hands over to the Python program in apps/plot, before MPI starts. */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"

void become_plotter(char **argv) {
  char self[PATH_MAX] = "", program[2 * PATH_MAX];
  setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
  char *python = getenv("PARTITA_PYTHON");
  if (!python) python = DEFAULT_PYTHON;
  if (!realpath("/proc/self/exe", self)) *self = '\0';
  snprintf(program, sizeof program, "%s/%s", dirname(self), PLOTTER_FROM_COMMAND);
  argv[0] = python, argv[1] = program;
  execvp(python, argv);
  fprintf(stderr, "partita: %s cannot be run: %s; install it, or set PARTITA_PYTHON\n", python,
          strerror(errno));
}
