#include "formats/nvm/nvm.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/thread.h"
#include "formats/nvm/image.h"

enum {
    FILE_BYTES_MAX = 65536, /* room for a later release's file, to say what it is */
    RETRY_US = G_USEC_PER_SEC,
};

struct nvm {
    struct profile *profile;
    char *name; /* as the user gave it */
    char *path; /* with links followed, so that two names for one file share one lock */
    char *lock_path;
    int lock; /* -1 unless held; it dies with the process */
    GThread *writer;
    GAsyncQueue *images; /* to be written; the NVM itself in it ends the writer */
    char *failure;       /* the cause, if the last write failed */
    struct image latest;
    uint32_t revision; /* of the memory that was last encoded */
};

static bool read_image(FILE *file, struct profile *profile, struct fault_memory *memory,
                       struct problem *problem)
{
    g_autofree uint8_t *bytes = g_malloc(FILE_BYTES_MAX);
    size_t size = fread(bytes, 1, FILE_BYTES_MAX, file);

    return ferror(file) ? fail_outside(problem, "cannot read it: %s", strerror(errno))
                        : image_decode(bytes, size, profile, memory, problem);
}

/* Opening a pipe would block, and replacing a device would destroy it. */
static bool check_kind(const char *path, struct problem *problem)
{
    struct stat status;

    return stat(path, &status) != 0 || S_ISREG(status.st_mode) ||
           fail_at(problem, path, 0, "it is not a plain file; give --nvm the name of a file");
}

bool nvm_read(const char *path, struct profile *profile, struct fault_memory *memory,
              struct problem *problem)
{
    if (!check_kind(path, problem)) {
        return false;
    }
    FILE *file = fopen(path, "rbe");

    if (file == NULL) {
        return fail_at(problem, path, 0, "cannot open the fault memory file: %s; check the path",
                       strerror(errno));
    }
    bool loaded = read_image(file, profile, memory, problem);

    fclose(file);
    return loaded || fail_in(problem, path, 0);
}

/* Returns an errno, or 0: EWOULDBLOCK if another process holds it. */
static int take_lock(struct nvm *nvm)
{
    while (nvm->lock < 0) {
        int lock = open(nvm->lock_path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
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
            nvm->lock = lock;
        } else {
            close(lock); /* its last holder removed it meanwhile */
        }
    }
    return 0;
}

/* Returns the cause of a failure, or NULL. */
static char *replace_file(struct nvm *nvm, const struct image *image)
{
    g_autoptr(GError) error = NULL;
    int lock_error = take_lock(nvm);
    struct stat old;
    bool existed = stat(nvm->path, &old) == 0;
    mode_t mode = existed ? old.st_mode & ACCESSPERMS : DEFFILEMODE;

    if (lock_error != 0) {
        return g_strdup(g_strerror(lock_error));
    }
    if (!g_file_set_contents_full(nvm->path, (const char *)image->bytes, (gssize)image->size,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  (int)mode, &error)) {
        /* GLib's message starts with the temporary file and the system call. */
        const char *colon = g_strrstr(error->message, ": ");

        return g_strdup(colon != NULL ? colon + 2 : error->message);
    }
    if (existed) {
        (void)chmod(nvm->path, mode); /* what the umask took; not every file system has modes */
    }
    return NULL;
}

static bool write_image(struct nvm *nvm, const struct image *image)
{
    g_autofree char *before = nvm->failure;

    nvm->failure = replace_file(nvm, image);
    if (nvm->failure != NULL && before == NULL) {
        tell_user("%s: cannot save the fault memory: %s; the node runs on, and keeps trying",
                  nvm->name, nvm->failure);
    } else if (nvm->failure == NULL && before != NULL) {
        tell_user("%s: the fault memory is saved again", nvm->name);
    }
    return nvm->failure == NULL;
}

static void *run_writer(void *context)
{
    struct nvm *nvm = context;
    g_autofree struct image *unsaved = NULL;

    for (void *next = NULL; next != nvm;) {
        next = unsaved != NULL ? g_async_queue_timeout_pop(nvm->images, RETRY_US)
                               : g_async_queue_pop(nvm->images);
        if (next != NULL && next != nvm) {
            g_free(unsaved);
            unsaved = next;
        }
        if (unsaved != NULL && write_image(nvm, unsaved)) {
            g_clear_pointer(&unsaved, g_free);
        }
    }
    return NULL;
}

