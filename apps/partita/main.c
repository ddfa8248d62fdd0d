/* The partita command: options, context, summary and exit status, around a subcommand. */
#include <errno.h>
#include <limits.h>
#include <partita/parts.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "saving.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_STOPPED = 3 };

static const command *const COMMANDS[] = {
#if PT_HAVE_CG
    &CG_COMMAND,
#endif

#if PT_HAVE_MD
    &MD_COMMAND,
#endif

#if PT_HAVE_NEURO
    &NEURO_COMMAND,
#endif

#if PT_HAVE_QMC
    &QMC_COMMAND,
#endif
    &INFO_COMMAND,  NULL};

static struct {
  int64_t threads, devices;
  const char *summary_path;
  bool quiet;
} common = {.devices = -1};

static const option COMMON_OPTIONS[] = {
    {"--threads", "N", "threads per rank (OMP_NUM_THREADS, else the rank's own cores)",
     .count = &common.threads, .least = 1, .most = 4096},
    {"--devices", "N", "devices per rank; 0 is the host (the node's, shared out)",
     .count = &common.devices, .most = 4096},
    {"--json", "FILE", "write the run's summary", .text = &common.summary_path},
    {"--quiet", NULL, "print nothing but errors", .flag = &common.quiet},
    {0}};

static int rank;
static char complaint[8192];

void complain(const char *format, ...) {
  if (*complaint) return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(complaint, sizeof complaint, format, arguments);
  va_end(arguments);
}

/* Gives the folder of a path, and the name in it. */
static const char *split_path(const char *path, struct stat *folder) {
  char head[PATH_MAX];
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  snprintf(head, sizeof head, "%.*s.", (int)(name - path), path);
  return stat(head, folder) == 0 ? name : NULL;
}

