/* Most signals are the same as in the frame before, so each keeps its text until its bits change.
 */
#include "views/decode/printer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "formats/hex.h"
#include "views/decode/value_text.h"

enum {
    CELLS_MAX = 16384, /* then all are forgotten, so a flood of J1939 addresses takes no memory */
    TIME_TEXT_BYTES = 32,
};

/* A signal of one ID. */
struct cell {
    const struct dbc_signal *signal;
    size_t end_byte;
    struct decimal_scale scale;
    bool has_value;
    uint64_t bits;
    GString *text; /* the label, the value, and what follows that */
    size_t label_bytes;
    char *unit; /* as printed */
};

/* One ID. J1939 has several for a message, and each changes by itself. */
struct row {
    char *head; /* what stands between the time and the signals */
    size_t count;
    struct cell cells[];
};

static char *safe_text(enum print_style style, const char *text)
{
    char *safe;
    size_t size;
    FILE *stream = open_memstream(&safe, &size);
    json_auto_t *json = style == PRINT_JSON ? json_text(text) : NULL;

    if (json != NULL) {
        json_dumpf(json, stream, JSON_ENCODE_ANY);
    } else {
        (style == PRINT_CSV ? print_for_spreadsheet : print_for_terminal)(stream, text);
    }
    fclose(stream);
    return safe;
}

static char *head_of(enum print_style style, const struct frame *frame, const char *message_name)
{
    g_autofree char *name = safe_text(style, message_name);

    if (style == PRINT_JSON) {
        return g_strdup_printf(", \"id\": %" PRIu32 ", \"extended\": %s, \"message\": %s, "
                               "\"signals\": {",
                               frame->id, frame->extended ? "true" : "false", name);
    }
    /* Without "0x", a spreadsheet would take the ID 1E5 for a number. */
    return g_strdup_printf(style == PRINT_CSV ? ",0x%0*" PRIX32 ",%s" : "  %0*" PRIX32 "  %s",
                           frame->extended ? 8 : 3, frame->id, name);
}

static struct cell cell_of(enum print_style style, const struct dbc_signal *signal)
{
    g_autofree char *name = safe_text(style, signal->name);
    struct cell cell = {
        .signal = signal,
        .end_byte = signal_end_byte(&signal->layout),
        .scale = decimal_scale_of(&signal->layout),
        .text = g_string_new(NULL),
        .unit = style != PRINT_JSON ? safe_text(style, signal->unit) : NULL,
    };

    g_string_printf(cell.text,
                    style == PRINT_TEXT   ? "  %s="
                    : style == PRINT_JSON ? ", %s: "
                                          : ",%s,",
                    name);
    cell.label_bytes = cell.text->len;
    return cell;
}

static void free_row(void *pointer)
{
    struct row *row = pointer;

    for (size_t i = 0; i < row->count; i++) {
        g_string_free(row->cells[i].text, true);
        free(row->cells[i].unit);
    }
    g_free(row->head);
    g_free(row);
}

static struct row *row_of(struct printer *printer, const struct frame *frame,
                          const struct dbc_message *message)
{
    void *key = GUINT_TO_POINTER(frame->id | (uint32_t)frame->extended << 31);
    struct row *row = g_hash_table_lookup(printer->rows, key);

    if (row != NULL) {
        return row;
    }
    if (printer->cell_count > CELLS_MAX) {
        g_hash_table_remove_all(printer->rows);
        printer->cell_count = 0;
    }
    row = g_malloc(sizeof *row + message->signal_count * sizeof row->cells[0]);
    row->head = head_of(printer->style, frame, message->name);
    row->count = 0;
    for (size_t i = 0; i < message->signal_count; i++) {
        const struct dbc_signal *signal = &message->signals[i];

        if (signal->layout.length_bits > 0 &&
            (printer->chosen == NULL || g_hash_table_contains(printer->chosen, signal))) {
            row->cells[row->count++] = cell_of(printer->style, signal);
        }
    }
    printer->cell_count += 1 + message->signal_count;
    g_hash_table_insert(printer->rows, key, row);
    return row;
}

static void append_meaning(struct cell *cell)
{
    const char *description = dbc_describe(cell->signal, cell->bits);

    if (description != NULL) {
        size_t start = cell->text->len;

        g_string_append_printf(cell->text, " (%s)", description);
        defuse_for_terminal(cell->text->str + start);
    } else if (cell->unit[0] != '\0') {
        g_string_append(g_string_append_c(cell->text, ' '), cell->unit);
    }
}

static void set_cell(struct cell *cell, enum print_style style, uint64_t bits)
{
    char value[VALUE_TEXT_BYTES];
    char *end = put_value(value, &cell->signal->layout, &cell->scale, bits, style == PRINT_JSON);

    cell->has_value = true;
    cell->bits = bits;
    g_string_append_len(g_string_truncate(cell->text, cell->label_bytes), value, end - value);
    if (style == PRINT_TEXT) {
        append_meaning(cell);
    } else if (style == PRINT_CSV) {
        g_string_append(g_string_append_c(cell->text, ','), cell->unit);
    }
}

/* Brings it up to date, and returns whether it is to be printed. */
static inline bool update_cell(const struct printer *printer, struct cell *cell,
                               const struct frame *frame)
{
    if (cell->end_byte > frame->length ||
        (cell->signal->multiplexor != NULL && !dbc_frame_holds(cell->signal, frame))) {
        return false;
    }
    uint64_t bits = signal_read_bits(&cell->signal->layout, frame->data);

    if (cell->has_value && bits == cell->bits) {
        return !printer->only_changes;
    }
    set_cell(cell, printer->style, bits);
    return true;
}

static void start_line(const struct printer *printer, int64_t time_us, const struct row *row)
{
    char time[TIME_TEXT_BYTES];

    g_string_append(printer->line, printer->style == PRINT_JSON ? "{\"time\": " : "");
    g_string_append_len(printer->line, time, put_fixed_point(time, time_us, 1, 6) - time);
    g_string_append(printer->line, row->head);
}

void print_frame(struct printer *printer, const struct log_entry *entry,
                 const struct dbc_message *message)
{
    enum print_style style = printer->style;

    if (printer->rows == NULL) {
        printer->rows = g_hash_table_new_full(NULL, NULL, NULL, free_row);
        printer->line = g_string_new(NULL);
        fputs(style == PRINT_CSV ? "time,id,message,signal,value,unit\n" : "", stdout);
    }
    struct row *row = row_of(printer, &entry->frame, message);
    GString *line = g_string_truncate(printer->line, 0);
    size_t printed = 0;

    start_line(printer, entry->time_us, row);
    for (struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        if (!update_cell(printer, cell, &entry->frame)) {
            continue;
        }
        size_t comma_bytes = style == PRINT_JSON && printed == 0 ? strlen(", ") : 0;

        if (style == PRINT_CSV && printed > 0) {
            g_string_append_c(line, '\n');
            start_line(printer, entry->time_us, row);
        }
        g_string_append_len(line, cell->text->str + comma_bytes,
                            (ssize_t)(cell->text->len - comma_bytes));
        printed++;
    }
    if (printed > 0 || (style != PRINT_CSV && !printer->only_changes && printer->chosen == NULL)) {
        g_string_append(line, style == PRINT_JSON ? "}}\n" : "\n");
        fwrite_unlocked(line->str, 1, line->len, stdout);
        printer->has_printed = true;
    }
}

void printer_clear(struct printer *printer)
{
    if (printer->rows != NULL) {
        g_hash_table_unref(printer->rows);
        g_string_free(printer->line, true);
    }
    g_clear_pointer(&printer->chosen, g_hash_table_unref);
}
