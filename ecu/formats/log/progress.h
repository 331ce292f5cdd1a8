/* Shows how much of a long file has been read, if standard error is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool wanted;
    bool shown;
    int64_t total_bytes; /* 0 for a pipe */
    int64_t read_bytes;
    int64_t due_us;
};

struct progress progress_start(int descriptor);

/* No bytes means the end, which erases the figure. */
void progress_add(struct progress *progress, int64_t bytes);
void progress_erase(struct progress *progress);