/* Either may be yet to be made. */
static bool is_same_file(const char *a, const char *b) {
  struct stat first, second;
  if (stat(a, &first) == 0 && stat(b, &second) == 0) {
    if (!S_ISREG(first.st_mode)) return false;
  } else {
    const char *name_a = split_path(a, &first), *name_b = split_path(b, &second);
    if (!name_a || !name_b || strcmp(name_a, name_b) != 0) return false;
  }
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

pt_status check_distinct(const char *output, const char *other) {
  int same = rank == 0 && output && other && is_same_file(output, other);
  MPI_Bcast(&same, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (!same) return PT_OK;
  complain("%s: writing it would overwrite another file of this run; choose another name", output);
  return PT_ERR_INPUT;
}

static int print_version(void) {
  if (rank == 0) printf("partita %s\n", pt_version());
  return EXIT_SUCCESS;
}

static int print_overview(void) {
  if (rank != 0) return EXIT_SUCCESS;
  puts("usage: [mpirun -n N] partita COMMAND [OPTIONS]\n\ncommands:");
  for (const command *const *each = COMMANDS; *each; each++)
    printf("  %-8s%s\n", (*each)->name, (*each)->purpose);
  printf("  %-8s%s\n", "plot", "draw what a run has left");
  puts("\nSee 'partita COMMAND --help' for its options, and 'partita --version'.");
  return EXIT_SUCCESS;
}

static int print_help(const command *chosen) {
  if (rank != 0) return EXIT_SUCCESS;
  printf("usage: [mpirun -n N] partita %s%s%s [OPTIONS]\n\n%s\n\noptions (defaults):\n",
         chosen->name, chosen->operand ? " " : "", chosen->operand ? chosen->operand : "",
         chosen->details);
  print_options(chosen->options);
  print_options(COMMON_OPTIONS);
  if (chosen != &INFO_COMMAND) print_options(SAVING_OPTIONS);
  puts("\nexit status: 0 done, 1 the computation or the system failed, 2 wrong usage or input,\n"
       "3 stopped with a checkpoint");
  return EXIT_SUCCESS;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Changes whenever the file is written. Devices and the standard streams have none. */
static int64_t stamp_of(const char *path) {
  struct stat file;
  if (rank != 0 || !path || stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
      is_same_file(path, "/dev/stdout") || is_same_file(path, "/dev/stderr"))
    return 0;
  return file.st_ctim.tv_sec * 1000000000 + file.st_ctim.tv_nsec;
}

/* Only a run can tell which files it writes. */
static pt_status write_summary(invocation *call, pt_status run_status, int64_t stamp) {
  const bool is_result = stamp_of(call->summary_path) != stamp;
  if (is_result)
    complain("%s: the summary would overwrite a result of this run; choose another name",
             call->summary_path);
  const pt_status status = pt_agree(call->ctx, is_result ? PT_ERR_INPUT : PT_OK);
  if (status != PT_OK) return status;
  return pt_summary_write(call->ctx, call->summary_path, run_status, call->fields,
                          call->field_count);
}

/* The summary is written after a failure too, and the first failure is the one that counts. */
static pt_status run_and_summarise(const command *chosen, invocation *call) {
  pt_status status = check_distinct(call->summary_path, call->operand);
  if (status == PT_OK) status = check_apart_from_checkpoints(call->summary_path);
  if (status == PT_OK) status = check_apart_from_checkpoints(call->operand);
  if (status == PT_OK && call->summary_path)
    status = pt_check_writable(call->ctx, call->summary_path);
  if (status != PT_OK) return status;

  const int64_t stamp = stamp_of(call->summary_path);
  add_text(call, "solver", chosen->name);
  add_text(call, "version", pt_version());
  pt_checkpoints *checkpoints = NULL;
  status = begin_saving(call, &checkpoints);
  if (status == PT_OK) status = chosen->run(call);
  else add_digest(call, NULL);
  pt_checkpoints_destroy(checkpoints);
  if (status != PT_OK) complain("%s", pt_error_message());
  if (!call->summary_path) return status;
  const pt_status written = write_summary(call, status, stamp);
  return status == PT_OK ? written : status;
}

static int run(const command *chosen, const char *operand, double process_started) {
  invocation call = {.operand = operand,
                     .summary_path = common.summary_path,
                     .prints = rank == 0 && !common.quiet};
  pt_context_options options =
      PT_CONTEXT_OPTIONS(.threads = (int32_t)common.threads, .log = common.quiet ? NULL : stderr,
                         .seconds_before = now() - process_started);
  if (common.devices >= 0)
    options.devices = common.devices ? (int32_t)common.devices : PT_HOST_ONLY;

  pt_status status = pt_context_create(MPI_COMM_WORLD, &options, &call.ctx);
  if (status == PT_OK) status = run_and_summarise(chosen, &call);
  pt_context_destroy(call.ctx);
  free(call.cells);
  if (status == PT_OK) return EXIT_SUCCESS;
  complain("%s", pt_error_message());
  if (status == PT_STOPPED) return EXIT_STOPPED;
  return status == PT_ERR_INPUT ? EXIT_USAGE : EXIT_FAILED;
}

static int parse_and_run(const command *chosen, char **arguments, double process_started) {
  const char *operand = NULL;
  const option *const tables[] = {chosen->options, COMMON_OPTIONS, SAVING_OPTIONS, NULL};
  switch (parse_options(chosen->name, arguments, tables, chosen->operand ? &operand : NULL)) {
  case PARSE_FAILED: return EXIT_USAGE;
  case HELP_WANTED: return print_help(chosen);
  case VERSION_WANTED: return print_version();
  case PARSED: break;
  }
  if (chosen->operand && *chosen->operand != '[' && !operand)
    complain("no %s was given; see partita %s --help", chosen->operand, chosen->name);
  settle_saving(chosen);
  if (common.summary_path && !PT_HAVE_JSON)
    complain("--json needs Jansson, which this build lacks; install it and rebuild");
  return *complaint ? EXIT_USAGE : run(chosen, operand, process_started);
}

static int dispatch(char **arguments, double process_started) {
  const char *name = arguments[0];
  if (!name) {
    complain("no command was given; see partita --help");
    return EXIT_USAGE;
  }
  if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) return print_overview();
  if (strcmp(name, "--version") == 0) return print_version();
  for (const command *const *each = COMMANDS; *each; each++)
    if (strcmp(name, (*each)->name) == 0)
      return parse_and_run(*each, arguments + 1, process_started);
  complain("unknown command '%s'; see partita --help", name);
  return EXIT_USAGE;
}

/* Without a launcher, Open MPI spends a third of a second on a daemon and networks that one process
 * never needs. */
static void hasten_lone_start(void) {
  static const char *const SET_BY_LAUNCHERS[] = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK",   "PMI_RANK",
                                                 "SLURM_PROCID",         "ALPS_APP_PE", NULL};
  for (const char *const *name = SET_BY_LAUNCHERS; *name; name++)
    if (getenv(*name)) return;
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  /* Such processes would share one folder, and remove it under each other. */
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
}

/* On one node, Open MPI would spend a fifth of a second looking for networks. */
static void hasten_start_on_one_node(void) {
  const char *all = getenv("OMPI_COMM_WORLD_SIZE"), *here = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (!all || !here || strcmp(all, here) != 0 || getenv("OMPI_MCA_pml") || getenv("OMPI_MCA_btl"))
    return;
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self,vader", 0);
}

int main(int argc, char **argv) {
  /* The processor time used so far went into loading the program. */
  const double process_started = now() - (double)clock() / CLOCKS_PER_SEC;
  int thread_support = 0;
  if (argc > 1 && strcmp(argv[1], "plot") == 0) return become_plotter(argv), EXIT_FAILED;
  catch_signals();
  hasten_lone_start();
  hasten_start_on_one_node();
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int code = dispatch(argv + (argc > 0), process_started);
  if ((fflush(stdout) != 0 || ferror(stdout)) && code == EXIT_SUCCESS) {
    complain("standard output cannot be written: %s; check where it goes", strerror(errno));
    code = EXIT_FAILED;
  }
  if (rank == 0 && code != EXIT_SUCCESS) fprintf(stderr, "partita: %s\n", complaint);
  MPI_Finalize();
  return code;
}
