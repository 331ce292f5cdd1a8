#include "formats/log/common/source.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define TEMPORARY_BYTES_MAX (UINT64_C(4) << 30)
#define TEMPORARY_BYTES_FREE (UINT64_C(64) << 20)

enum {
    PACKING_RATIO_MAX = 100,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    PROGRESS_FIRST_US = 500000,
    PROGRESS_EVERY_US = 100000,
    MEGABYTE = 1000000,
    KEPT_BYTES_MAX = 512 * 1024, /* well over what is read to tell a format */
};

/* zlib's gzread would be shorter, but it holds back what a pipe gives until its buffer is full. */
struct source {
    int descriptor;
    int64_t total_bytes; /* 0 for a pipe */
    int64_t read_bytes;
    off_t start;      /* where a file stood when it was opened; -1 for a pipe */
    GByteArray *kept; /* all that a pipe has given, until that is too much */
    int64_t progress_due_us;
    bool progress_shown;
    bool gzip;
    bool inside_member;
    z_stream stream; /* its input is what has been read and not passed on, gzip or not */
    size_t peeked_from;
    size_t peeked_to;
    unsigned char packed[32 * 1024];
    uint8_t peeked[SOURCE_PEEK_BYTES_MAX];
};

/* The cursor goes back to the start, so any line that is printed next covers the figure. */
static void show_progress(struct source *source, bool ended)
{
    if (ended && source->progress_shown) {
        fprintf(stderr, "%16s\r", "");
        source->progress_shown = false;
    }
    if (ended || source->read_bytes < MEGABYTE ||
        g_get_monotonic_time() < source->progress_due_us) {
        return;
    }
    if (!isatty(STDERR_FILENO)) {
        source->progress_due_us = INT64_MAX;
        return;
    }
    if (source->read_bytes <= source->total_bytes) {
        fprintf(stderr, "%" PRId64 " %% read\r", source->read_bytes * 100 / source->total_bytes);
    } else {
        fprintf(stderr, "%" PRId64 " MB read\r", source->read_bytes / MEGABYTE);
    }
    source->progress_shown = true;
    source->progress_due_us = g_get_monotonic_time() + PROGRESS_EVERY_US;
}

static void keep_bytes(struct source *source, const void *bytes, size_t count)
{
    if (source->read_bytes > KEPT_BYTES_MAX) {
        g_clear_pointer(&source->kept, g_byte_array_unref);
    } else if (source->kept != NULL) {
        g_byte_array_append(source->kept, bytes, (guint)count);
    }
}

static ssize_t read_raw(struct source *source, void *bytes, size_t room, struct problem *problem)
{
    if (source->total_bytes == 0 &&
        poll(&(struct pollfd){.fd = source->descriptor, .events = POLLIN}, 1, 0) == 0) {
        fflush(NULL);
    }
    ssize_t count = TEMP_FAILURE_RETRY(read(source->descriptor, bytes, room));

    if (count >= 0) {
        source->read_bytes += count;
        keep_bytes(source, bytes, (size_t)count);
        show_progress(source, count == 0);
    } else if (errno == EISDIR) {
        fail(problem, "this is a folder; name a log file in it");
    } else {
        fail_outside(problem, "cannot read it: %s", strerror(errno));
    }
    return count;
}

static bool detect_gzip(struct source *source, struct problem *problem)
{
    size_t held = 0;
    ssize_t count = 1;

    while (held < 2 && count > 0) {
        count = read_raw(source, source->packed + held, sizeof source->packed - held, problem);
        held += count > 0 ? (size_t)count : 0;
    }
    source->stream.next_in = source->packed;
    source->stream.avail_in = (uInt)held;
    source->gzip = held >= 2 && memcmp(source->packed, "\x1F\x8B", 2) == 0;
    if (source->gzip && inflateInit2(&source->stream, GZIP_WINDOW_BITS) != Z_OK) {
        return fail_outside(problem, "cannot start zlib");
    }
    return count >= 0;
}

