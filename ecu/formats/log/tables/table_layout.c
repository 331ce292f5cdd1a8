#include "formats/log/tables/table_layout.h"

#include <string.h>

#include "base/encoding.h"
#include "base/units.h"
#include "formats/log/tables/cells.h"
#include "formats/log/text/words.h"

static bool is_unit(const char *cell)
{
    struct problem ignored;
    struct unit unit;

    return parse_unit(cell, QUANTITY_COUNT, &unit, &ignored);
}

static bool is_number_or_time(const char *cell)
{
    struct cell_number number;
    struct cell_clock clock;

    if (cell_number(cell, 0, &number) && strlen(number.unit) <= strlen("km/h")) {
        return *number.unit != '/' || !is_unit(cell); /* as "1/min" is */
    }
    return strchr(cell, ':') != NULL && cell_clock(cell, &clock);
}

/* What a line's cells are. */
struct cell_counts {
    size_t filled;
    size_t numbers;          /* times too */
    bool starts_with_number; /* the first that is filled */
};

static struct cell_counts count_cells(const GPtrArray *cells)
{
    struct cell_counts counts = {0};

    for (size_t i = 0; i < cells->len; i++) {
        if (!cell_is_blank(cell_at(cells, i))) {
            counts.numbers += is_number_or_time(cell_at(cells, i));
            counts.starts_with_number |= counts.filled++ == 0 && counts.numbers > 0;
        }
    }
    return counts;
}

static bool are_names(const GPtrArray *cells, struct cell_counts counts)
{
    return cells->len >= 2 && counts.numbers * 4 < counts.filled && !counts.starts_with_number;
}

bool could_be_headings(const GPtrArray *cells)
{
    return are_names(cells, count_cells(cells));
}

bool looks_like_time(const char *heading_text)
{
    static GRegex *pattern;

    if (pattern == NULL) {
        pattern = g_regex_new(
            "time(?!r)|zeit|stamp|elapsed|clock|date|datum|^(seconds?|secs?|offset|t)(\\b|_)",
            G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    }
    return g_regex_match(pattern, heading_text, 0, NULL);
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
           column_headed(headings, "DLC|LEN|Length|Data|DataBytes|D1") < headings->len;
}

static bool holds_units(const GPtrArray *cells)
{
    bool has_unit = false;

    for (size_t i = 0; i < cells->len; i++) {
        const char *cell = cell_at(cells, i);

        if (is_unit(cell)) {
            has_unit = true;
        } else if (g_ascii_strncasecmp(cell, "time", strlen("time")) == 0) {
            return false;
        }
    }
    return has_unit && column_headed(cells, "value") == cells->len;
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

/* One reading of the first lines, with one separator. */
struct trial {
    struct table_layout layout;
    long named_line;
    size_t width;
    long text_lines;
    long rows;
    long timed_rows;  /* those that start with a number */
    size_t filled;    /* the rows' cells */
    long other_lines; /* below the first row, with no separator */
    long marks[2];
};

static void take_headings(struct trial *trial, long number, const GPtrArray *cells)
{
    *trial = (struct trial){
        .layout = {.separator = trial->layout.separator,
                   .title_lines = trial->text_lines,
                   .headings_line = number,
                   .last_headings_line = number,
                   .is_stacked = trial->width * 2 > cells->len &&
                                 trial->layout.last_headings_line == number - 1},
        .named_line = trial->named_line,
        .width = cells->len,
        .text_lines = trial->text_lines,
    };
}

/* A line of names, above the first row or among lines such as "Sample rate,20". */
static void take_names(struct trial *trial, long number, const GPtrArray *cells)
{
    struct table_layout *layout = &trial->layout;

    if (trial->rows == 0 && trial->width >= cells->len && layout->units_line == 0 &&
        holds_units(cells)) {
        layout->units_line = layout->last_headings_line = number;
    } else if (trial->named_line != 0) {
        layout->last_headings_line = trial->rows == 0 ? number : layout->last_headings_line;
    } else if (trial->rows == 0 || looks_like_time(cell_at(cells, 0)) ||
               cells->len > trial->width) {
        take_headings(trial, number, cells);
    }
}

/* Returns false if the lines hold frames. */
static bool take_line(struct trial *trial, long number, const char *line, const GPtrArray *cells)
{
    struct cell_counts counts = count_cells(cells);
    bool is_named = number == trial->named_line;

    if (is_named ||
        (number > trial->named_line && trial->timed_rows == 0 && are_names(cells, counts))) {
        if (holds_frames(cells)) {
            return false;
        }
        (is_named ? take_headings : take_names)(trial, number, cells);
    } else if (cells->len >= 2 && cells->len <= trial->width && counts.numbers > 0 &&
               !is_comment(line, cells)) {
        trial->rows++;
        trial->timed_rows += counts.starts_with_number;
        trial->filled += cells->len;
        note_decimal_mark(cells, trial->marks);
    } else {
        trial->other_lines += trial->rows > 0 && cells->len == 1;
    }
    trial->text_lines += cells->len > 0 && !g_str_has_prefix(line, "sep=");
    return true;
}

/* Returns how many cells the rows fill, so that the separators can be compared. */
static size_t try_separator(char **lines, long named_line, struct table_layout *layout)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    struct trial trial = {.layout = *layout, .named_line = named_line};
    const long *marks = trial.marks;

    for (long number = 1; lines[number - 1] != NULL; number++) {
        g_autofree char *line = g_strdup(lines[number - 1]);

        cells_split(line, layout->separator, cells);
        if (!take_line(&trial, number, lines[number - 1], cells)) {
            return 0;
        }
    }
    *layout = trial.layout;
    if (marks[0] + marks[1] > 0) {
        layout->decimal_mark = marks[1] > marks[0] ? ',' : '.';
    }
    return trial.rows >= trial.other_lines ? trial.filled : 0;
}

bool table_find_layout(const char *text, long headings_line, struct table_layout *layout)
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
        size_t filled = try_separator(lines, headings_line, &tried);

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
