#include "support/frames.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/unit.h"

struct frame frame_from_text(const char *text)
{
    char *data;
    struct frame frame = {.id = (uint32_t)strtoul(text, &data, 16)};

    frame.extended = data - text > 3;
    assert_int_equal(*data++, '#');
    for (; *data != '\0'; data += 2) {
        char digits[] = {data[0], data[1], '\0'};

        assert_true(digits[1] != '\0' && frame.length < FRAME_FD_BYTES);
        frame.data[frame.length++] = (uint8_t)strtoul(digits, NULL, 16);
    }
    frame.fd = frame.length > FRAME_CLASSIC_BYTES;
    return frame;
}

struct frame_text frame_to_text(const struct frame *frame)
{
    struct frame_text out;
    int used = sprintf(out.text, "%0*X#", frame->extended ? 8 : 3, frame->id);

    for (size_t i = 0; i < frame->length; i++) {
        used += sprintf(out.text + used, "%02X", frame->data[i]);
    }
    return out;
}
