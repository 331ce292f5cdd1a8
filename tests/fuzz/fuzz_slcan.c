/* A client's bytes, in reads of any size. A frame that is taken must survive being passed on. */
#include <stdlib.h>
#include <string.h>

#include "bus/line_splitter.h"
#include "bus/slcan.h"
#include "fuzz.h"

static void check_passing_on(const struct frame *frame)
{
    char line[SLCAN_LINE_BYTES];
    enum slcan_mode mode = SLCAN_OPEN;

    line[slcan_format(line, frame) - 1] = '\0';
    struct slcan_result again = slcan_obey(&mode, line);

    if (!again.has_frame || again.frame.id != frame->id || again.frame.type != frame->type ||
        again.frame.extended != frame->extended || again.frame.fd != frame->fd ||
        again.frame.length != frame->length ||
        memcmp(again.frame.data, frame->data, frame->length) != 0) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct line_splitter splitter = {0};
    enum slcan_mode mode = SLCAN_CLOSED;
    const char *at = (const char *)data;

    for (size_t left = size; left > 0;) {
        size_t count = 1 + (unsigned char)*at % left;
        const char *end = at + count;

        while (line_splitter_take(&splitter, &at, end)) {
            struct slcan_result result = slcan_obey(&mode, splitter.text);

            if (result.has_frame) {
                check_passing_on(&result.frame);
            }
        }
        left -= count;
    }
    return 0;
}
