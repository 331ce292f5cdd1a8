#include "formats/log/binary/mf4_blocks.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "formats/log/binary/binary.h"

bool mf4_read_at(int descriptor, uint64_t address, void *bytes, size_t count,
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

bool mf4_holds(const struct mf4_file *file, uint64_t address, uint64_t count)
{
    return address <= file->size && count <= file->size - address;
}

bool mf4_read_block(const struct mf4_file *file, uint64_t address, const char *kinds,
                    struct mf4_block *block, struct problem *problem)
{
    uint8_t head[MF4_HEADER_BYTES + MF4_LINKS_SHOWN * MF4_LINK_BYTES] = {0};

    *block = (struct mf4_block){.address = address};
    if (!mf4_holds(file, address, MF4_HEADER_BYTES)) {
        return mf4_fail_at(problem, address, "a block lies past the end, as if it is cut off");
    }
    if (!mf4_read_at(file->descriptor, address, head,
                     (size_t)MIN(sizeof head, file->size - address), problem)) {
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
    if (length < MF4_HEADER_BYTES ||
        block->link_count > (length - MF4_HEADER_BYTES) / MF4_LINK_BYTES) {
        return mf4_fail_at(problem, address, "a block is too short for its links");
    }
    for (size_t i = 0; i < MIN(block->link_count, MF4_LINKS_SHOWN); i++) {
        block->links[i] = le64_at(head + MF4_HEADER_BYTES + i * MF4_LINK_BYTES);
    }
    uint64_t head_bytes = MF4_HEADER_BYTES + block->link_count * MF4_LINK_BYTES;

    if (!mf4_holds(file, address, head_bytes)) {
        return mf4_fail_at(problem, address, "a block runs past the end, as if it is cut off");
    }
    block->fields_at = address + head_bytes;
    block->field_bytes = length - head_bytes;
    return mf4_read_at(
        file->descriptor, block->fields_at, block->fields,
        (size_t)MIN(MIN(block->field_bytes, file->size - block->fields_at), MF4_FIELD_BYTES_SHOWN),
        problem);
}
