#include "host/store/store.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "host/store/disk.h"
#include "host/store/image.h"
#include "host/text/allocate.h"

enum {
    FILE_BYTES_MAX = 65536, /* room for a later release's file, to say what it is */
    RETRY_S = 1,
};

struct store {
    char *name; /* as the user gave it */
    struct disk_file file;
    pthread_t writer;
    int error; /* of the last write */

    /* The mutex guards what follows it, and is never held across a call to the disk. */
    pthread_mutex_t mutex;
    pthread_cond_t news;
    struct image wanted;
    bool unsaved;
    bool closing;
};

static bool read_image(FILE *file, struct fault_memory *memory, struct problem *problem)
{
    uint8_t *bytes = allocate(FILE_BYTES_MAX);
    size_t size = fread(bytes, 1, FILE_BYTES_MAX, file);
    bool decoded = ferror(file) ? fail_outside(problem, "cannot read it: %s", strerror(errno))
                                : image_decode(bytes, size, memory, problem);

    free(bytes);
    return decoded;
}

/* Opening a pipe would block, and replacing a device would destroy it. */
static bool check_kind(const char *path, struct problem *problem)
{
    struct stat status;

    return stat(path, &status) != 0 || S_ISREG(status.st_mode) ||
           fail_at(problem, path, 0, "it is not a plain file; give --nvm the name of a file");
}

bool store_read(const char *path, struct fault_memory *memory, struct problem *problem)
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

static void write_image(struct store *store, const struct image *image)
{
    int error = disk_file_lock(&store->file);

    if (error == 0) {
        error = disk_file_replace(&store->file, image->bytes, sizeof image->bytes);
    }
    if (error != 0 && store->error == 0) {
        tell_user("%s: cannot save the fault memory: %s; the node runs on, and keeps trying",
                  store->name, strerror(error));
    } else if (error == 0 && store->error != 0) {
        tell_user("%s: the fault memory is saved again", store->name);
    }
    store->error = error;
}

static void await_work(struct store *store)
{
    struct timespec retry;

    clock_gettime(CLOCK_MONOTONIC, &retry);
    retry.tv_sec += RETRY_S;
    while (!store->closing && store->error != 0 &&
           pthread_cond_timedwait(&store->news, &store->mutex, &retry) == 0) {
    }
    while (!store->closing && !store->unsaved) {
        pthread_cond_wait(&store->news, &store->mutex);
    }
}

static void *run_writer(void *context)
{
    struct store *store = context;

    pthread_mutex_lock(&store->mutex);
    for (bool last = false; !last;) {
        await_work(store);
        last = store->closing;
        if (store->unsaved) {
            struct image image = store->wanted;

            store->unsaved = false;
            pthread_mutex_unlock(&store->mutex);
            write_image(store, &image);
            pthread_mutex_lock(&store->mutex);
            store->unsaved = store->unsaved || store->error != 0;
        }
    }
    pthread_mutex_unlock(&store->mutex);
    return NULL;
}

/* The writer takes no signal: the loop's are not for it, and a file size limit must not kill. */
static bool start_writer(struct store *store, struct problem *problem)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&store->writer, NULL, run_writer, store);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error == 0 || fail_outside(problem, "cannot start a thread: %s", strerror(error));
}

static bool take_file(struct store *store, struct problem *problem)
{
    int error = disk_file_init(&store->file, store->name);

    if (error == 0) {
        error = disk_file_lock(&store->file);
    }
    if (error == EWOULDBLOCK) {
        return fail_at(problem, store->name, 0,
                       "the fault memory file is in use by another node; "
                       "stop that one, or give this one a file of its own");
    }
    /* A full disk must not keep the fan from running. The writer locks when there is room. */
    if (error == 0 || error == ENOSPC || error == EDQUOT) {
        return true;
    }
    fail_at(problem, store->name, 0,
            "cannot keep the fault memory there: %s; name a file in a folder that you can write to",
            strerror(error));
    problem->outside = error == EIO || error == EROFS;
    return false;
}

static bool load_or_create(struct store *store, struct fault_memory *memory,
                           struct problem *problem)
{
    struct stat status;

    store->unsaved = stat(store->name, &status) != 0 && errno == ENOENT;
    fault_memory_init(memory);
    if (!store->unsaved && !store_read(store->name, memory, problem)) {
        return false;
    }
    image_encode(memory, &store->wanted);
    return true;
}

static struct store *new_store(const char *path)
{
    struct store *store = allocate(sizeof *store);
    pthread_condattr_t attributes;

    store->name = copy_text(path);
    store->file.lock = -1;
    pthread_mutex_init(&store->mutex, NULL);
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&store->news, &attributes);
    pthread_condattr_destroy(&attributes);
    return store;
}

static void free_store(struct store *store)
{
    disk_file_release(&store->file);
    pthread_cond_destroy(&store->news);
    pthread_mutex_destroy(&store->mutex);
    free(store->name);
    free(store);
}

struct store *store_open(const char *path, struct fault_memory *memory, struct problem *problem)
{
    struct store *store = new_store(path);

    if (!check_kind(path, problem) || !take_file(store, problem) ||
        !load_or_create(store, memory, problem) || !start_writer(store, problem)) {
        free_store(store);
        return NULL;
    }
    return store;
}

void store_save(struct store *store, const struct fault_memory *memory)
{
    struct image image;

    image_encode(memory, &image);
    /* Only this thread changes `wanted`, so it may look without the mutex. */
    if (memcmp(image.bytes, store->wanted.bytes, sizeof image.bytes) != 0) {
        pthread_mutex_lock(&store->mutex);
        store->wanted = image;
        store->unsaved = true;
        pthread_mutex_unlock(&store->mutex);
        pthread_cond_signal(&store->news);
    }
}

bool store_close(struct store *store, struct problem *problem)
{
    if (store == NULL) {
        return true;
    }
    pthread_mutex_lock(&store->mutex);
    store->closing = true;
    pthread_mutex_unlock(&store->mutex);
    pthread_cond_signal(&store->news);
    pthread_join(store->writer, NULL);

    bool saved =
        store->error == 0 || fail_outside(problem, "%s: the latest fault memory was not saved: %s",
                                          store->name, strerror(store->error));

    free_store(store);
    return saved;
}
