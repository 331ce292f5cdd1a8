#include "formats/log/binary/mf4_stream.h"

#include <unistd.h>

#include "formats/log/binary/binary.h"
#include "formats/log/binary/mf4_zip.h"

enum {
    BUFFER_BYTES = 2 * MF4_PEEK_BYTES_MAX,
};

struct mf4_supply {
    struct mf4_file *file;
    uint64_t next_address; /* of a data block or a list; 0 for none */
    uint64_t list_link_at;
    uint64_t list_links_left;
    uint64_t budget_bytes; /* honest blocks do not overlap, so this ends any loop of links */

    uint64_t start; /* of the current block's data */
    uint64_t size;
    uint64_t done;
    bool is_zipped; /* then the data is in `unzipped` */
    struct mf4_unzipped unzipped;
    uint8_t buffer[BUFFER_BYTES + MF4_MARGIN_BYTES];
};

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

    if (!mf4_holds(file, address, MF4_HEADER_BYTES)) {
        file->flaw_of_rest = CUT_OFF;
        supply->next_address = supply->list_links_left = 0;
        return true;
    }
    if (!mf4_read_block(file, address, "DT DV SD DZ DL HL LD", &block, problem)) {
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
    if (block.kind[1] == 'L' || block.kind[0] == 'L') {
        supply->next_address = block.links[0];
        supply->list_link_at = address + MF4_HEADER_BYTES + MF4_LINK_BYTES;
        supply->list_links_left = MAX(block.link_count, 1) - 1;
        if (block.kind[0] == 'L') {
            /* The links to invalidation bits follow those to the data. */
            supply->list_links_left = MIN(supply->list_links_left, le32_at(block.fields + 4));
        }
        return true;
    }
    if (cut_off) {
        file->flaw_of_rest = CUT_OFF;
        supply->next_address = supply->list_links_left = 0;
    }
    supply->start = block.fields_at;
    supply->size = size;
    supply->done = 0;
    supply->is_zipped = strcmp(block.kind, "DZ") == 0;
    if (supply->is_zipped) {
        if (!mf4_unzip(&supply->unzipped, file, &block, size, problem)) {
            return false;
        }
        supply->size = supply->unzipped.size;
    }
    return true;
}

/* Moves on until there is data left in the current block, or none at all. */
static bool find_data(struct mf4_supply *supply, struct problem *problem)
{
    while (supply->done == supply->size && (supply->list_links_left || supply->next_address)) {
        uint64_t address = supply->next_address;
        uint8_t link[MF4_LINK_BYTES];

        if (supply->list_links_left == 0) {
            supply->next_address = 0;
        } else if (mf4_read_at(supply->file->descriptor, supply->list_link_at, link, sizeof link,
                               problem)) {
            address = le64_at(link);
            supply->list_link_at += MF4_LINK_BYTES;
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

/* May lower *count, but not to 0. */
static bool read_data(const struct mf4_supply *supply, uint8_t *out, size_t *count,
                      struct problem *problem)
{
    return supply->is_zipped
               ? mf4_read_unzipped(&supply->unzipped, supply->done, out, count, problem)
               : mf4_read_at(supply->file->descriptor, supply->start + supply->done, out, *count,
                             problem);
}

bool mf4_stream_refill(struct mf4_stream *stream, uint64_t skipped_bytes, struct problem *problem)
{
    struct mf4_supply *supply = stream->supply;
    size_t dropped = (size_t)MIN(skipped_bytes, mf4_shown_bytes(stream));
    size_t held = mf4_shown_bytes(stream) - dropped;

    stream->next = memmove(supply->buffer, stream->next + dropped, held);
    skipped_bytes -= dropped;
    while (held < MF4_PEEK_BYTES_MAX) {
        if (!find_data(supply, problem)) {
            return false;
        }
        uint64_t passed = MIN(skipped_bytes, supply->size - supply->done);
        size_t count = (size_t)MIN(BUFFER_BYTES - held, supply->size - supply->done - passed);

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
    supply->unzipped.descriptor = -1;
    return (struct mf4_stream){supply->buffer, supply->buffer, supply};
}

void mf4_stream_close(struct mf4_stream *stream)
{
    struct mf4_supply *supply = stream->supply;

    if (supply == NULL) {
        return;
    }
    if (supply->unzipped.descriptor >= 0) {
        close(supply->unzipped.descriptor);
    }
    g_free(supply);
}
