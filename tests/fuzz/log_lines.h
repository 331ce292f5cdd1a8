/* What the targets for the log formats share. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "formats/log/candump.h"
#include "formats/log/format.h"
#include "fuzz.h"

/* Whatever a format reads must be a frame that CAN has, and so survive being written and read. */
static inline void check_entry(const struct log_entry *entry)
{
    const struct frame *frame = &entry->frame;
    char line[CANDUMP_LINE_BYTES];
    struct log_entry again;

    candump_format_line(line, 0, "can0", frame);
    if (entry->time_us < 0 || strnlen(entry->iface, LOG_IFACE_BYTES) == LOG_IFACE_BYTES ||
        candump_scan_line(line, &again) != NULL || again.frame.id != frame->id ||
        again.frame.type != frame->type || again.frame.length != frame->length) {
        abort();
    }
}

/* Each line gets a block of its own, so that ASan sees any step past its end. */
static inline int fuzz_lines(line_reader *read_line, const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct dialect dialect = {0};

    for (char *rest = text; rest != NULL;) {
        char *line = strdup(strsep(&rest, "\n"));
        struct log_entry entry;
        enum line_kind kind = read_line(&dialect, line, &entry);

        if (kind == LINE_FRAME) {
            check_entry(&entry);
        } else if (kind == LINE_BAD && dialect.flaw == NULL) {
            abort();
        }
        free(line);
    }
    free(text);
    return 0;
}
