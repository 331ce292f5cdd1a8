/* Files that are written aside, and all put in their places when the command has succeeded. */
#pragma once

#include <stdio.h>

#include "base/problem.h"

struct replacement;

/* In the first lines of each report. What bears it is replaced without a backup. */
#define REPORT_MARK "<!-- Written by fanecu, whose next run may replace it. -->"

/* For a plain file or a new one; a link stays, and the file that it leads to is replaced. The
 * caller closes the stream. On a failure both are NULL, and errno is set. Even with
 * `keeps_backup`, none is kept of a file that comes out the same. */
struct replacement *replacement_begin(const char *path, bool keeps_backup, FILE **stream);

/* Only one that is whole is committed. */
void replacement_is_whole(struct replacement *replacement);

bool replacements_are_waiting(void);
bool replacements_commit(struct problem *problem);
void replacements_discard(void);

/* Ctrl-C, or a pipe into "head", then leaves no litter. It also ends a program that runs as PID 1,
 * which the kernel spares any signal that it does not handle. */
void replacements_discard_if_killed(void);
