#include "formats/log/binary/mf4_zip.h"

#include <zlib.h>

#include "formats/log/binary/binary.h"

enum {
    ZIP_FIELD_BYTES = 24,
    ZIP_TRANSPOSED = 1,
    UNZIPPED_BYTES_MAX = 1024 * 1024 * 1024,
    COLUMNS_MAX = 4096,
    PIECE_BYTES = 64 * 1024,
    STRIP_BYTES = 4096,
};

/* Sets `size` to what came out, and *whole to whether that is all, and sound. */
static bool inflate_to_file(struct mf4_unzipped *unzipped, const struct mf4_file *file,
                            const struct mf4_block *block, uint64_t held_bytes, bool *whole,
                            struct problem *problem)
{
    uint8_t packed[PIECE_BYTES];
    uint8_t plain[PIECE_BYTES];
    uint64_t plain_bytes = le64_at(block->fields + 8);
    uint64_t end = block->fields_at + held_bytes;
    uint64_t at = MIN(block->fields_at + ZIP_FIELD_BYTES, end);
    z_stream zlib = {0};
    int result = inflateInit(&zlib);
    bool done = result == Z_OK || fail_outside(problem, "cannot start zlib");

    for (unzipped->size = 0; done && result == Z_OK && unzipped->size <= plain_bytes;) {
        if (zlib.avail_in == 0) {
            zlib.next_in = packed;
            zlib.avail_in = (uInt)MIN(sizeof packed, end - at);
            if (!mf4_read_at(file->descriptor, at, packed, zlib.avail_in, problem)) {
                done = false;
                break;
            }
            at += zlib.avail_in;
        }
        zlib.next_out = plain;
        zlib.avail_out = sizeof plain;
        result = inflate(&zlib, Z_NO_FLUSH);

        size_t count = sizeof plain - zlib.avail_out;

        done = write_temporary_file(unzipped->descriptor, unzipped->size, plain, count, problem);
        unzipped->size += count;
    }
    inflateEnd(&zlib);
    *whole = result == Z_STREAM_END && unzipped->size == plain_bytes;
    return done;
}

bool mf4_unzip(struct mf4_unzipped *unzipped, struct mf4_file *file, const struct mf4_block *block,
               uint64_t held_bytes, struct problem *problem)
{
    uint64_t plain_bytes = le64_at(block->fields + 8);
    bool whole;

    unzipped->columns = block->fields[2] == ZIP_TRANSPOSED ? le32_at(block->fields + 4) : 0;
    if (block->fields[2] > ZIP_TRANSPOSED) {
        return mf4_fail_at(problem, block->address, "the data is packed with other than deflate");
    }
    if (plain_bytes > UNZIPPED_BYTES_MAX || unzipped->columns > COLUMNS_MAX) {
        return mf4_fail_at(problem, block->address,
                           "a packed block is over the limit of 1 GiB, or of 4096 bytes a record");
    }
    if (plain_bytes > unzipped->largest_size) {
        file->unzipped_bytes += plain_bytes - unzipped->largest_size;
        unzipped->largest_size = plain_bytes;
    }
    if (!check_temporary_bytes(file->unzipped_bytes, file->size, problem) ||
        (unzipped->descriptor < 0 && (unzipped->descriptor = open_temporary_file(problem)) < 0) ||
        !inflate_to_file(unzipped, file, block, held_bytes, &whole, problem)) {
        return false;
    }
    if (unzipped->columns > 0 && !whole) {
        unzipped->size = 0; /* no record is whole without all */
    }
    return whole || held_bytes < block->field_bytes ||
           mf4_fail_at(problem, block->address, "the packed data is damaged");
}

/* Transposed, a block has every record's first byte, then every second one, and so on. What is left
 * over after the last whole record stays as it was. */
bool mf4_read_unzipped(const struct mf4_unzipped *unzipped, uint64_t from, uint8_t *out,
                       size_t *count, struct problem *problem)
{
    uint64_t columns = unzipped->columns;
    uint64_t records = columns > 0 ? unzipped->size / columns : 0;

    if (from >= records * columns || *count == 0) {
        return mf4_read_at(unzipped->descriptor, from, out, *count, problem);
    }
    size_t wanted = (size_t)MIN(*count, records * columns - from);
    size_t row_bytes = (size_t)MIN(columns, wanted);
    size_t rows = MIN(wanted / row_bytes, STRIP_BYTES);
    uint8_t strip[STRIP_BYTES];

    for (size_t i = 0; i < row_bytes; i++) {
        uint64_t address = (from + i) % columns * records + (from + i) / columns;

        if (!mf4_read_at(unzipped->descriptor, address, strip, rows, problem)) {
            return false;
        }
        for (size_t row = 0; row < rows; row++) {
            out[row * row_bytes + i] = strip[row];
        }
    }
    *count = rows * row_bytes;
    return true;
}
