#include "formats/log/binary/blf_objects.h"

#include <time.h>

#include "core/can/instant.h"
#include "formats/log/binary/binary.h"

enum {
    FILE_HEADER_BYTES_MIN = 72,
    OBJECT_HEADER_BYTES = 16,
    CONTAINER_HEADER_BYTES = 32,
    PADDING_BYTES_MAX = 4,
    OBJECT_BYTES_MAX = 256 * 1024 * 1024,
    BUFFER_BYTES = 192 * 1024, /* so a usual container's checksum is seen before its frames */
    TYPE_CONTAINER = 10,
    METHOD_STORED = 0,
    METHOD_ZLIB = 2,
};

static bool fail_as_damaged(struct problem *problem, const char *cause)
{
    return fail(problem, "this BLF file is damaged (%s); copy or export it again", cause);
}

/* Windows' SYSTEMTIME. It names no time zone, so it is taken as UTC. */
static int64_t date_us(const uint8_t *at)
{
    struct tm date = {.tm_year = le16_at(at) - 1900,
                      .tm_mon = le16_at(at + 2) - 1,
                      .tm_mday = le16_at(at + 6),
                      .tm_hour = le16_at(at + 8),
                      .tm_min = le16_at(at + 10),
                      .tm_sec = le16_at(at + 12)};
    int64_t seconds = timegm(&date);

    return seconds > 0 && date.tm_year < 1000 ? seconds * US_PER_S + le16_at(at + 14) * US_PER_MS
                                              : 0;
}

static void drop(struct blf_objects *objects, size_t count)
{
    source_drop(objects->source, count);
    objects->missing_bytes -= (int64_t)count;
}

bool blf_objects_open(struct blf_objects *objects, struct source *source, struct problem *problem)
{
    const uint8_t *header;
    ssize_t count = source_peek(source, LOG_MAGIC_BYTES, &header, problem);
    size_t size = count >= LOG_MAGIC_BYTES ? le32_at(header + 4) : 0;

    if (size < FILE_HEADER_BYTES_MIN || size > SOURCE_PEEK_BYTES_MAX) {
        return fail_as_damaged(problem, "its header has an impossible size");
    }
    count = source_peek(source, size, &header, problem);
    if (count < (ssize_t)size) {
        return count >= 0 && fail(problem, "this BLF file is cut off in its header");
    }
    objects->source = source;
    objects->start_us = date_us(header + 40);
    objects->missing_bytes = (int64_t)(le64_at(header + 16) & INT64_MAX);
    objects->buffer = g_malloc(BUFFER_BYTES);
    drop(objects, size);
    return inflateInit(&objects->zlib) == Z_OK || fail_outside(problem, "cannot start zlib");
}

void blf_objects_close(struct blf_objects *objects)
{
    inflateEnd(&objects->zlib);
    g_free(objects->buffer);
}

/* Writers differ in how they pad. Returns more than PADDING_BYTES_MAX if no object starts here. */
static inline size_t padding_of(const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i <= PADDING_BYTES_MAX && i + OBJECT_HEADER_BYTES <= count; i++) {
        if (memcmp(bytes + i, "LOBJ", 4) == 0) {
            return i;
        }
    }
    return PADDING_BYTES_MAX + 1;
}

static bool check_size(uint32_t size, uint32_t least, struct problem *problem)
{
    return (size >= least && size <= OBJECT_BYTES_MAX) ||
           fail_as_damaged(problem, "an object is too short, or over the limit of 256 MiB");
}

