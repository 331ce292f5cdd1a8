#include "formats/log/text/interpreter.h"

#include <glib.h>

#include "base/encoding.h"
#include "base/escape.h"
#include "formats/log/text/scan.h"
#include "formats/log/text/stamps.h"

static const struct line_format *const formats[] = {
    &candump_lines,    &asc_lines,       &trc_lines,     &savvycan_lines,
    &python_can_lines, &busmaster_lines, &canking_lines, &canhacker_lines};

const char title_flaw[] = "it is no frame, so it is taken as a title";

static void clear_dialect(const struct line_format *format, struct dialect *dialect)
{
    if (format != NULL && format->clear != NULL) {
        format->clear(dialect);
    }
}

static enum line_kind detect_format(struct interpreter *interpreter, const char *line,
                                    struct log_entry *entry)
{
    char first = *skip_blanks(line);
    const char *flaw = title_flaw;
    bool harmless = false;

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        struct dialect dialect = {.reading = interpreter->dialect.reading};
        enum line_kind kind = formats[i]->read_line(&dialect, line, entry);

        if (kind != LINE_BAD && kind != LINE_OTHER) {
            interpreter->format = formats[i];
            interpreter->dialect = dialect;
            interpreter->stamp_may_be_gap = stamp_may_be_gap(line);
            if (kind == LINE_FRAME && formats[i] == &asc_lines) {
                log_warn(dialect.reading,
                         "it has no \"base\" line, so it is read as \"base hex  timestamps %s\"",
                         stamps_are_gaps(&dialect) ? "relative" : "absolute");
            }
            return kind;
        }
        /* To ASC, anything that starts with a number is an event. */
        harmless = harmless || (kind == LINE_OTHER && !is_digit(first));
        flaw = first == '(' && formats[i] == &candump_lines ? dialect.flaw : flaw;
        clear_dialect(formats[i], &dialect);
    }
    return harmless ? LINE_OTHER : frame_unless(&interpreter->dialect, flaw);
}

static bool is_blank_or_comment(const char *line)
{
    const char *at = skip_blanks(line);

    return at[0] == '\0' || at[0] == '#' || at[0] == ';' || (at[0] == '/' && at[1] == '/');
}

static enum line_kind read_text(struct interpreter *interpreter, const char *line,
                                struct log_entry *entry)
{
    enum line_kind kind = interpreter->format != NULL
                              ? interpreter->format->read_line(&interpreter->dialect, line, entry)
                              : detect_format(interpreter, line, entry);

    if (kind == LINE_BAD_ROW) {
        return LINE_BAD;
    }
    return kind == LINE_BAD && is_blank_or_comment(line) ? LINE_OTHER : kind;
}

/* Those of "candump -c". */
static void remove_colours(char *text)
{
    char *out = text;

    while (*text != '\0') {
        size_t length =
            text[0] == '\033' && text[1] == '[' ? 2 + strspn(text + 2, "0123456789;") : 0;

        if (length > 0 && text[length] == 'm') {
            text += length + 1;
        } else {
            *out++ = *text++;
        }
    }
    *out = '\0';
}

/* Reads a line with colours, a byte-order mark or the like once it is rid of them. */
static enum line_kind read_unusual_line(struct interpreter *interpreter, struct line line,
                                        struct log_entry *entry)
{
    struct problem ignored;
    g_autofree char *text = decode_text(line.text, line.length, &ignored);

    if (text == NULL) {
        return frame_unless(&interpreter->dialect, "it holds zero bytes, as after a power loss");
    }
    remove_colours(text);

    enum line_kind kind = read_text(interpreter, text, entry);

    if (kind == LINE_FRAME) {
        defuse_for_terminal(entry->iface); /* it is printed in many places */
    }
    return kind;
}

/* Eight bytes at a time: a byte gets its top bit if it is below a space or above "~". */
static bool is_plain(struct line line)
{
    const uint64_t ones = UINT64_MAX / 0xFF;
    size_t at = 0;

    for (uint64_t bytes; at + sizeof bytes <= line.length; at += sizeof bytes) {
        memcpy(&bytes, line.text + at, sizeof bytes);
        if (((bytes | (bytes - ones * ' ') | (bytes + ones)) & ones * 0x80) != 0) {
            break;
        }
    }
    while (at < line.length &&
           ((line.text[at] >= ' ' && line.text[at] <= '~') || is_blank(line.text[at]))) {
        at++;
    }
    return at == line.length;
}

enum line_kind interpret_line(struct interpreter *interpreter, struct line line,
                              struct log_entry *entry)
{
    return is_plain(line) ? read_text(interpreter, line.text, entry)
                          : read_unusual_line(interpreter, line, entry);
}

void interpreter_clear(struct interpreter *interpreter)
{
    clear_dialect(interpreter->format, &interpreter->dialect);
}
