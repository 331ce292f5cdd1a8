/* What the kernel tells of a process that holds up the clock. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Waits up to that long for it to end. A zombie has. */
bool process_has_ended(pid_t pid, int patience_ms);

bool process_is_debugged(pid_t pid, pid_t tid);

/* Whether it sleeps in a program that has not loaded the library, as after an exec of a static
 * one. */
bool process_sleeps_off_bench(pid_t pid);

/* What it does, and what to do about it, to follow "it". The caller frees it. */
char *process_describe_stall(pid_t pid, pid_t tid, bool passes_baton);
