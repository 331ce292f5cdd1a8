/* A peer's bytes, in reads of any size, at both ends of a protocol. A frame that is taken must
 * survive being passed on. */
#pragma once

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "bus/line_splitter.h"
#include "bus/protocol.h"
#include "fuzz.h"

static inline void check_passing_on(const struct protocol_end *from, const struct protocol_end *to,
                                    const struct frame *frame)
{
    char line[PROTOCOL_LINE_BYTES + 1];
    enum channel_mode mode = CHANNEL_OPEN;

    line[from->format(line, INT64_MAX, frame)] = '\0';
    struct line_effect again = to->obey(&mode, g_strstrip(line));

    if (!again.has_frame || again.frame.id != frame->id || again.frame.type != frame->type ||
        again.frame.extended != frame->extended || again.frame.fd != frame->fd ||
        again.frame.length != frame->length ||
        memcmp(again.frame.data, frame->data, frame->length) != 0) {
        abort();
    }
}

static inline void fuzz_end(const struct protocol *protocol, const struct protocol_end *end,
                            const char *at, size_t size)
{
    struct line_splitter splitter = {.last_character = protocol->last_character};
    enum channel_mode mode = CHANNEL_CLOSED;

    for (size_t left = size; left > 0;) {
        size_t count = 1 + (unsigned char)*at % left;
        const char *read_end = at + count;

        while (line_splitter_take(&splitter, &at, read_end)) {
            struct line_effect effect = end->obey(&mode, g_strstrip(splitter.text));

            if (effect.has_frame) {
                check_passing_on(&protocol->server, &protocol->client, &effect.frame);
                check_passing_on(&protocol->client, &protocol->server, &effect.frame);
            }
        }
        left -= count;
    }
}

static inline int fuzz_protocol(const struct protocol *protocol, const uint8_t *data, size_t size)
{
    fuzz_end(protocol, &protocol->server, (const char *)data, size);
    fuzz_end(protocol, &protocol->client, (const char *)data, size);
    return 0;
}
