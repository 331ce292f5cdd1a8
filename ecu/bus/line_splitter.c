#include "bus/line_splitter.h"

bool line_splitter_take(struct line_splitter *splitter, const char **at, const char *end)
{
    if (splitter->complete) {
        splitter->length = 0;
        splitter->garbled = false;
        splitter->complete = false;
    }
    while (*at < end && !splitter->complete) {
        char byte = *(*at)++;

        if (byte == '\r' || byte == '\n') {
            splitter->complete = byte == '\r' || !splitter->after_cr;
        } else if (byte == '\0' || splitter->length == LINE_BYTES - 1) {
            splitter->garbled = true;
        } else {
            splitter->text[splitter->length++] = byte;
        }
        splitter->complete |= byte == splitter->last_character && byte != '\0';
        splitter->after_cr = byte == '\r';
    }
    splitter->text[splitter->length] = '\0';
    splitter->number += splitter->complete;
    return splitter->complete;
}
