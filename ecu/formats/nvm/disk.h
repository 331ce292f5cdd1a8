/* A file that one process at a time replaces, whole. PATH.lock lives beside it while it is held. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct disk_file {
    char *path;
    char *lock_path;
    int lock; /* -1 unless held */
};

/* Follows symbolic links, so that two names for one file share one lock. Returns an errno, or 0. */
int disk_file_init(struct disk_file *file, const char *path);

/* Returns an errno, or 0: EWOULDBLOCK if another process holds it. A lock dies with its process. */
int disk_file_lock(struct disk_file *file);

/* Takes the lock if it is not held yet. After a power loss at any moment, the file holds either the
 * old bytes or the new. */
bool disk_file_replace(struct disk_file *file, const void *bytes, size_t size, GError **error);

void disk_file_release(struct disk_file *file);
