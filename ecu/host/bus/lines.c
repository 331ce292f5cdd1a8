#include "host/bus/lines.h"

bool lines_take(struct lines *lines, const char **at, const char *end)
{
    if (lines->complete) {
        lines->length = 0;
        lines->garbled = false;
        lines->complete = false;
    }
    while (*at < end && !lines->complete) {
        char byte = *(*at)++;

        if (byte == '\r' || byte == '\n') {
            lines->complete = byte == '\r' || !lines->after_cr;
        } else if (byte == '\0' || lines->length == LINE_BYTES - 1) {
            lines->garbled = true;
        } else {
            lines->text[lines->length++] = byte;
        }
        lines->after_cr = byte == '\r';
    }
    lines->text[lines->length] = '\0';
    lines->number += lines->complete;
    return lines->complete;
}