struct source *source_open(const char *path, struct problem *problem)
{
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0) {
        fail(problem, "cannot open it: %s; check the path", strerror(errno));
        return NULL;
    }
    struct source *source = g_malloc(sizeof *source);
    struct stat status;

    memset(source, 0, offsetof(struct source, packed)); /* the buffers may never be touched */
    source->descriptor = descriptor;
    source->total_bytes = fstat(descriptor, &status) == 0 ? status.st_size : 0;
    source->start = source->total_bytes > 0 ? lseek(descriptor, 0, SEEK_CUR) : -1;
    source->kept = source->start < 0 ? g_byte_array_new() : NULL;
    source->progress_due_us = g_get_monotonic_time() + PROGRESS_FIRST_US;
    if (!detect_gzip(source, problem)) {
        source_close(source);
        return NULL;
    }
    return source;
}

/* One file may hold several gzip members, with zeroes after any of them. */
static bool inflate_some(struct source *source, struct problem *problem)
{
    z_stream *stream = &source->stream;

    if (!source->inside_member && *stream->next_in == 0) {
        stream->next_in++;
        stream->avail_in--;
        return true;
    }
    int result = inflate(stream, Z_NO_FLUSH);

    source->inside_member = result != Z_STREAM_END;
    if (result == Z_STREAM_END) {
        result = inflateReset(stream);
    }
    return result == Z_OK ||
           fail(problem, "its gzip data is damaged (%s); copy or compress it again",
                stream->msg != NULL ? stream->msg : "no reason given");
}

static ssize_t read_gzip(struct source *source, char *bytes, size_t room, struct problem *problem)
{
    z_stream *stream = &source->stream;
    bool may_hold_output = stream->avail_out == 0 && source->inside_member;

    stream->next_out = (Bytef *)bytes;
    stream->avail_out = (uInt)room;
    if (may_hold_output && stream->avail_in == 0) {
        inflate(stream, Z_NO_FLUSH); /* a member's end or a flaw shows again at the next call */
    }
    while (stream->avail_out == room) {
        if (stream->avail_in == 0) {
            ssize_t count = read_raw(source, source->packed, sizeof source->packed, problem);

            if (count <= 0) {
                return count;
            }
            stream->next_in = source->packed;
            stream->avail_in = (uInt)count;
        }
        if (!inflate_some(source, problem)) {
            return -1;
        }
    }
    return (ssize_t)(room - stream->avail_out);
}

static ssize_t read_fresh(struct source *source, char *bytes, size_t room, struct problem *problem)
{
    z_stream *stream = &source->stream;

    if (source->gzip) {
        return read_gzip(source, bytes, room, problem);
    }
    if (stream->avail_in == 0) {
        return read_raw(source, bytes, room, problem);
    }
    size_t count = stream->avail_in < room ? stream->avail_in : room;

    memcpy(bytes, stream->next_in, count);
    stream->next_in += count;
    stream->avail_in -= (uInt)count;
    return (ssize_t)count;
}

ssize_t source_read(struct source *source, char *bytes, size_t room, struct problem *problem)
{
    size_t count = MIN(source->peeked_to - source->peeked_from, room);

    if (count == 0) {
        return read_fresh(source, bytes, room, problem);
    }
    memcpy(bytes, source->peeked + source->peeked_from, count);
    source_drop(source, count);
    return (ssize_t)count;
}

ssize_t source_peek(struct source *source, size_t count, const uint8_t **bytes,
                    struct problem *problem)
{
    size_t held = source->peeked_to - source->peeked_from;

    for (ssize_t fresh = 1; held < count && fresh > 0;) {
        memmove(source->peeked, source->peeked + source->peeked_from, held);
        fresh = read_fresh(source, (char *)source->peeked + held, sizeof source->peeked - held,
                           problem);
        if (fresh < 0) {
            return -1;
        }
        held += (size_t)fresh;
        source->peeked_from = 0;
        source->peeked_to = held;
    }
    *bytes = source->peeked + source->peeked_from;
    return (ssize_t)held;
}

void source_drop(struct source *source, size_t count)
{
    source->peeked_from += count;
}

