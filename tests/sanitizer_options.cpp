// Linked into a sanitized foldgrid, so these hold also in a Slurm job that inherits no environment.
// Open MPI leaks, and a finding must not pass for the program's own exit status 1.

extern "C" const char* __asan_default_options() { return "detect_leaks=0:exitcode=99"; }
extern "C" const char* __ubsan_default_options() { return "print_stacktrace=1:exitcode=99"; }
