/* The KEY=VALUE of an option such as --set. */
#pragma once

#include "base/problem.h"

/* Both trimmed, and neither empty. */
struct assignment {
    char key[128];
    char value[256];
};

/* `form` shows in the error: "--set KEY=VALUE". */
bool parse_assignment(const char *text, const char *form, struct assignment *assignment,
                      struct problem *problem);
