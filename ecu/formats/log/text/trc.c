/* PEAK's TRC, versions 1.0 to 2.1:
 *
 *    ;$FILEVERSION=2.1
 *    ;$COLUMNS=N,O,T,B,I,d,R,L,D
 *    1  250.000 DT 1  0123 Rx -  2  AA BB
 *
 * The letters of version 2 describe the older ones too: Number, Offset in ms, Type, Bus, ID,
 * direction, Reserved, length or Length code, and Data. */
#include <glib.h>
#include <stdio.h>
#include <strings.h>

#include "formats/log/text/format.h"
#include "formats/log/text/scan.h"
#include "formats/log/text/words.h"

#define SPREADSHEET_DAY_OF_1970 25569
#define STATUS_ID UINT32_C(0xFFFFFFFF)

static const struct {
    const char *version;
    const char *columns;
} layouts[] = {
    {"1.0", "NOIlD"},    {"1.1", "NOTIlD"},  {"1.2", "NOBTIlD"},
    {"1.3", "NOBTIRlD"}, {"2.0", "NOTIdlD"}, {"2.1", "NOTBIdRLD"},
};

struct row {
    struct log_entry *entry;
    uint32_t length;
    bool no_frame;
};

static enum line_kind read_version(struct dialect *dialect, const char *at)
{
    struct word version = take_word(&at);

    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        const char *known = layouts[i].version;

        if (version.length == 3 && version.text[0] == known[0] && version.text[2] == known[2]) {
            snprintf(dialect->columns, sizeof dialect->columns, "%s", layouts[i].columns);
            return LINE_HEADER;
        }
    }
    dialect->flaw = "only TRC versions 1.0 to 2.1 can be read; save it as 2.1 with PEAK-Converter";
    return LINE_REFUSED;
}

static enum line_kind read_columns(struct dialect *dialect, const char *at)
{
    char columns[sizeof dialect->columns] = "";
    size_t count = 0;

    for (; *at != '\0' && count < LOG_COLUMNS_MAX; at++) {
        if (!is_blank(*at) && *at != ',' && *at != ';') {
            columns[count++] = *at;
        }
    }
    if (strspn(columns, "NOTBIdRlLD") != count || !strchr(columns, 'O') || !strchr(columns, 'I') ||
        !strpbrk(columns, "lL") || strchr(columns, 'D') != &columns[count - 1]) {
        dialect->flaw = "$COLUMNS must list O, I, l or L, and lastly D, and may add N, T, B, d and "
                        "R; letter case matters here";
        return LINE_REFUSED;
    }
    memcpy(dialect->columns, columns, sizeof columns);
    return LINE_HEADER;
}

static bool take_key(const char **at, const char *key)
{
    const char *after = skip_blanks(*at);

    if (strncasecmp(after, key, strlen(key)) != 0) {
        return false;
    }
    after = skip_blanks(after + strlen(key));
    *at = after + (*after == '=');
    return true;
}

/* In days, as a spreadsheet counts them. */
static void read_start(struct log_reading *reading, const char *at)
{
    double days = g_ascii_strtod(at, NULL) - SPREADSHEET_DAY_OF_1970;

    if (!reading->has_frames && days > 0 && days < 1e5) {
        reading->position.start_us = (int64_t)(days * (double)NS_PER_DAY / NS_PER_US);
    }
}

static enum line_kind read_comment(struct dialect *dialect, const char *at)
{
    if (take_key(&at, "$FILEVERSION")) {
        return read_version(dialect, at);
    }
    if (take_key(&at, "$STARTTIME")) {
        read_start(dialect->reading, at);
        return LINE_OTHER;
    }
    return take_key(&at, "$COLUMNS") ? read_columns(dialect, at) : LINE_OTHER;
}

static const char *read_type(struct row *row, struct word word)
{
    struct frame *frame = &row->entry->frame;

    if (word_is(word, "DT|Rx|Tx")) {
        return NULL;
    }
    frame->fd = word_is(word, "FD|FB|FE|BI");
    row->entry->fd_flags =
        (word_is(word, "FB|BI") ? FD_BRS : 0) | (word_is(word, "FE|BI") ? FD_ESI : 0);
    row->no_frame = word_is(word, "ST|EC|EV|Warng");
    if (word_is(word, "RR|ER|Error")) {
        *frame = word_is(word, "RR") ? (struct frame){.type = FRAME_REMOTE} : bus_error_frame();
        return NULL;
    }
    return frame->fd || row->no_frame ? NULL : "its type is not one that TRC files have";
}

