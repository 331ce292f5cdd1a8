/* What the targets for the log formats share. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "formats/log/text/candump.h"
#include "formats/log/text/format.h"
#include "fuzz.h"

/* Whatever a format reads must be a frame that CAN has, and so survive being written and read. */
static inline void check_entry(const struct log_entry *entry)
{
    const struct frame *frame = &entry->frame;
    char line[CANDUMP_LINE_BYTES];
    struct log_entry again;

    candump_format_line(line, 0, "can0", frame);
    if (llabs(entry->time_us) > 4 * LOG_TIME_US_MAX ||
        strnlen(entry->iface, LOG_IFACE_BYTES) == LOG_IFACE_BYTES ||
        candump_scan_line(line, &again) != NULL || again.frame.id != frame->id ||
        again.frame.type != frame->type || again.frame.length != frame->length) {
        abort();
    }
}

/* Each line gets a block of its own, so that ASan sees any step past its end. */
static inline int fuzz_lines(const struct line_format *format, const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct log_reading reading = {.held_warnings = g_ptr_array_new_with_free_func(g_free)};
    struct dialect dialect = {.reading = &reading};

    for (char *rest = text; rest != NULL;) {
        char *line = strdup(strsep(&rest, "\n"));
        struct log_entry entry = {0};
        enum line_kind kind = format->read_line(&dialect, line, &entry);

        if (kind == LINE_FRAME) {
            check_entry(&entry);
        } else if (kind == LINE_BAD && dialect.flaw == NULL) {
            abort();
        }
        free(line);
    }
    if (format->clear != NULL) {
        format->clear(&dialect);
    }
    g_ptr_array_unref(reading.held_warnings);
    free(text);
    return 0;
}
