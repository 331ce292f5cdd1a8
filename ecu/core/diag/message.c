#include "core/diag/message.h"

#include <math.h>

uint32_t read_big_endian(const uint8_t *bytes, size_t width)
{
    uint32_t number = 0;

    for (size_t i = 0; i < width; i++) {
        number = number << 8 | bytes[i];
    }
    return number;
}

void message_put(struct message *message, uint32_t number, size_t width)
{
    if (message->length + width > MESSAGE_BYTES_MAX) {
        message->overflowed = true;
        return;
    }
    while (width-- > 0) {
        message->bytes[message->length++] = (uint8_t)(number >> (8 * width));
    }
}

void message_put_rounded(struct message *message, double value, uint32_t max, size_t width)
{
    message_put(message, (uint32_t)round(fmin(fmax(value, 0), max)), width);
}

void message_put_text(struct message *message, const char *text, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        message_put(message, (uint8_t)*text, 1);
        if (*text != '\0') {
            text++;
        }
    }
}
