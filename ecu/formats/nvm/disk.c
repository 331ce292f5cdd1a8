#include "formats/nvm/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static char *with_ending(const char *path, const char *ending)
{
    char *joined = g_malloc0(strlen(path) + strlen(ending) + 1);

    sprintf(joined, "%s%s", path, ending);
    return joined;
}

static char *folder_of(const char *path)
{
    char *scratch = g_strdup(path);
    char *folder = g_strdup(dirname(scratch));

    free(scratch);
    return folder;
}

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
    file->folder = folder_of(file->path);
    file->lock_path = with_ending(file->path, ".lock");
    file->temporary_path = with_ending(file->path, ".tmp");
    return 0;
}

static int close_after_error(int descriptor)
{
    int error = errno;

    close(descriptor);
    return error;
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
            return close_after_error(lock);
        }
        if (status.st_nlink > 0) {
            file->lock = lock;
        } else {
            close(lock); /* its last holder removed it meanwhile */
        }
    }
    return 0;
}

static int write_temporary(const struct disk_file *file, const char *bytes, size_t size)
{
    int descriptor = open(file->temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat old;

    if (descriptor < 0) {
        return errno;
    }
    /* Where the file system has no modes to keep, the write is still worth making. */
    if (stat(file->path, &old) == 0) {
        (void)fchmod(descriptor, old.st_mode & ACCESSPERMS);
    }
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, bytes + done, size - done);

        if (written < 0) {
            return close_after_error(descriptor);
        }
        done += (size_t)written;
    }
    if (fsync(descriptor) != 0) {
        return close_after_error(descriptor);
    }
    return close(descriptor) == 0 ? 0 : errno;
}

/* Makes the rename last. Not every file system can, and the file is whole either way. */
static void sync_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

int disk_file_replace(const struct disk_file *file, const void *bytes, size_t size)
{
    unlink(file->temporary_path);
    int error = write_temporary(file, bytes, size);

    if (error == 0 && rename(file->temporary_path, file->path) != 0) {
        error = errno;
    }
    if (error == 0) {
        sync_folder(file->folder);
    } else {
        unlink(file->temporary_path);
    }
    return error;
}

void disk_file_release(struct disk_file *file)
{
    if (file->lock >= 0) {
        unlink(file->lock_path);
        close(file->lock);
    }
    free(file->path);
    free(file->folder);
    free(file->lock_path);
    free(file->temporary_path);
}
