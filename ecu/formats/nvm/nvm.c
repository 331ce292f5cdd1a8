#include "formats/nvm/nvm.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/thread.h"
#include "formats/nvm/disk.h"
#include "formats/nvm/image.h"

enum {
    FILE_BYTES_MAX = 65536, /* room for a later release's file, to say what it is */
    RETRY_US = G_USEC_PER_SEC,
};

struct nvm {
    char *name; /* as the user gave it */
    struct disk_file file;
    GThread *writer;
    GAsyncQueue *images; /* to be written; the NVM itself in it ends the writer */
    GError *error;       /* of the last write */
    struct image latest;
    uint32_t revision; /* of the memory that was last encoded */
};

static bool read_image(FILE *file, struct fault_memory *memory, struct problem *problem)
{
    g_autofree uint8_t *bytes = g_malloc(FILE_BYTES_MAX);
    size_t size = fread(bytes, 1, FILE_BYTES_MAX, file);

    return ferror(file) ? fail_outside(problem, "cannot read it: %s", strerror(errno))
                        : image_decode(bytes, size, memory, problem);
}

/* Opening a pipe would block, and replacing a device would destroy it. */
static bool check_kind(const char *path, struct problem *problem)
{
    struct stat status;

    return stat(path, &status) != 0 || S_ISREG(status.st_mode) ||
           fail_at(problem, path, 0, "it is not a plain file; give --nvm the name of a file");
}

bool nvm_read(const char *path, struct fault_memory *memory, struct problem *problem)
{
    if (!check_kind(path, problem)) {
        return false;
    }
    FILE *file = fopen(path, "rbe");

    if (file == NULL) {
        return fail_at(problem, path, 0, "cannot open the fault memory file: %s; check the path",
                       strerror(errno));
    }
    bool loaded = read_image(file, memory, problem);

    fclose(file);
    return loaded || fail_in(problem, path, 0);
}

/* Without the temporary file and the system call that GLib's message starts with. */
static const char *cause_of(const GError *error)
{
    const char *colon = g_strrstr(error->message, ": ");

    return colon != NULL ? colon + 2 : error->message;
}

static bool write_image(struct nvm *nvm, const struct image *image)
{
    bool was_failing = nvm->error != NULL;

    g_clear_error(&nvm->error);
    bool saved = disk_file_replace(&nvm->file, image->bytes, sizeof image->bytes, &nvm->error);

    if (!saved && !was_failing) {
        tell_user("%s: cannot save the fault memory: %s; the node runs on, and keeps trying",
                  nvm->name, cause_of(nvm->error));
    } else if (saved && was_failing) {
        tell_user("%s: the fault memory is saved again", nvm->name);
    }
    return saved;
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
    int error = disk_file_init(&nvm->file, nvm->name);

    if (error == 0) {
        error = disk_file_lock(&nvm->file);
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
    problem->outside = error == EIO || error == EROFS;
    return false;
}

static bool load_or_create(struct nvm *nvm, struct fault_memory *memory, struct problem *problem)
{
    struct stat status;
    bool is_new = stat(nvm->name, &status) != 0 && errno == ENOENT;

    fault_memory_init(memory);
    if (!is_new && !nvm_read(nvm->name, memory, problem)) {
        return false;
    }
    image_encode(memory, &nvm->latest);
    nvm->revision = memory->revision;
    if (is_new) {
        queue_latest(nvm);
    }
    return true;
}

static void free_nvm(struct nvm *nvm)
{
    disk_file_release(&nvm->file);
    g_async_queue_unref(nvm->images);
    g_clear_error(&nvm->error);
    g_free(nvm->name);
    g_free(nvm);
}

struct nvm *nvm_open(const char *path, struct fault_memory *memory, struct problem *problem)
{
    struct nvm *nvm = g_new(struct nvm, 1);

    *nvm = (struct nvm){.name = g_strdup(path), .file.lock = -1, .images = g_async_queue_new()};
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
    image_encode(memory, &image);
    /* A healthy key cycle leaves the bytes as they were. */
    if (memcmp(image.bytes, nvm->latest.bytes, sizeof image.bytes) != 0) {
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

    bool saved =
        nvm->error == NULL || fail_outside(problem, "%s: the latest fault memory was not saved: %s",
                                           nvm->name, cause_of(nvm->error));

    free_nvm(nvm);
    return saved;
}
