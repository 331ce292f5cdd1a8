/* What the readers and writers of files share. */
#pragma once

#include <stddef.h>
#include <sys/stat.h>

#include "base/problem.h"

/* As clean UTF-8 (see decode_text). The caller frees the result; NULL after a problem. */
char *load_text_file(const char *path, size_t max_bytes, struct problem *problem);

/* For a NAME|FILE option. A bare name is the built-in file of that folder, even if
 * a file has it too; one with its ending, such as ".ini", is the file if there is one.
 * `noun` is what the error calls it: "profile". */
char *load_builtin_or_file(const char *folder, const char *noun, const char *name, size_t max_bytes,
                           struct problem *problem);

/* Words an errno, and tells a wrong path from a failing disk. Returns false. */
bool fail_to_write(const char *path, int error, struct problem *problem);

static inline bool is_same_inode(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* As /dev/fd/3 does. Whoever has handed it over looks for the result in that very file. */
bool names_a_descriptor(const char *path);

/* The file that a write to the path would reach, whether or not it exists. The caller frees it. */
char *follow_links(const char *path);

/* Gives `to` the content of `from`, without replacing it. Returns an errno, or 0. */
int copy_content(const char *from, const char *to);