bool check_temporary_bytes(uint64_t bytes, uint64_t packed_bytes, struct problem *problem)
{
    if (bytes > TEMPORARY_BYTES_MAX) {
        return fail(problem, "it needs over the limit of 4 GiB in TMPDIR; save it as a plain file");
    }
    return bytes <= TEMPORARY_BYTES_FREE + PACKING_RATIO_MAX * packed_bytes ||
           fail(problem, "it unpacks to over the limit of 64 MiB and 100 times its size, as no log "
                         "does; if it is one, save it unpacked");
}

int open_temporary_file(struct problem *problem)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("fanecu-XXXXXX", &path, &error);

    if (descriptor < 0) {
        fail_outside(problem, "it needs a temporary file: %s; set TMPDIR", error->message);
    } else {
        unlink(path);
    }
    return descriptor;
}

bool write_temporary_file(int descriptor, uint64_t offset, const void *bytes, size_t count,
                          struct problem *problem)
{
    errno = ENOSPC; /* a short write sets none */
    return TEMP_FAILURE_RETRY(pwrite(descriptor, bytes, count, (off_t)offset)) == (ssize_t)count ||
           fail_outside(problem, "cannot write a temporary file in %s: %s; set TMPDIR",
                        g_get_tmp_dir(), strerror(errno));
}

int source_as_file(struct source *source, uint64_t *size, struct problem *problem)
{
    if (!source->gzip && source->total_bytes > 0 &&
        lseek(source->descriptor, 0, SEEK_CUR) == source->read_bytes) {
        *size = (uint64_t)source->total_bytes;
        return source->descriptor;
    }
    int copy = open_temporary_file(problem);
    const uint8_t *bytes;
    ssize_t count = -1;

    for (*size = 0; copy >= 0 && (count = source_peek(source, 1, &bytes, problem)) > 0 &&
                    check_temporary_bytes(*size, (uint64_t)source->read_bytes, problem) &&
                    write_temporary_file(copy, *size, bytes, (size_t)count, problem);
         *size += (size_t)count) {
        source_drop(source, (size_t)count);
    }
    close(source->descriptor);
    source->descriptor = copy;
    return count == 0 ? copy : -1;
}

static bool copy_pipe_to_file(struct source *source, struct problem *problem)
{
    g_autoptr(GByteArray) kept = g_steal_pointer(&source->kept);

    if (kept == NULL) {
        return fail(problem, "it must be read twice; save it as a file");
    }
    int copy = open_temporary_file(problem);
    bool copied = copy >= 0 && write_temporary_file(copy, 0, kept->data, kept->len, problem);

    for (ssize_t count = 1; copied && count > 0;) {
        uint64_t offset = (uint64_t)source->read_bytes;

        count = read_raw(source, source->packed, sizeof source->packed, problem);
        copied = count >= 0 && check_temporary_bytes(offset, offset, problem) &&
                 write_temporary_file(copy, offset, source->packed, (size_t)count, problem);
    }
    close(source->descriptor);
    source->descriptor = copy;
    source->start = 0;
    source->total_bytes = source->read_bytes;
    return copied;
}

bool source_rewind(struct source *source, struct problem *problem)
{
    if (source->start < 0 && !copy_pipe_to_file(source, problem)) {
        return false;
    }
    if (lseek(source->descriptor, source->start, SEEK_SET) < 0) {
        return fail_outside(problem, "cannot read it again: %s", strerror(errno));
    }
    if (source->gzip) {
        inflateEnd(&source->stream);
    }
    source->stream = (z_stream){0};
    source->inside_member = false;
    source->read_bytes = 0;
    source->peeked_from = source->peeked_to = 0;
    return detect_gzip(source, problem);
}

bool source_was_cut_off(const struct source *source)
{
    return source->inside_member;
}

void source_close(struct source *source)
{
    if (source->gzip) {
        inflateEnd(&source->stream);
    }
    show_progress(source, true);
    close(source->descriptor);
    g_clear_pointer(&source->kept, g_byte_array_unref);
    g_free(source);
}
