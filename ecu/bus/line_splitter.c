#include "bus/line_splitter.h"

bool line_splitter_take(struct line_splitter *line_splitter, const char **at, const char *end)
{
    if (line_splitter->complete) {
        line_splitter->length = 0;
        line_splitter->garbled = false;
        line_splitter->complete = false;
    }
    while (*at < end && !line_splitter->complete) {
        char byte = *(*at)++;

        if (byte == '\r' || byte == '\n') {
            line_splitter->complete = byte == '\r' || !line_splitter->after_cr;
        } else if (byte == '\0' || line_splitter->length == LINE_BYTES - 1) {
            line_splitter->garbled = true;
        } else {
            line_splitter->text[line_splitter->length++] = byte;
        }
        line_splitter->after_cr = byte == '\r';
    }
    line_splitter->text[line_splitter->length] = '\0';
    line_splitter->number += line_splitter->complete;
    return line_splitter->complete;
}
