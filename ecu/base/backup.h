/* Keeps the old content of a file that is about to be overwritten, as FILE~. Older backups become
 * FILE.~1~, FILE.~2~ and so on, and none is ever replaced. */
#pragma once

#include "base/problem.h"

/* The ending of the file that goes with a recording, and moves with it. */
#define STEPS_FILE_ENDING ".steps"

/* This file, which the command uses, keeps its name: a backup takes another "~" instead. */
void backup_spares(const char *path);

/* Moves the file, or if it cannot be moved copies it, and tells the user where to. A link stays,
 * and the file that it leads to is kept. */
bool backup_file(const char *path, struct problem *problem);

/* Takes steps that an earlier recording of this name has left out of a new one's way. */
bool backup_stray_steps(const char *recording, struct problem *problem);

/* Opens a file that is written as the program runs. A plain file is locked against other nodes for
 * as long as the descriptor is open, and backed up unless it is empty. -1 after a problem. */
int open_recording(const char *path, struct problem *problem);
