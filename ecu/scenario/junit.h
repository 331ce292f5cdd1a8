/* Results as JUnit XML, for CI. All texts stay text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct junit_case {
    const char *classname;
    const char *name;
    int64_t took_us;
    const char *failure_type; /* NULL if it passed, and then so may the rest be */
    const char *message;
    const char *text;
    const char *output;  /* what its programs printed; may be NULL or empty */
    const char *skipped; /* why; NULL if it ran */
    bool is_no_file;     /* else its name is a file's path */
};

struct junit *junit_new(void);
void junit_add(struct junit *junit, const struct junit_case *test_case);
void junit_write(const struct junit *junit, FILE *stream);

/* Takes NULL too. */
void junit_free(struct junit *junit);