static const char *read_id(struct row *row, struct word word)
{
    uint32_t id;

    if (!word_number(word, 16, &id)) {
        return "the ID must be hex digits";
    }
    row->no_frame = id == STATUS_ID;
    return row->no_frame ? NULL : set_frame_id(&row->entry->frame, id, word.length > 4);
}

static const char *read_length(struct row *row, struct word word, bool is_code)
{
    if (!word_number(word, 10, &row->length) || row->length > FRAME_FD_BYTES) {
        return "the length must be a number from 0 to 64";
    }
    if (is_code && row->length > FRAME_CLASSIC_BYTES && row->length <= DLC_MAX) {
        row->length = row->entry->frame.fd ? length_of_dlc(row->length) : FRAME_CLASSIC_BYTES;
    }
    return NULL;
}

static const char *read_data(struct row *row, const char *at)
{
    struct frame *frame = &row->entry->frame;

    if (frame->type == FRAME_REMOTE || take_word_if(&at, "RTR")) {
        frame->type = FRAME_REMOTE;
        frame->length = (uint8_t)row->length;
        return row->length <= FRAME_CLASSIC_BYTES ? NULL : "a remote frame asks for up to 8 bytes";
    }
    if (take_word_if(&at, "ERROR")) {
        *frame = bus_error_frame();
        return NULL;
    }
    take_bytes(&at, 16, FRAME_FD_BYTES, frame);
    frame->fd = frame->fd || frame->length > FRAME_CLASSIC_BYTES;
    return frame->length == row->length ? NULL : "its data bytes are not as many as its length";
}

static const char *read_column(struct row *row, char column, const char **at)
{
    if (column == 'D') {
        return read_data(row, *at);
    }
    struct word word = take_word(at);
    uint32_t number;

    switch (column) {
    case 'N':
        word.length -= word.length > 0 && word.text[word.length - 1] == ')';
        return word_number(word, 10, &number) ? NULL : "it must start with the message's number";
    case 'O':
        if (!word_stamp(word, &row->entry->time_us)) {
            return "the time must be a number of milliseconds";
        }
        row->entry->time_us /= 1000;
        return NULL;
    case 'T':
        return read_type(row, word);
    case 'B':
        return word_number(word, 10, &number) ? set_iface(row->entry, word)
                                              : "the bus must be a number";
    case 'I':
        return read_id(row, word);
    case 'd':
        return word_is(word, "Rx|Tx") ? NULL : "the direction must be Rx or Tx";
    case 'R':
        return NULL;
    default:
        return read_length(row, word, column == 'L');
    }
}

static enum line_kind read_row(struct dialect *dialect, const char *columns, const char *at,
                               struct log_entry *entry)
{
    struct row row = {.entry = entry};

    *entry = (struct log_entry){0};
    for (const char *column = columns; *column != '\0' && !row.no_frame; column++) {
        if (entry->frame.type == FRAME_ERROR && strchr("NOB", *column) == NULL) {
            break; /* the rest differs from version to version, and says nothing that we use */
        }
        if (frame_unless(dialect, read_column(&row, *column, &at)) == LINE_BAD) {
            return LINE_BAD;
        }
    }
    return row.no_frame ? LINE_OTHER : LINE_FRAME;
}

/* Version 1.0 does not name itself, and an excerpt has no header at all. */
static enum line_kind guess_layout(struct dialect *dialect, const char *line,
                                   struct log_entry *entry)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        enum line_kind kind = read_row(dialect, layouts[i].columns, line, entry);

        if (kind == LINE_FRAME && entry->frame.type != FRAME_ERROR) {
            snprintf(dialect->columns, sizeof dialect->columns, "%s", layouts[i].columns);
        }
        if (kind != LINE_BAD) {
            return kind;
        }
    }
    return frame_unless(dialect, "it fits no version of TRC");
}

static enum line_kind read_trc_line(struct dialect *dialect, const char *line,
                                    struct log_entry *entry)
{
    const char *at = skip_blanks(line);

    if (take_character(&at, ';')) {
        return read_comment(dialect, at);
    }
    if (dialect->columns[0] == '\0') {
        return guess_layout(dialect, at, entry);
    }
    return read_row(dialect, dialect->columns, at, entry);
}

const struct line_format trc_lines = {.read_line = read_trc_line, .unit_ns = NS_PER_MS};