/* Leaves container_left at 0 at the file's end. An object outside any container is its own. */
static bool enter_container(struct blf_objects *objects, struct problem *problem)
{
    const uint8_t *bytes;
    ssize_t count =
        source_peek(objects->source, PADDING_BYTES_MAX + CONTAINER_HEADER_BYTES, &bytes, problem);

    if (count < 0) {
        return false;
    }
    size_t padding = padding_of(bytes, (size_t)count);

    /* A power loss leaves the file short, or its end as zeroes. */
    if (count < PADDING_BYTES_MAX + CONTAINER_HEADER_BYTES || le64_at(bytes) == 0) {
        objects->cut_off = MAX(count, objects->missing_bytes) > PADDING_BYTES_MAX;
        return true;
    }
    if (padding > PADDING_BYTES_MAX) {
        return fail_as_damaged(problem, "no object starts where one should");
    }
    const uint8_t *header = bytes + padding;
    bool is_container = le32_at(header + 12) == TYPE_CONTAINER;
    uint32_t header_bytes = is_container ? CONTAINER_HEADER_BYTES : 0;
    unsigned method = is_container ? le16_at(header + 16) : METHOD_STORED;

    if (method != METHOD_STORED && method != METHOD_ZLIB) {
        return fail_as_damaged(problem, "a container is packed in an unknown way");
    }
    objects->packed = method == METHOD_ZLIB;
    objects->container_left = le32_at(header + 8) - header_bytes;
    inflateReset(&objects->zlib);
    drop(objects, padding + header_bytes);
    return check_size(le32_at(header + 8), MAX(header_bytes, OBJECT_HEADER_BYTES), problem);
}

/* Adds the container's content to the buffer, until either is at its end. */
static bool unpack(struct blf_objects *objects, struct problem *problem)
{
    z_stream *zlib = &objects->zlib;

    while (objects->container_left > 0 && objects->end < BUFFER_BYTES && !objects->cut_off) {
        const uint8_t *bytes;
        ssize_t count = source_peek(objects->source, 1, &bytes, problem);

        if (count <= 0) {
            objects->cut_off = true;
            return count == 0;
        }
        size_t used = MIN((size_t)count, objects->container_left);

        if (objects->packed) {
            zlib->next_in = (Bytef *)bytes;
            zlib->avail_in = (uInt)used;
            zlib->next_out = objects->buffer + objects->end;
            zlib->avail_out = (uInt)(BUFFER_BYTES - objects->end);

            int result = inflate(zlib, Z_NO_FLUSH);

            used -= result == Z_OK ? zlib->avail_in : 0;
            if (result != Z_STREAM_END && (result != Z_OK || used == objects->container_left)) {
                return fail_as_damaged(problem, zlib->msg ? zlib->msg : "a container ends early");
            }
            objects->end = BUFFER_BYTES - zlib->avail_out;
        } else {
            used = MIN(used, BUFFER_BYTES - objects->end);
            memcpy(objects->buffer + objects->end, bytes, used);
            objects->end += used;
        }
        objects->container_left -= (uint32_t)used;
        drop(objects, used);
    }
    return true;
}

/* Until the next object's start is there, or the file ends. */
static bool refill(struct blf_objects *objects, struct problem *problem)
{
    while (objects->next + PADDING_BYTES_MAX + BLF_SHOWN_BYTES > objects->end &&
           !objects->cut_off) {
        size_t done = MIN(objects->next, objects->end);

        memmove(objects->buffer, objects->buffer + done, objects->end - done);
        objects->next -= done;
        objects->end -= done;

        int64_t missing_before = objects->missing_bytes;

        if ((objects->container_left == 0 && !enter_container(objects, problem)) ||
            !unpack(objects, problem)) {
            return false;
        }
        if (objects->container_left == 0 && objects->missing_bytes == missing_before) {
            break;
        }
    }
    return true;
}

bool blf_next_object(struct blf_objects *objects, struct blf_object *object,
                     struct problem *problem)
{
    if (objects->next + PADDING_BYTES_MAX + BLF_SHOWN_BYTES > objects->end &&
        !refill(objects, problem)) {
        return false;
    }
    size_t count = objects->end - MIN(objects->next, objects->end);
    const uint8_t *bytes = objects->buffer + objects->end - count;
    size_t padding = padding_of(bytes, count);

    object->size = 0;
    if (padding > PADDING_BYTES_MAX) {
        objects->cut_off |= count > PADDING_BYTES_MAX || objects->next > objects->end;
        return count < PADDING_BYTES_MAX + OBJECT_HEADER_BYTES ||
               fail_as_damaged(problem, "no object starts where one should");
    }
    uint32_t size = le32_at(bytes + padding + 8);

    if (padding + MIN(size, BLF_SHOWN_BYTES) > count) {
        objects->cut_off = true;
    } else {
        *object = (struct blf_object){bytes + padding, MIN(size, BLF_SHOWN_BYTES)};
        objects->next += padding + size;
    }
    return check_size(size, OBJECT_HEADER_BYTES, problem);
}
