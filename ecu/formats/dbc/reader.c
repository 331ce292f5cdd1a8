#include "formats/dbc/reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/dbc/annotations.h"
#include "formats/dbc/layouts.h"
#include "formats/dbc/notes.h"

struct reader {
    struct dbc *dbc;
    GArray *messages;
    GArray *signals;
    GArray *annotations;         /* of struct statement */
    struct dbc_message *message; /* the one that a signal would join, or NULL */
    bool saw_structure;
};

static void read_message(struct reader *reader, struct statement *statement)
{
    struct dbc *dbc = reader->dbc;
    struct span name = {"", 0};
    uint64_t number = 0;
    uint64_t length = 0;
    bool has_id = dbc_take_whole(statement, &number);
    bool readable = dbc_take_name(statement, &name) && dbc_take_mark(statement, ':') &&
                    dbc_take_whole(statement, &length) && has_id;
    guint index = reader->messages->len;
    struct dbc_message *message = reader->message =
        &g_array_index(g_array_set_size(reader->messages, index + 1), struct dbc_message, index);

    if (!has_id) {
        dbc_take_name(statement, &name); /* what went before it stood for the ID */
    }
    message->name = message->short_name = keep_text(dbc, name);
    message->sender = keep_text(dbc, dbc_take_rest(statement));
    message->file_name = dbc->file_name;
    message->line = statement->line;
    message->length = length < UINT32_MAX ? (uint32_t)length : UINT32_MAX;
    message->extended = split_id(readable ? number : UINT64_MAX, &message->id);
    if (!readable) {
        note_flaw(dbc, &message->flaw, statement->line,
                  "cannot read this line; write it like BO_ 256 Name: 8 Sender, with a decimal ID");
    } else if (message->id > FRAME_EXTENDED_ID_MAX) {
        note_flaw(dbc, &message->flaw, statement->line, "its ID has more than 29 bits; correct it");
    }
}

/* "M" or a bare "m" for a multiplexor, "m3" for a signal that it selects, "m3M" for both. */
static bool read_multiplex_indicator(struct dbc_signal *signal, struct span mark)
{
    size_t digits = strspn(mark.start + 1, "0123456789");
    size_t rest = mark.length - 1 - digits;

    if (g_ascii_tolower(mark.start[0]) != 'm' || rest > 1 ||
        (rest == 1 && g_ascii_tolower(mark.start[mark.length - 1]) != 'm')) {
        return false;
    }
    signal->is_multiplexor = digits == 0 || rest == 1;
    if (digits > 0) {
        struct exact_number selector =
            exact_number_in(mark.start + 1, strtod(mark.start + 1, NULL));

        signal->selectors = g_new(struct number_range, 1);
        signal->selectors[signal->selector_count++] = (struct number_range){selector, selector};
    }
    return true;
}

/* The digit after the "@". The format has only 0 and 1; SavvyCAN saves floats with the others. */
static const struct {
    bool big_endian;
    uint8_t float_bits;
} encodings[] = {[0] = {true, 0},  [1] = {false, 0},  [2] = {true, 32},
                 [3] = {true, 64}, [5] = {false, 32}, [6] = {false, 64}};

enum {
    SAVVYCAN_TEXT = 4,
};

