/* Reads the INI files that people write: profiles and maps. */
#pragma once

#include <stddef.h>

#include "base/problem.h"

enum {
    INI_FILE_BYTES_MAX = 1024 * 1024,
    INI_LINE_BYTES_MAX = 198, /* before its comment */
};

/* Trimmed, and without comments. A value has lost the quotes around it, if it had any. */
struct ini_entry {
    char *section; /* "" above the first heading */
    char *key;
    char *value;
    long line;
};

struct ini_file {
    struct ini_entry *entries;
    size_t count;
    char *text; /* which the entries point into */
};

/* `text` is from base/file.h, and `name` is for messages. Free the file after a problem too. */
bool ini_read(const char *name, const char *text, struct ini_file *file, struct problem *problem);
void ini_free(struct ini_file *file);
