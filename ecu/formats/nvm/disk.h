/* A file that one process at a time replaces, whole. Beside it live PATH.lock while it is held, and
 * PATH.tmp during a write. These functions return 0, or an errno value. */
#pragma once

#include <stddef.h>

struct disk_file {
    char *path;
    char *folder;
    char *lock_path;
    char *temporary_path;
    int lock; /* -1 unless held */
};

/* Follows symbolic links, so that two names for one file share one lock. */
int disk_file_init(struct disk_file *file, const char *path);

/* EWOULDBLOCK if another process holds it. The lock dies with its process. */
int disk_file_lock(struct disk_file *file);

/* After a power loss at any moment, the file holds either the old bytes or the new. */
int disk_file_replace(const struct disk_file *file, const void *bytes, size_t size);

void disk_file_release(struct disk_file *file);
