#include "formats/log/mf4_blocks.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <zlib.h>

#include "formats/log/binary.h"

enum {
    HEADER_BYTES = 24,
    LINK_BYTES = 8,
    ZIP_FIELD_BYTES = 24,
    ZIP_TRANSPOSED = 1,
    UNZIPPED_BYTES_MAX = 1024 * 1024 * 1024,
    ZIP_COLUMNS_MAX = 4096,
    BUFFER_BYTES = 2 * MF4_PEEK_BYTES_MAX,
};

/* A DZ block is unpacked into a temporary file. In memory, the transposed ones of a few groups
 * would take 4 MB each. */
struct mf4_supply {
    struct mf4_file *file;
    uint64_t next_address; /* of a data block or a list; 0 for none */
    uint64_t list_link_at;
    uint64_t list_links_left;
    uint64_t budget_bytes; /* honest blocks do not overlap, so this ends any loop of links */

    int descriptor; /* where the current block's data is: the file, or `unzipped` */
    uint64_t start;
    uint64_t size;
    uint64_t done;
    uint64_t columns; /* of a transposed block; else 0 */
    int unzipped;
    uint8_t buffer[BUFFER_BYTES + MF4_OVERREAD_BYTES];
};

static bool read_at(int descriptor, uint64_t address, void *bytes, size_t count,
                    struct problem *problem)
{
    ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor, bytes, count, (off_t)address));

    return got == (ssize_t)count ||
           fail_outside(problem, "cannot read it: %s", got < 0 ? strerror(errno) : "it has shrunk");
}

bool mf4_fail_at(struct problem *problem, uint64_t address, const char *cause)
{
    return fail(problem, "this MF4 file cannot be read: at byte %" PRIu64 ", %s", address, cause);
}

static bool holds(const struct mf4_file *file, uint64_t address, uint64_t count)
{
    return address <= file->size && count <= file->size - address;
}

bool mf4_read_block(const struct mf4_file *file, uint64_t address, const char *kinds,
                    struct mf4_block *block, struct problem *problem)
{
    uint8_t head[HEADER_BYTES + MF4_LINKS_SHOWN * LINK_BYTES] = {0};

    *block = (struct mf4_block){.address = address};
    if (!holds(file, address, HEADER_BYTES)) {
        return mf4_fail_at(problem, address, "a block lies past the end, as if it is cut off");
    }
    if (!read_at(file->descriptor, address, head, MIN(sizeof head, file->size - address),
                 problem)) {
        return false;
    }
    uint64_t length = le64_at(head + 8);

    memcpy(block->kind, head + 2, 2);
    block->link_count = le64_at(head + 16);
    if (memcmp(head, "##", 2) != 0 || !g_ascii_isupper(head[2]) || !g_ascii_isupper(head[3]) ||
        strstr(kinds, block->kind) == NULL) {
        g_autofree char *cause = g_strdup_printf("there is none of the blocks %s", kinds);

        return mf4_fail_at(problem, address, cause);
    }
    if (length < HEADER_BYTES || block->link_count > (length - HEADER_BYTES) / LINK_BYTES) {
        return mf4_fail_at(problem, address, "a block is too short for its links");
    }
    for (size_t i = 0; i < MIN(block->link_count, MF4_LINKS_SHOWN); i++) {
        block->links[i] = le64_at(head + HEADER_BYTES + i * LINK_BYTES);
    }
    uint64_t head_bytes = HEADER_BYTES + block->link_count * LINK_BYTES;

    if (!holds(file, address, head_bytes)) {
        return mf4_fail_at(problem, address, "a block runs past the end, as if it is cut off");
    }
    block->fields_at = address + head_bytes;
    block->field_bytes = length - head_bytes;
    return read_at(
        file->descriptor, block->fields_at, block->fields,
        MIN(MIN(block->field_bytes, file->size - block->fields_at), MF4_FIELD_BYTES_SHOWN),
        problem);
}

