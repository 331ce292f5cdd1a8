/* Loads a whole text file as clean UTF-8 (see decode_text). The caller frees the result, which
 * is NULL after a problem. */
#pragma once

#include <stddef.h>

#include "base/problem.h"

char *load_text_file(const char *path, size_t max_bytes, struct problem *problem);

/* For a NAME|FILE option. A bare name is the built-in file of that folder, even if
 * a file has it too; one with its ending, such as ".ini", is the file if there is one.
 * `noun` is what the error calls it: "profile". */
char *load_builtin_or_file(const char *folder, const char *noun, const char *name, size_t max_bytes,
                           struct problem *problem);

/* Words an errno, and tells a wrong path from a failing disk. Returns false. */
bool fail_to_write(const char *path, int error, struct problem *problem);
