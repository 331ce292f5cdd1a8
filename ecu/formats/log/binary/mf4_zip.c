#include "formats/log/binary/mf4_zip.h"

#include <isa-l/igzip_lib.h>

#include "formats/log/binary/binary.h"

enum {
    ZIP_FIELD_BYTES = 24,
    ZIP_TRANSPOSED = 1,
    UNZIPPED_BYTES_MAX = 1024 * 1024 * 1024,
    COLUMNS_MAX = 4096,
    TILE_COLUMNS = MF4_MARGIN_BYTES,
    TILE_ROWS = 16,
    STRIP_BYTES = 400 * TILE_ROWS,
};

/* ISA-L inflates bus logs two to three times as fast as zlib, and in pieces, which libdeflate
 * cannot. */
struct inflater {
    struct inflate_state state;
    uint8_t packed[64 * 1024];
    uint8_t plain[128 * 1024];
};

/* Sets `size` to what came out, and *whole to whether that is all, and sound. */
static bool inflate_to_file(struct mf4_unzipped *unzipped, const struct mf4_file *file,
                            const struct mf4_block *block, uint64_t held_bytes, bool *whole,
                            struct problem *problem)
{
    g_autofree struct inflater *inflater = g_new(struct inflater, 1);
    struct inflate_state *state = &inflater->state;
    uint64_t plain_bytes = le64_at(block->fields + 8);
    uint64_t end = block->fields_at + held_bytes;
    uint64_t at = MIN(block->fields_at + ZIP_FIELD_BYTES, end);
    bool sound;
    bool moved;

    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    unzipped->size = 0;
    do {
        if (state->avail_in == 0) {
            state->next_in = inflater->packed;
            state->avail_in = (uint32_t)MIN(sizeof inflater->packed, end - at);
            if (!mf4_read_at(file->descriptor, at, state->next_in, state->avail_in, problem)) {
                return false;
            }
            at += state->avail_in;
        }
        uint32_t offered = state->avail_in;

        state->next_out = inflater->plain;
        state->avail_out = sizeof inflater->plain;
        sound = isal_inflate(state) == ISAL_DECOMP_OK;

        size_t count = sizeof inflater->plain - state->avail_out;

        if (!write_temporary_file(unzipped->descriptor, unzipped->size, inflater->plain, count,
                                  problem)) {
            return false;
        }
        unzipped->size += count;
        moved = count > 0 || state->avail_in < offered;
    } while (sound && moved && state->block_state != ISAL_BLOCK_FINISH &&
             unzipped->size <= plain_bytes);
    *whole = sound && state->block_state == ISAL_BLOCK_FINISH && unzipped->size == plain_bytes;
    return true;
}

bool mf4_unzip(struct mf4_unzipped *unzipped, const struct mf4_file *file,
               const struct mf4_block *block, uint64_t held_bytes, struct problem *problem)
{
    bool whole;

    unzipped->columns = block->fields[2] == ZIP_TRANSPOSED ? le32_at(block->fields + 4) : 0;
    if (block->fields[2] > ZIP_TRANSPOSED) {
        return mf4_fail_at(problem, block->address, "the data is packed with other than deflate");
    }
    if (le64_at(block->fields + 8) > UNZIPPED_BYTES_MAX || unzipped->columns > COLUMNS_MAX) {
        return mf4_fail_at(problem, block->address,
                           "a packed block is over the limit of 1 GiB, or of 4096 bytes a record");
    }
    if ((unzipped->descriptor < 0 && (unzipped->descriptor = open_temporary_file(problem)) < 0) ||
        !inflate_to_file(unzipped, file, block, held_bytes, &whole, problem)) {
        return false;
    }
    if (unzipped->columns > 0 && !whole) {
        unzipped->size = 0; /* no record is whole without all */
    }
    return whole || held_bytes < block->field_bytes ||
           mf4_fail_at(problem, block->address, "the packed data is damaged");
}

/* Gives each row a byte of each strip. The tile's fixed size lets the compiler use vectors. */
static void spread_strips(uint8_t strips[TILE_COLUMNS][STRIP_BYTES], size_t rows, uint8_t *out,
                          size_t row_bytes)
{
    for (size_t first = 0; first < rows; first += TILE_ROWS) {
        uint8_t tile[TILE_ROWS][TILE_COLUMNS];

        for (size_t row = 0; row < TILE_ROWS; row++) {
#pragma GCC unroll 8
            for (size_t column = 0; column < TILE_COLUMNS; column++) {
                tile[row][column] = strips[column][first + row];
            }
        }
        for (size_t row = 0; row < MIN(TILE_ROWS, rows - first); row++) {
            memcpy(out + (first + row) * row_bytes, tile[row], TILE_COLUMNS);
        }
    }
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
    size_t wanted = MIN(*count, records * columns - from);
    size_t row_bytes = MIN(columns, wanted);
    size_t rows = MIN(wanted / row_bytes, STRIP_BYTES);
    uint8_t strips[TILE_COLUMNS][STRIP_BYTES] = {0};

    /* Backwards, since the last tile spills into the start of the next row. */
    for (size_t i = row_bytes; i-- > 0;) {
        uint64_t address = (from + i) % columns * records + (from + i) / columns;

        if (!mf4_read_at(unzipped->descriptor, address, strips[i % TILE_COLUMNS], rows, problem)) {
            return false;
        }
        if (i % TILE_COLUMNS == 0) {
            spread_strips(strips, rows, out + i, row_bytes);
        }
    }
    *count = rows * row_bytes;
    return true;
}