/* Sets `size` to what came out, and *whole to whether zlib saw a sound end. */
static bool inflate_to_file(struct mf4_supply *supply, z_stream *zlib, uint8_t packed[BUFFER_BYTES],
                            uint64_t limit_bytes, bool *whole, struct problem *problem)
{
    uint8_t plain[BUFFER_BYTES];
    uint64_t at = supply->start;
    uint64_t end = at + supply->size;
    int result = Z_OK;

    for (supply->size = 0; result == Z_OK && supply->size <= limit_bytes;) {
        if (zlib->avail_in == 0) {
            zlib->next_in = packed;
            zlib->avail_in = (uInt)MIN(BUFFER_BYTES, end - at);
            if (!read_at(supply->descriptor, at, packed, zlib->avail_in, problem)) {
                return false;
            }
            at += zlib->avail_in;
        }
        zlib->next_out = plain;
        zlib->avail_out = sizeof plain;
        result = inflate(zlib, Z_NO_FLUSH);

        size_t count = sizeof plain - zlib->avail_out;

        if (!write_temporary_file(supply->unzipped, supply->size, plain, count, problem)) {
            return false;
        }
        supply->size += count;
    }
    *whole = result == Z_STREAM_END && supply->size == limit_bytes;
    return true;
}

static bool unzip(struct mf4_supply *supply, const struct mf4_block *block, bool cut_off,
                  struct problem *problem)
{
    uint64_t columns = block->fields[2] == ZIP_TRANSPOSED ? le32_at(block->fields + 4) : 0;
    uint64_t plain_bytes = le64_at(block->fields + 8);
    size_t field_bytes = MIN(supply->size, ZIP_FIELD_BYTES);
    uint8_t packed[BUFFER_BYTES];
    z_stream zlib = {0};
    bool whole = false;

    if (block->fields[2] > ZIP_TRANSPOSED) {
        return mf4_fail_at(problem, block->address, "the data is packed with other than deflate");
    }
    if (plain_bytes > UNZIPPED_BYTES_MAX || columns > ZIP_COLUMNS_MAX) {
        return mf4_fail_at(problem, block->address,
                           "a packed block is over the limit of 1 GiB, or of 4096 bytes a record");
    }
    if (supply->unzipped < 0 && (supply->unzipped = open_temporary_file(problem)) < 0) {
        return false;
    }
    supply->start += field_bytes;
    supply->size -= field_bytes;

    bool done = (inflateInit(&zlib) == Z_OK || fail_outside(problem, "cannot start zlib")) &&
                inflate_to_file(supply, &zlib, packed, plain_bytes, &whole, problem);

    inflateEnd(&zlib);
    supply->descriptor = supply->unzipped;
    supply->start = 0;
    supply->columns = columns;
    supply->size = columns > 0 && !whole ? 0 : supply->size; /* no record is whole without all */
    return done &&
           (whole || cut_off || mf4_fail_at(problem, block->address, "the packed data is damaged"));
}

static bool is_followed_by_block(const struct mf4_file *file, const struct mf4_block *block)
{
    uint64_t address = (block->fields_at + block->field_bytes + 7) / 8 * 8;
    struct mf4_block next;
    struct problem ignored;

    return mf4_read_block(file, address, "DT DZ DL HL SD DG CG CN CC SI TX MD FH", &next, &ignored);
}

static bool enter_block(struct mf4_supply *supply, uint64_t address, struct problem *problem)
{
    struct mf4_file *file = supply->file;
    struct mf4_block block;

    if (!holds(file, address, HEADER_BYTES)) {
        file->flaw_of_rest = CUT_OFF;
        supply->next_address = supply->list_links_left = 0;
        return true;
    }
    if (!mf4_read_block(file, address, "DT SD DZ DL HL", &block, problem)) {
        return false;
    }
    uint64_t rest_bytes = file->size - block.fields_at;
    bool runs_to_end = file->lacks_data_length && strcmp(block.kind, "DT") == 0 &&
                       !is_followed_by_block(file, &block);
    bool cut_off = !runs_to_end && block.field_bytes > rest_bytes;
    uint64_t size = runs_to_end || cut_off ? rest_bytes : block.field_bytes;
    uint64_t cost_bytes = block.fields_at - address + size;

    if (cost_bytes > supply->budget_bytes) {
        return mf4_fail_at(problem, address, "its data blocks overlap, or are linked in a loop");
    }
    supply->budget_bytes -= cost_bytes;
    if (block.kind[1] == 'L') {
        supply->next_address = block.links[0];
        supply->list_link_at = address + HEADER_BYTES + LINK_BYTES;
        supply->list_links_left = MAX(block.link_count, 1) - 1;
        return true;
    }
    if (cut_off) {
        file->flaw_of_rest = CUT_OFF;
        supply->next_address = supply->list_links_left = 0;
    }
    supply->descriptor = file->descriptor;
    supply->start = block.fields_at;
    supply->size = size;
    supply->done = 0;
    supply->columns = 0;
    return strcmp(block.kind, "DZ") != 0 || unzip(supply, &block, cut_off, problem);
}

