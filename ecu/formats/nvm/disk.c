#include "formats/nvm/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

int disk_file_init(struct disk_file *file, const char *path)
{
    struct stat status;

    *file = (struct disk_file){.path = realpath(path, NULL), .lock = -1};
    if (file->path == NULL) {
        int error = errno;

        /* A name that exists yet leads nowhere is a broken link, which a write would replace. */
        if (error != ENOENT || *path == '\0' || lstat(path, &status) == 0) {
            return error;
        }
        file->path = g_strdup(path);
    }
    file->lock_path = g_strconcat(file->path, ".lock", NULL);
    return 0;
}

int disk_file_lock(struct disk_file *file)
{
    while (file->lock < 0) {
        int lock = open(file->lock_path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        struct stat status;

        if (lock < 0) {
            return errno;
        }
        if (flock(lock, LOCK_EX | LOCK_NB) != 0 || fstat(lock, &status) != 0) {
            int error = errno;

            close(lock);
            return error;
        }
        if (status.st_nlink > 0) {
            file->lock = lock;
        } else {
            close(lock); /* its last holder removed it meanwhile */
        }
    }
    return 0;
}

bool disk_file_replace(struct disk_file *file, const void *bytes, size_t size, GError **error)
{
    int lock_error = disk_file_lock(file);
    struct stat old;
    bool existed = stat(file->path, &old) == 0;
    mode_t mode = existed ? old.st_mode & ACCESSPERMS : DEFFILEMODE;

    if (lock_error != 0) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, g_strerror(lock_error));
        return false;
    }
    if (!g_file_set_contents_full(file->path, bytes, (ssize_t)size,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  (int)mode, error)) {
        return false;
    }
    if (existed) {
        (void)chmod(file->path, mode); /* what the umask took; not every file system has modes */
    }
    return true;
}

void disk_file_release(struct disk_file *file)
{
    if (file->lock >= 0) {
        unlink(file->lock_path);
        close(file->lock);
    }
    g_free(file->path);
    g_free(file->lock_path);
}
