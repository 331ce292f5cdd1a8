#include "formats/nvm/nvm.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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
    int error;         /* of the last write */
    uint32_t revision; /* of the memory that was last encoded */

    /* The mutex guards what follows it, and is never held across a call to the disk. */
    GMutex mutex;
    GCond news;
    struct image wanted;
    bool unsaved;
    bool closing;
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

static void write_image(struct nvm *nvm, const struct image *image)
{
    int error = disk_file_lock(&nvm->file);

    if (error == 0) {
        error = disk_file_replace(&nvm->file, image->bytes, sizeof image->bytes);
    }
    if (error != 0 && nvm->error == 0) {
        tell_user("%s: cannot save the fault memory: %s; the node runs on, and keeps trying",
                  nvm->name, strerror(error));
    } else if (error == 0 && nvm->error != 0) {
        tell_user("%s: the fault memory is saved again", nvm->name);
    }
    nvm->error = error;
}

static void await_work(struct nvm *nvm)
{
    int64_t retry_us = g_get_monotonic_time() + RETRY_US;

    while (!nvm->closing && nvm->error != 0 &&
           g_cond_wait_until(&nvm->news, &nvm->mutex, retry_us)) {
    }
    while (!nvm->closing && !nvm->unsaved) {
        g_cond_wait(&nvm->news, &nvm->mutex);
    }
}

static void *run_writer(void *context)
{
    struct nvm *nvm = context;

    g_mutex_lock(&nvm->mutex);
    for (bool last = false; !last;) {
        await_work(nvm);
        last = nvm->closing;
        if (nvm->unsaved) {
            struct image image = nvm->wanted;

            nvm->unsaved = false;
            g_mutex_unlock(&nvm->mutex);
            write_image(nvm, &image);
            g_mutex_lock(&nvm->mutex);
            nvm->unsaved = nvm->unsaved || nvm->error != 0;
        }
    }
    g_mutex_unlock(&nvm->mutex);
    return NULL;
}

/* The writer takes no signal: the loop's are not for it, and a file size limit must not kill. */
static void start_writer(struct nvm *nvm)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    nvm->writer = g_thread_new("nvm", run_writer, nvm);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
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

    nvm->unsaved = stat(nvm->name, &status) != 0 && errno == ENOENT;
    fault_memory_init(memory);
    if (!nvm->unsaved && !nvm_read(nvm->name, memory, problem)) {
        return false;
    }
    image_encode(memory, &nvm->wanted);
    nvm->revision = memory->revision;
    return true;
}

static void free_nvm(struct nvm *nvm)
{
    disk_file_release(&nvm->file);
    g_cond_clear(&nvm->news);
    g_mutex_clear(&nvm->mutex);
    g_free(nvm->name);
    g_free(nvm);
}

struct nvm *nvm_open(const char *path, struct fault_memory *memory, struct problem *problem)
{
    struct nvm *nvm = g_new(struct nvm, 1);

    *nvm = (struct nvm){.name = g_strdup(path), .file.lock = -1};
    g_mutex_init(&nvm->mutex);
    g_cond_init(&nvm->news);
    if (!check_kind(path, problem) || !take_file(nvm, problem) ||
        !load_or_create(nvm, memory, problem)) {
        free_nvm(nvm);
        return NULL;
    }
    start_writer(nvm);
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
    /* A healthy key cycle leaves the bytes as they were. Only this thread changes `wanted`, so it
     * may look without the mutex. */
    if (memcmp(image.bytes, nvm->wanted.bytes, sizeof image.bytes) != 0) {
        g_mutex_lock(&nvm->mutex);
        nvm->wanted = image;
        nvm->unsaved = true;
        g_mutex_unlock(&nvm->mutex);
        g_cond_signal(&nvm->news);
    }
}

bool nvm_close(struct nvm *nvm, struct problem *problem)
{
    if (nvm == NULL) {
        return true;
    }
    g_mutex_lock(&nvm->mutex);
    nvm->closing = true;
    g_mutex_unlock(&nvm->mutex);
    g_cond_signal(&nvm->news);
    g_thread_join(nvm->writer);

    bool saved =
        nvm->error == 0 || fail_outside(problem, "%s: the latest fault memory was not saved: %s",
                                        nvm->name, strerror(nvm->error));

    free_nvm(nvm);
    return saved;
}