/* It takes the place of one that a slow disk has left waiting. */
static void queue_latest(struct nvm *nvm)
{
    g_free(g_async_queue_try_pop(nvm->images));
    g_async_queue_push(nvm->images, g_memdup2(&nvm->latest, sizeof nvm->latest));
}

static bool take_file(struct nvm *nvm, struct problem *problem)
{
    struct stat status;

    nvm->path = realpath(nvm->name, NULL);
    int error = nvm->path != NULL ? 0 : errno;

    /* A name that exists yet leads nowhere is a broken link, which a write would replace. */
    if (error == ENOENT && nvm->name[0] != '\0' && lstat(nvm->name, &status) != 0) {
        nvm->path = g_strdup(nvm->name);
    }
    if (nvm->path != NULL) {
        nvm->lock_path = g_strconcat(nvm->path, ".lock", NULL);
        error = take_lock(nvm);
    }
    if (error == EWOULDBLOCK) {
        return fail_at(problem, nvm->name, 0,
                       "the fault memory file is in use by another node; "
                       "stop that one, or give this one a file of its own");
    }
    /* A full disk must not keep the fan from running. The writer locks when there is room. */
    if (error == 0 || error == ENOSPC || error == EDQUOT) {
        return true;
    }
    fail_at(problem, nvm->name, 0,
            "cannot keep the fault memory there: %s; name a file in a folder that you can write to",
            strerror(error));
    problem->kind = error == EIO || error == EROFS ? PROBLEM_OUTSIDE : PROBLEM_INPUT;
    return false;
}

static bool load_or_create(struct nvm *nvm, struct fault_memory *memory, struct problem *problem)
{
    struct stat status;
    bool is_new = stat(nvm->name, &status) != 0 && errno == ENOENT;

    fault_memory_init(memory);
    if (!is_new && !nvm_read(nvm->name, nvm->profile, memory, problem)) {
        return false;
    }
    image_encode(nvm->profile, memory, &nvm->latest);
    nvm->revision = memory->revision;
    if (is_new) {
        queue_latest(nvm);
    }
    return true;
}

static void free_nvm(struct nvm *nvm)
{
    if (nvm->lock >= 0) {
        unlink(nvm->lock_path);
        close(nvm->lock);
    }
    g_async_queue_unref(nvm->images);
    g_free(nvm->failure);
    g_free(nvm->lock_path);
    g_free(nvm->path);
    g_free(nvm->name);
    g_free(nvm);
}

struct nvm *nvm_open(const char *path, struct profile *profile, struct fault_memory *memory,
                     struct problem *problem)
{
    struct nvm *nvm = g_new(struct nvm, 1);

    *nvm = (struct nvm){
        .profile = profile, .name = g_strdup(path), .lock = -1, .images = g_async_queue_new()};
    if (!check_kind(path, problem) || !take_file(nvm, problem) ||
        !load_or_create(nvm, memory, problem)) {
        free_nvm(nvm);
        return NULL;
    }
    nvm->writer = start_worker("nvm", run_writer, nvm);
    return nvm;
}

void nvm_save(struct nvm *nvm, const struct fault_memory *memory)
{
    struct image image;

    if (memory->revision == nvm->revision) {
        return;
    }
    nvm->revision = memory->revision;
    image_encode(nvm->profile, memory, &image);
    /* A healthy key cycle leaves the bytes as they were. */
    if (memcmp(image.bytes, nvm->latest.bytes, image.size) != 0) {
        nvm->latest = image;
        queue_latest(nvm);
    }
}

bool nvm_close(struct nvm *nvm, struct problem *problem)
{
    if (nvm == NULL) {
        return true;
    }
    g_async_queue_push(nvm->images, nvm);
    g_thread_join(nvm->writer);

    bool saved = nvm->failure == NULL ||
                 fail_outside(problem, "%s: the latest fault memory was not saved: %s", nvm->name,
                              nvm->failure);

    free_nvm(nvm);
    return saved;
}
