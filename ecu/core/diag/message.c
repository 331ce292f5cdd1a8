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

void message_put_scaled(struct message *message, const struct scaling *scaling, double value)
{
    double steps = (value + scaling->offset) * scaling->steps_per_unit;
    uint32_t max = UINT32_MAX >> (32 - 8 * scaling->width);

    message_put(message, (uint32_t)round(fmin(fmax(steps, 0), max)), scaling->width);
}

double read_scaled(const uint8_t *bytes, const struct scaling *scaling)
{
    return (read_big_endian(bytes, scaling->width) - scaling->offset * scaling->steps_per_unit) /
           scaling->steps_per_unit;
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
