#include "base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glib.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/backup.h"
#include "base/file.h"

#define PARTIAL_NAME(unique) "fanecu-unfinished-" unique ".part"

struct replacement {
    struct replacement *next;
    char *path;
    char *target; /* what the path leads to; NULL if that can only be overwritten */
    char *partial_path;
    int lock_fd; /* the lock tells other runs that this one is alive */
    bool keeps_backup;
    bool whole;
};

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXFSZ};

/* A signal handler reads the list. */
static struct replacement *_Atomic replacements;

static void free_replacement(struct replacement *replacement)
{
    if (replacement->lock_fd >= 0) {
        close(replacement->lock_fd);
    }
    g_free(replacement->path);
    g_free(replacement->target);
    g_free(replacement->partial_path);
    g_free(replacement);
}

/* SIGKILL or a power cut leaves them behind. */
static void clear_abandoned_partials(const char *folder)
{
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);

    for (const char *name; names != NULL && (name = g_dir_read_name(names)) != NULL;) {
        if (fnmatch(PARTIAL_NAME("??????"), name, 0) != 0) {
            continue;
        }
        g_autofree char *path = g_build_filename(folder, name, NULL);
        int fd = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

        if (fd >= 0) {
            if (flock(fd, LOCK_EX | LOCK_NB) == 0) {
                unlink(path);
            }
            close(fd);
        }
    }
}

static int create_partial(struct replacement *replacement, const char *folder, int mode)
{
    clear_abandoned_partials(folder);
    for (;;) {
        g_free(replacement->partial_path);
        replacement->partial_path = g_build_filename(folder, PARTIAL_NAME("XXXXXX"), NULL);
        int fd = g_mkstemp_full(replacement->partial_path, O_WRONLY | O_CLOEXEC, mode);

        if (fd < 0) {
            return -1;
        }
        flock(fd, LOCK_EX);
        if (access(replacement->partial_path, F_OK) == 0) {
            replacement->lock_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
            return fd;
        }
        close(fd); /* another run cleared it before it was locked */
    }
}

struct replacement *replacement_begin(const char *path, bool keeps_backup, FILE **stream)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;

    *stream = NULL;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT) {
        return NULL;
    }
    struct replacement *replacement = g_new0(struct replacement, 1);

    replacement->lock_fd = -1;
    replacement->path = g_strdup(path);
    replacement->target = follow_links(path);
    replacement->keeps_backup = keeps_backup;

    g_autofree char *folder = g_path_get_dirname(replacement->target);
    int fd = names_a_descriptor(path)
                 ? -1
                 : create_partial(replacement, folder, exists ? 0600 : DEFFILEMODE);

    if (fd >= 0 && exists) {
        (void)fchmod(fd, old.st_mode & ACCESSPERMS); /* not every file system has modes */
    } else if (exists) {
        g_clear_pointer(&replacement->target, g_free);
        fd = create_partial(replacement, g_get_tmp_dir(), 0600);
    }
    if (fd < 0) {
        free_replacement(replacement);
        return NULL;
    }
    replacement->next = replacements;
    replacements = replacement;
    *stream = fdopen(fd, "w");
    return replacement;
}

void replacement_is_whole(struct replacement *replacement)
{
    replacement->whole = true;
}

bool replacements_are_waiting(void)
{
    return replacements != NULL;
}

static bool have_same_content(const char *one_path, const char *other_path)
{
    g_autoptr(GMappedFile) one = g_mapped_file_new(one_path, false, NULL);
    g_autoptr(GMappedFile) other = g_mapped_file_new(other_path, false, NULL);

    if (one == NULL || other == NULL) {
        return false;
    }
    g_autoptr(GBytes) one_bytes = g_mapped_file_get_bytes(one);
    g_autoptr(GBytes) other_bytes = g_mapped_file_get_bytes(other);

    return g_bytes_equal(one_bytes, other_bytes);
}

static bool commit(const struct replacement *replacement, struct problem *problem)
{
    if (replacement->keeps_backup &&
        !have_same_content(replacement->path, replacement->partial_path) &&
        !backup_file(replacement->path, problem)) {
        return false;
    }
    if (replacement->target != NULL &&
        rename(replacement->partial_path, replacement->target) == 0) {
        return true;
    }
    int error = copy_content(replacement->partial_path, replacement->path);

    return error == 0 || fail_to_write(replacement->path, error, problem);
}

bool replacements_commit(struct problem *problem)
{
    bool done = true;

    for (const struct replacement *each = replacements; each != NULL && done; each = each->next) {
        done = !each->whole || commit(each, problem);
    }
    return done;
}

void replacements_discard(void)
{
    for (struct replacement *first; (first = replacements) != NULL; free_replacement(first)) {
        unlink(first->partial_path);
        replacements = first->next;
    }
}

static void discard_and_die(int signal_number)
{
    sigset_t none;

    for (const struct replacement *each = replacements; each != NULL; each = each->next) {
        unlink(each->partial_path);
    }
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    _exit(128 + signal_number);
}

void replacements_discard_if_killed(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        struct sigaction before;

        if (sigaction(fatal_signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL) {
            sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = discard_and_die}, NULL);
        }
    }
}
