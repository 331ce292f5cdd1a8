#include "formats/log/tables/table_layout.h"

#include <string.h>

#include "base/encoding.h"
#include "base/units.h"
#include "formats/log/tables/cells.h"
#include "formats/log/text/words.h"

static bool is_number_or_time(const char *cell)
{
    struct cell_number number;
    struct cell_clock clock;

    return (cell_number(cell, 0, &number) && strlen(number.unit) <= strlen("km/h")) ||
           cell_clock(cell, &clock);
}

static size_t count_numbers(const GPtrArray *cells)
{
    size_t count = 0;

    for (size_t i = 0; i < cells->len; i++) {
        count += is_number_or_time(cell_at(cells, i));
    }
    return count;
}

bool could_be_headings(const GPtrArray *cells)
{
    return cells->len >= 2 && count_numbers(cells) * 4 < cells->len &&
           !is_number_or_time(cell_at(cells, 0));
}

size_t column_headed(const GPtrArray *cells, const char *words)
{
    size_t column = 0;

    while (column < cells->len &&
           !word_is((struct word){cell_at(cells, column), strlen(cell_at(cells, column))}, words)) {
        column++;
    }
    return column;
}

static bool holds_frames(const GPtrArray *headings)
{
    return column_headed(headings, "ID|CAN ID|CAN_ID|Identifier|arbitration_id") < headings->len &&
           column_headed(headings, "DLC|LEN|Length|Data|DataBytes") < headings->len;
}

static bool holds_units(const GPtrArray *cells)
{
    struct problem ignored;
    struct unit unit;

    for (size_t i = 0; i < cells->len; i++) {
        if (parse_unit(cell_at(cells, i), QUANTITY_COUNT, &unit, &ignored)) {
            return true;
        }
    }
    return false;
}

/* A PEAK trace starts with such lines. A row whose first cell is empty has two more. */
static bool is_comment(const char *line, const GPtrArray *cells)
{
    return *line == ';' && (*cell_at(cells, 0) != '\0' || cells->len == 2);
}

static void note_decimal_mark(const GPtrArray *cells, long marks[2])
{
    struct cell_number number;

    for (size_t i = 0; i < cells->len; i++) {
        if (cell_number(cell_at(cells, i), 0, &number) && number.mark != 0) {
            marks[number.mark == ',']++;
        }
    }
}

/* The headings are the last such line before the first row that fits under it. Returns how many
 * cells the rows fill, so that the separators can be compared. */
static size_t try_separator(char **lines, struct table_layout *layout)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    size_t width = 0;
    size_t filled = 0;
    long marks[2] = {0};
    long text_lines = 0;
    long rows = 0;
    long other_lines = 0; /* below the first row, with no separator */

    for (long number = 1; lines[number - 1] != NULL; number++) {
        g_autofree char *line = g_strdup(lines[number - 1]);

        cells_split(line, layout->separator, cells);
        if (rows == 0 && could_be_headings(cells)) {
            if (holds_frames(cells)) {
                return 0;
            }
            if (width >= cells->len && layout->units_line == 0 && holds_units(cells) &&
                column_headed(cells, "value") == cells->len) {
                layout->units_line = number;
            } else {
                *layout = (struct table_layout){layout->separator, 0, text_lines, number, 0};
                width = cells->len;
            }
        } else if (cells->len >= 2 && cells->len <= width && count_numbers(cells) > 0 &&
                   !is_comment(lines[number - 1], cells)) {
            rows++;
            filled += cells->len;
            note_decimal_mark(cells, marks);
        } else {
            other_lines += rows > 0 && cells->len == 1;
        }
        text_lines += cells->len > 0 && !g_str_has_prefix(line, "sep=");
    }
    if (marks[0] + marks[1] > 0) {
        layout->decimal_mark = marks[1] > marks[0] ? ',' : '.';
    }
    return rows >= other_lines ? filled : 0;
}

bool table_find_layout(const char *text, struct table_layout *layout)
{
    char *lines[TABLE_LINES_JUDGED + 1] = {0};
    const char *ends = strchr(text, '\n') != NULL ? "\n" : "\r";
    struct problem ignored;
    size_t most = 0;

    for (size_t i = 0; i < TABLE_LINES_JUDGED && *text != '\0'; i++) {
        size_t length = strcspn(text, ends);

        lines[i] = decode_text(text, length, &ignored);
        text += length + (text[length] != '\0');
    }
    /* The comma comes last, since decimal commas split the rows of the others too. */
    for (const char *separator = "\t;|,"; *separator != '\0'; separator++) {
        struct table_layout tried = {.separator = *separator};
        size_t filled = try_separator(lines, &tried);

        if (filled > 2 * most) {
            most = filled;
            *layout = tried;
        }
    }
    for (size_t i = 0; i < TABLE_LINES_JUDGED; i++) {
        g_free(lines[i]);
    }
    return most > 0;
}