/* The readers of a signal's parts return what is wrong, or NULL. */
static const char *read_position(struct statement *statement, struct signal_layout *layout)
{
    uint64_t start = 0;
    uint64_t length = 0;
    uint64_t order = 0;

    if (!dbc_take_mark(statement, ':') || !dbc_take_whole(statement, &start) ||
        !dbc_take_mark(statement, '|') || !dbc_take_whole(statement, &length) ||
        !dbc_take_mark(statement, '@') || !dbc_take_whole(statement, &order) ||
        order >= G_N_ELEMENTS(encodings)) {
        return "cannot read its position; write it like SG_ Name : 0|8@1+";
    }
    if (order == SAVVYCAN_TEXT) {
        return "@4 is SavvyCAN's mark for a text, and only numbers are read";
    }
    if (dbc_take_mark(statement, '-')) {
        layout->type = SIGNAL_SIGNED;
    } else if (!dbc_take_mark(statement, '+')) {
        return "its byte order needs a + or - after it, like 0|8@1+";
    }
    if (length < 1 || length > 64) {
        return "its length must be from 1 to 64 bits";
    }
    if (encodings[order].float_bits != 0) {
        layout->type = SIGNAL_FLOAT;
        if (length != encodings[order].float_bits) {
            return "a float has 32 bits with @2 or @5, and 64 with @3 or @6";
        }
    }
    if (start >= (uint64_t)FRAME_FD_BYTES * 8) {
        return "it starts beyond the end of any CAN frame; correct its start bit";
    }
    layout->start_bit = (uint16_t)start;
    layout->length_bits = (uint8_t)length;
    layout->big_endian = encodings[order].big_endian;
    return NULL;
}

static bool take_pair(struct statement *statement, const char marks[3], double *first,
                      double *second)
{
    return dbc_take_mark(statement, marks[0]) && dbc_take_number(statement, first) &&
           dbc_take_mark(statement, marks[1]) && dbc_take_number(statement, second) &&
           dbc_take_mark(statement, marks[2]);
}

static const char *read_layout(struct statement *statement, struct dbc_signal *signal)
{
    struct signal_layout layout = {0};
    struct span mark;

    if (dbc_take_name(statement, &mark) && !read_multiplex_indicator(signal, mark)) {
        return "only a multiplex mark, such as M or m3, may stand between its name and the colon";
    }
    const char *flaw = read_position(statement, &layout);

    if (flaw != NULL) {
        return flaw;
    }
    if (!take_pair(statement, "(,)", &layout.factor, &layout.offset) || !isfinite(layout.factor) ||
        !isfinite(layout.offset)) {
        return "cannot read its factor and offset; write them like (0.1,-40), with decimal points "
               "and one comma";
    }
    signal->layout = layout;
    if (!take_pair(statement, "[|]", &signal->range.low, &signal->range.high)) {
        return "cannot read its range; write it like [-40|215.5], with decimal points";
    }
    return NULL;
}

static void read_signal(struct dbc *dbc, struct dbc_signal *signal, struct statement *statement)
{
    struct span name = {"", 0};
    struct span unit = {"", 0};
    const char *flaw = dbc_take_name(statement, &name) ? read_layout(statement, signal)
                                                       : "it has no name; write one after SG_";

    if (flaw == NULL && !dbc_take_quoted(statement, &unit)) {
        flaw = "cannot read its unit; write it in straight quotes, like \"degC\" or \"\"";
    }
    signal->name = signal->short_name = keep_text(dbc, name);
    while (unit.length > 0 && unit.start[unit.length - 1] == '\n') {
        unit.length--;
    }
    signal->unit = keep_text(dbc, unit);
    signal->receivers = keep_text(dbc, dbc_take_rest(statement));
    signal->line = statement->line;
    if (flaw != NULL) {
        note_flaw(dbc, &signal->flaw, statement->line, "%s", flaw);
    }
}

static void skip_line(struct dbc *dbc, long line, const char *why, bool may_lose_signal)
{
    note_skipped(dbc, line, why);
    if (may_lose_signal) {
        note_flaw(dbc, &dbc->lost, line, "%s", why);
    }
}

static bool add_signal(struct reader *reader, struct statement *statement, struct problem *problem)
{
    struct dbc *dbc = reader->dbc;

    if (reader->message == NULL) {
        skip_line(dbc, statement->line, "this signal has no BO_ line above it", true);
        return true;
    }
    if (reader->message->signal_count == DBC_MESSAGE_SIGNALS_MAX) {
        return fail_at(problem, dbc->file_name, statement->line,
                       "message %s is over the limit of %d signals; remove those you do not need",
                       reader->message->name, DBC_MESSAGE_SIGNALS_MAX);
    }
    struct dbc_signal signal = {0};

    read_signal(dbc, &signal, statement);
    g_array_append_val(reader->signals, signal);
    reader->message->signal_count++;
    return true;
}