/* Moves on until there is data left in the current block, or none at all. */
static bool find_data(struct mf4_supply *supply, struct problem *problem)
{
    while (supply->done == supply->size && (supply->list_links_left || supply->next_address)) {
        uint64_t address = supply->next_address;
        uint8_t link[LINK_BYTES];

        if (supply->list_links_left == 0) {
            supply->next_address = 0;
        } else if (read_at(supply->file->descriptor, supply->list_link_at, link, sizeof link,
                           problem)) {
            address = le64_at(link);
            supply->list_link_at += LINK_BYTES;
            supply->list_links_left--;
        } else {
            return false;
        }
        if (address != 0 && !enter_block(supply, address, problem)) {
            return false;
        }
    }
    return true;
}

/* Transposed, a block has every record's first byte, then every second one, and so on. What is left
 * over after the last whole record stays as it was. */
static bool read_data(const struct mf4_supply *supply, uint8_t *out, size_t *count,
                      struct problem *problem)
{
    uint64_t columns = supply->columns;
    uint64_t rows = columns > 0 ? supply->size / columns : 0;
    uint64_t from = supply->done;
    uint8_t strip[BUFFER_BYTES];

    if (from >= rows * columns) {
        return read_at(supply->descriptor, supply->start + from, out, *count, problem);
    }
    *count = MIN(*count, rows * columns - from);
    for (size_t first = 0; first < MIN(columns, *count); first++) {
        uint64_t address = (from + first) % columns * rows + (from + first) / columns;
        size_t length = (*count - first + columns - 1) / columns;

        if (!read_at(supply->descriptor, address, strip, length, problem)) {
            return false;
        }
        for (size_t i = 0; i < length; i++) {
            out[first + i * columns] = strip[i];
        }
    }
    return true;
}

bool mf4_stream_refill(struct mf4_stream *stream, uint64_t skipped_bytes, struct problem *problem)
{
    struct mf4_supply *supply = stream->supply;
    size_t dropped = MIN(skipped_bytes, mf4_shown_bytes(stream));
    size_t held = mf4_shown_bytes(stream) - dropped;

    stream->next = memmove(supply->buffer, stream->next + dropped, held);
    skipped_bytes -= dropped;
    while (held < MF4_PEEK_BYTES_MAX) {
        if (!find_data(supply, problem)) {
            return false;
        }
        uint64_t passed = MIN(skipped_bytes, supply->size - supply->done);
        size_t count = MIN(BUFFER_BYTES - held, supply->size - supply->done - passed);

        if (supply->done == supply->size) {
            break;
        }
        skipped_bytes -= passed;
        supply->done += passed;
        if (!read_data(supply, supply->buffer + held, &count, problem)) {
            return false;
        }
        supply->done += count;
        held += count;
    }
    if (skipped_bytes > 0) {
        supply->file->flaw_of_rest = CUT_OFF;
    }
    stream->end = supply->buffer + held;
    return true;
}

struct mf4_stream mf4_stream_open(struct mf4_file *file, uint64_t address)
{
    struct mf4_supply *supply = g_new0(struct mf4_supply, 1);

    supply->file = file;
    supply->next_address = address;
    supply->budget_bytes = file->size;
    supply->unzipped = -1;
    return (struct mf4_stream){supply->buffer, supply->buffer, supply};
}

void mf4_stream_close(struct mf4_stream *stream)
{
    if (stream->supply != NULL && stream->supply->unzipped >= 0) {
        close(stream->supply->unzipped);
    }
    g_free(stream->supply);
}
