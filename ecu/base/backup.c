#include "base/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"

static GPtrArray *spared_paths;

void backup_spares(const char *path)
{
    g_autofree char *target = follow_links(strcmp(path, "-") == 0 ? "/dev/stdin" : path);

    if (g_str_has_suffix(target, "~")) {
        spared_paths = spared_paths != NULL ? spared_paths : g_ptr_array_new();
        g_ptr_array_add(spared_paths, g_steal_pointer(&target));
    }
}

static bool is_spared(const char *path)
{
    struct stat mine;
    struct stat spared;

    for (size_t i = 0; spared_paths != NULL && i < spared_paths->len; i++) {
        if (stat(path, &mine) == 0 && stat(spared_paths->pdata[i], &spared) == 0 &&
            is_same_inode(&mine, &spared)) {
            return true;
        }
    }
    return false;
}

static char *steps_of(const char *recording)
{
    return g_strconcat(recording, STEPS_FILE_ENDING, NULL);
}

static bool exists(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0;
}

/* A recording that cannot move leaves its steps empty, so that they join no other. */
static int copy_steps(const char *recording, const char *copy)
{
    g_autofree char *steps = steps_of(recording);
    g_autofree char *steps_copy = steps_of(copy);

    if (!exists(steps)) {
        return 0;
    }
    int fd = open(steps_copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int error = fd >= 0 && close(fd) == 0 ? copy_content(steps, steps_copy) : errno;

    return error != 0 || unlink(steps) == 0 || truncate(steps, 0) == 0 ? error : errno;
}

/* For a file in a read-only folder, or one that is mounted by itself. */
static bool copy_to_temporary_folder(const char *path, struct problem *problem)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *copy = g_strdup_printf("%s/%.200s~XXXXXX", g_get_tmp_dir(), name);
    int fd = g_mkstemp(copy);
    int error = fd >= 0 ? copy_content(path, copy) : errno;

    if (fd >= 0) {
        close(fd);
    }
    error = error != 0 ? error : copy_steps(path, copy);
    if (error != 0) {
        unlink(copy);
        return fail_outside(
            problem,
            "%s: cannot keep its old content, beside it or in %s: %s; move it away, "
            "or choose another name",
            path, g_get_tmp_dir(), strerror(error));
    }
    tell_user("the earlier %s cannot be renamed, so it is kept as %s", path, copy);
    return true;
}

/* FILE.~N~, with N above all that are there, as cp --backup=numbered chooses it. */
static char *next_numbered_name(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *start = g_strconcat(basename(path), ".~", NULL);
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    guint64 highest = 0;

    for (const char *name; names != NULL && (name = g_dir_read_name(names)) != NULL;) {
        if (g_str_has_prefix(name, start)) {
            highest = MAX(highest, g_ascii_strtoull(name + strlen(start), NULL, 10));
        }
    }
    return g_strdup_printf("%s.~%" G_GUINT64_FORMAT "~", path, highest + 1);
}

/* Whether the name is free afterwards. Nothing is replaced. */
static bool move_if_there(const char *from, const char *to)
{
    return !exists(from) || (!exists(to) && rename(from, to) == 0);
}

static bool make_way(const char *backup, const char *path)
{
    g_autofree char *numbered = next_numbered_name(path);
    g_autofree char *steps = steps_of(backup);
    g_autofree char *numbered_steps = steps_of(numbered);

    return move_if_there(backup, numbered) && move_if_there(steps, numbered_steps);
}

bool backup_file(const char *path, struct problem *problem)
{
    g_autofree char *target = follow_links(path);
    g_autoptr(GString) backup = g_string_new(target);

    do {
        g_string_append_c(backup, '~');
    } while (is_spared(backup->str));
    if (names_a_descriptor(path) || !make_way(backup->str, target) ||
        rename(target, backup->str) != 0) {
        return copy_to_temporary_folder(path, problem);
    }
    /* They lie beside the name that it was recorded under. */
    g_autofree char *steps = steps_of(path);
    g_autofree char *target_steps = steps_of(target);
    g_autofree char *backup_steps = steps_of(backup->str);

    if (rename(target_steps, backup_steps) == 0 || rename(steps, backup_steps) == 0) {
        tell_user("the earlier %s is kept as %s, with %s", path, backup->str, backup_steps);
    } else {
        tell_user("the earlier %s is kept as %s", path, backup->str);
    }
    return true;
}

bool backup_stray_steps(const char *recording, struct problem *problem)
{
    g_autofree char *steps = steps_of(recording);
    g_autofree char *packed = g_strconcat(recording, ".gz", NULL);
    g_autofree char *packed_steps = steps_of(packed);
    struct stat status;

    if (stat(steps, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
        return true;
    }
    if (exists(packed) && move_if_there(steps, packed_steps)) {
        tell_user("the earlier %s is now %s", steps, packed_steps);
        return true;
    }
    return backup_file(steps, problem) &&
           (!exists(steps) || truncate(steps, 0) == 0 || fail_to_write(steps, errno, problem));
}

static bool is_at(const char *path, const struct stat *opened)
{
    struct stat named;

    return stat(path, &named) == 0 && is_same_inode(opened, &named);
}

/* Afterwards the descriptor is fit to record to, unless its file has moved. */
static bool claim(int fd, const char *path, struct stat *status, struct problem *problem)
{
    if (fstat(fd, status) != 0 || !S_ISREG(status->st_mode)) {
        return true;
    }
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return fail_at(problem, path, 0,
                       "the recording is in use by another node; "
                       "stop that one, or give this one a file of its own");
    }
    if (lseek(fd, 0, SEEK_END) == 0 || !is_at(path, status)) {
        return true;
    }
    return backup_file(path, problem) &&
           (!is_at(path, status) || (ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0) ||
            fail_to_write(path, errno, problem));
}

int open_recording(const char *path, struct problem *problem)
{
    struct stat status = {.st_mode = DEFFILEMODE};

    for (;;) {
        int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, status.st_mode & ACCESSPERMS);

        if (fd < 0) {
            fail_to_write(path, errno, problem);
            return -1;
        }
        bool claimed = claim(fd, path, &status, problem);

        if (claimed && is_at(path, &status)) {
            return fd;
        }
        close(fd);
        if (!claimed) {
            return -1;
        }
    }
}