static bool read_statement(struct reader *reader, struct statement *statement,
                           struct problem *problem)
{
    if (dbc_is_finished(statement)) {
        return true; /* a bare keyword, as in the list under NS_ */
    }
    switch (statement->keyword) {
    case KEYWORD_NONE:
        skip_line(reader->dbc, statement->line,
                  "this line starts with no keyword, such as BO_ or SG_", reader->message != NULL);
        /* It may be a misspelt BO_, whose signals must not join the message before. */
        reader->message = NULL;
        break;
    case KEYWORD_IGNORED:
        break;
    case KEYWORD_NODES:
        reader->dbc->nodes = keep_text(reader->dbc, dbc_take_rest(statement));
        reader->saw_structure = true;
        break;
    case KEYWORD_MESSAGE:
        read_message(reader, statement);
        reader->saw_structure = true;
        break;
    case KEYWORD_SIGNAL:
        return add_signal(reader, statement, problem);
    default:
        g_array_append_val(reader->annotations, *statement);
    }
    return true;
}

static bool check_line_lengths(const char *file_name, const char *text, struct problem *problem)
{
    for (long line = 1; *text != '\0'; line++) {
        const char *end = strchrnul(text, '\n');

        if (end - text > DBC_LINE_BYTES_MAX) {
            return fail_at(problem, file_name, line,
                           "this line is over the limit of %d KiB; is this a DBC file?",
                           DBC_LINE_BYTES_MAX / 1024);
        }
        text = end + (*end == '\n');
    }
    return true;
}

/* The arrays have stopped moving, so now each message can point to its signals. */
static void hand_over(struct reader *reader)
{
    struct dbc *dbc = reader->dbc;

    dbc->message_count = reader->messages->len;
    dbc->messages = (void *)g_array_free(reader->messages, FALSE);
    dbc->signals = (void *)g_array_free(reader->signals, FALSE);
    for (size_t i = 0; i < dbc->message_count; i++) {
        dbc->messages[i].signals = dbc->signals + dbc->signal_count;
        dbc->signal_count += dbc->messages[i].signal_count;
    }
}

bool dbc_parse(const char *file_name, const char *text, struct dbc *dbc, struct problem *problem)
{
    struct reader reader = {
        .dbc = dbc,
        .messages = g_array_new(FALSE, TRUE, sizeof(struct dbc_message)),
        .signals = g_array_sized_new(FALSE, FALSE, sizeof(struct dbc_signal), 1),
        .annotations = g_array_new(FALSE, FALSE, sizeof(struct statement)),
    };
    struct dbc_lexer lexer = {.at = text, .line = 1};
    struct statement statement;
    bool read = check_line_lengths(file_name, text, problem);

    *dbc = (struct dbc){.nodes = "", .texts = g_string_chunk_new(BUFSIZ)};
    dbc->file_name = keep_text(dbc, span_of(file_name));
    while (read && dbc_next_statement(&lexer, &statement)) {
        read = read_statement(&reader, &statement, problem);
    }
    hand_over(&reader);
    if (read && !reader.saw_structure) {
        read = fail_at(problem, file_name, 0,
                       "this is not a DBC file: no line starts with BO_ or BU_; "
                       "canmatrix's canconvert makes one from ARXML, KCD or SYM");
    }
    if (read) {
        read_annotations(dbc, (void *)reader.annotations->data, reader.annotations->len);
        for (size_t i = 0; i < dbc->message_count; i++) {
            settle_layouts(dbc, &dbc->messages[i]);
        }
    }
    g_array_unref(reader.annotations);
    return read;
}
