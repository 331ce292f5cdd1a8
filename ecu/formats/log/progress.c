#include "formats/log/progress.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/can/instant.h"

#define FIRST_AFTER_US (500 * US_PER_MS)
#define EVERY_US (100 * US_PER_MS)
#define MEGABYTE INT64_C(1000000)

struct progress progress_start(int descriptor)
{
    struct stat status;
    bool sized = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);

    return (struct progress){
        .wanted = isatty(STDERR_FILENO),
        .total_bytes = sized ? status.st_size : 0,
        .due_us = g_get_monotonic_time() + FIRST_AFTER_US,
    };
}

void progress_add(struct progress *progress, int64_t bytes)
{
    progress->read_bytes += bytes;
    if (bytes == 0) {
        progress_erase(progress);
        return;
    }
    if (!progress->wanted || progress->read_bytes < MEGABYTE ||
        g_get_monotonic_time() < progress->due_us) {
        return;
    }
    /* The cursor goes back to the start, so any line that is printed next covers the figure. */
    if (progress->read_bytes <= progress->total_bytes) {
        fprintf(stderr, "%" PRId64 " %% read\r",
                progress->read_bytes * 100 / progress->total_bytes);
    } else {
        fprintf(stderr, "%" PRId64 " MB read\r", progress->read_bytes / MEGABYTE);
    }
    progress->shown = true;
    progress->due_us = g_get_monotonic_time() + EVERY_US;
}

void progress_erase(struct progress *progress)
{
    if (progress->shown) {
        fprintf(stderr, "%16s\r", "");
    }
    progress->shown = false;
}
