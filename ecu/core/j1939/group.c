#include "core/j1939/group.h"

#include <string.h>

enum {
    PRIORITY_BIT = 26,
};

uint64_t read_little_endian(const uint8_t *bytes, size_t width)
{
    uint64_t number = 0;

    while (width-- > 0) {
        number = number << 8 | bytes[width];
    }
    return number;
}

void write_little_endian(uint8_t *bytes, uint64_t number, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        bytes[i] = (uint8_t)(number >> (8 * i));
    }
}

struct group group_in(const struct frame *frame)
{
    return (struct group){j1939_pgn(frame->id),
                          (uint8_t)(frame->id >> PRIORITY_BIT),
                          j1939_source(frame->id),
                          j1939_destination(frame->id),
                          {frame->data, frame->length}};
}

struct frame frame_of_group(const struct group *group)
{
    uint32_t id = (uint32_t)group->priority << PRIORITY_BIT |
                  (group->pgn << 8 & J1939_WITHOUT_PRIORITY_MASK) | group->source;
    struct frame frame = {.id = j1939_to(id, group->destination),
                          .extended = true,
                          .length = group->data.length < FRAME_FD_BYTES
                                        ? (uint8_t)group->data.length
                                        : FRAME_FD_BYTES};

    memcpy(frame.data, group->data.bytes, frame.length);
    return frame;
}
