#include "formats/log/text/lines.h"

#include <string.h>

#define BYTE_ORDER_MARK "\uFEFF"

static size_t unread_bytes(const struct lines *lines)
{
    return (size_t)(lines->end - lines->next);
}

static void convert_fresh_bytes(struct lines *lines, char *fresh)
{
    GString *raw = g_string_append_len(lines->unconverted, fresh, lines->end - fresh);
    size_t left_bytes = raw->len;

    lines->end = convert_to_utf8(lines->wide_encoding, raw->str, &left_bytes, fresh);
    g_string_erase(raw, 0, (ssize_t)(raw->len - left_bytes));
}

static void fix_carriage_returns(struct lines *lines, const char *fresh)
{
    const char *line_feed = memchr(fresh, '\n', (size_t)(lines->end - fresh));
    const char *limit = line_feed != NULL ? line_feed : lines->end;

    for (char *at = lines->next; at + 1 < limit; at++) {
        if (at[0] == '\r' && at[1] != '\r') {
            at[0] = '\n';
        }
    }
    lines->has_line_feeds = line_feed != NULL;
}

static void take_fresh_bytes(struct lines *lines, char *fresh)
{
    if (lines->wide_encoding != NULL) {
        convert_fresh_bytes(lines, fresh);
    }
    if (!lines->has_line_feeds) {
        fix_carriage_returns(lines, fresh);
    }
    memset(lines->end, 0, 1 + QUICK_OVERREAD_BYTES);
}

static bool read_more(struct lines *lines, struct problem *problem)
{
    size_t room = (size_t)(lines->buffer + LINES_BUFFER_BYTES - lines->end);
    ssize_t count = source_read(lines->source, lines->end, room, problem);

    lines->ended = count <= 0;
    lines->end += lines->ended ? 0 : count;
    return count >= 0;
}

static bool refill(struct lines *lines, struct problem *problem)
{
    size_t kept = unread_bytes(lines);

    lines->next = memmove(lines->buffer, lines->next, kept);
    lines->end = lines->next + kept;

    bool read = read_more(lines, problem);

    take_fresh_bytes(lines, lines->next + kept);
    return read;
}

bool lines_open(struct lines *lines, struct source *source, struct problem *problem)
{
    lines->source = source;
    lines->unconverted = g_string_new(NULL);
    lines->buffer =
        g_malloc(LINES_BUFFER_BYTES * UTF8_BYTES_PER_BYTE_MAX + 1 + QUICK_OVERREAD_BYTES);
    lines->next = lines->buffer;
    lines->end = lines->buffer;
    if (!read_more(lines, problem)) {
        return false;
    }
    lines->wide_encoding = wide_encoding_of(lines->next, unread_bytes(lines));
    take_fresh_bytes(lines, lines->next);
    lines->next += g_str_has_prefix(lines->next, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return true;
}

void lines_close(struct lines *lines)
{
    g_string_free(lines->unconverted, true);
    g_free(lines->buffer);
}

bool lines_rewind(struct lines *lines, struct problem *problem)
{
    struct source *source = lines->source;

    if (!source_rewind(source, problem)) {
        return false;
    }
    lines_close(lines);
    *lines = (struct lines){0};
    return lines_open(lines, source, problem);
}

struct lines lines_preview(const struct lines *lines)
{
    char *copy = g_memdup2(lines->next, unread_bytes(lines) + 1 + QUICK_OVERREAD_BYTES);
    char *last_end = lines->ended ? NULL : memrchr(copy, '\n', unread_bytes(lines));

    return (struct lines){.source = lines->source,
                          .next = copy,
                          .end = last_end != NULL ? last_end + 1 : copy + unread_bytes(lines),
                          .ended = true,
                          .unconverted = g_string_new(NULL),
                          .buffer = copy};
}

static enum lines_step cut_line(struct lines *lines, char *line_end, struct line *line)
{
    *line = (struct line){.text = lines->next, .length = (size_t)(line_end - lines->next)};
    *line_end = '\0';
    lines->next = line_end < lines->end ? line_end + 1 : line_end;
    return line->length > LOG_LINE_BYTES_MAX ? LINES_TOO_LONG : LINES_LINE;
}

enum lines_step lines_next(struct lines *lines, struct line *line, struct problem *problem)
{
    for (;;) {
        char *line_feed = memchr(lines->next, '\n', unread_bytes(lines));

        if (lines->in_long_line) {
            lines->in_long_line = line_feed == NULL;
            lines->next = line_feed != NULL ? line_feed + 1 : lines->end;
            if (line_feed != NULL) {
                continue;
            }
        } else if (line_feed != NULL) {
            return cut_line(lines, line_feed, line);
        } else if (unread_bytes(lines) > LOG_LINE_BYTES_MAX) {
            lines->in_long_line = true;
            return cut_line(lines, lines->end, line);
        }
        if (lines->ended) {
            bool has_last = unread_bytes(lines) > 0 && !source_was_cut_off(lines->source);

            return has_last ? cut_line(lines, lines->end, line) : LINES_END;
        }
        if (!refill(lines, problem)) {
            return LINES_FAILED;
        }
    }
}

static size_t unread_lines(const struct lines *lines)
{
    size_t count = 0;

    for (const char *at = lines->next; at < lines->end; at++) {
        count += *at == '\n';
    }
    return count;
}

bool lines_look_ahead(struct lines *lines, size_t count, struct problem *problem)
{
    while (!lines->ended && unread_bytes(lines) < LINES_BUFFER_BYTES &&
           unread_lines(lines) < count) {
        if (!refill(lines, problem)) {
            return false;
        }
    }
    return true;
}
