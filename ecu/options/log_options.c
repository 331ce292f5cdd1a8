#include "options/log_options.h"

#include "base/names.h"
#include "formats/log/tables/table_layout.h"

enum {
    IFACE,
    STRICT,
    TIME_UNIT,
    STAMPS,
    TIME,
    HEADINGS,
};

const struct cli_option log_options[] = {
    [IFACE] = {"--iface", "NAME", "read only this interface or channel", false},
    [STRICT] = {"--strict", NULL, "stop at a line that cannot be read", false},
    [TIME_UNIT] = {"--time-unit", "UNIT", "a text log's stamps are in s, ms, us, ns or d", false},
    [STAMPS] = {"--stamps", "KIND", "they are absolute, or relative to the line before", false},
    [TIME] = {"--time", "COLUMN", "in a table of values, the time is this heading, or '#N'", false},
    [HEADINGS] = {"--headings", "N", "in a table of values, the headings are on this line", false},
};

struct choice {
    const char *name;
    int64_t value;
};

static const struct choice time_units[] = {{"s", NS_PER_S}, {"ms", NS_PER_MS}, {"us", NS_PER_US},
                                           {"ns", 1},       {"d", NS_PER_DAY}, {NULL, 0}};
static const struct choice stamp_kinds[] = {
    {"absolute", STAMPS_ABSOLUTE}, {"relative", STAMPS_RELATIVE}, {NULL, 0}};

/* Leaves *value alone if the option was not given. */
static bool choose(const struct arguments *arguments, const struct cli_option *option,
                   const struct choice *choices, int64_t *value, struct problem *problem)
{
    const char *typed = option_value(arguments, option);

    if (typed == NULL) {
        return true;
    }
    struct nearest nearest = nearest_to(typed);

    for (; choices->name != NULL; choices++) {
        if (nearest_matches(&nearest, choices->name)) {
            *value = choices->value;
            return true;
        }
    }
    return fail(problem, "%s cannot be \"%s\"%s", option->name, typed, nearest_hint(&nearest));
}

static bool read_headings_line(const struct arguments *arguments, long *line,
                               struct problem *problem)
{
    const char *typed = option_value(arguments, &log_options[HEADINGS]);
    guint64 number = 0;
    bool is_sound = typed == NULL ||
                    g_ascii_string_to_unsigned(typed, 10, 1, TABLE_LINES_JUDGED - 1, &number, NULL);

    *line = (long)number;
    return is_sound ||
           fail(problem, "--headings cannot be \"%s\"; give the number of a line, from 1 to %d",
                typed, TABLE_LINES_JUDGED - 1);
}

bool log_request_from(const struct arguments *arguments, struct log_request *request,
                      struct problem *problem)
{
    struct text_list logs = operands(arguments);
    int64_t stamps = STAMPS_AS_FOUND;
    int64_t unit_ns = 0;
    bool done = choose(arguments, &log_options[TIME_UNIT], time_units, &unit_ns, problem) &&
                choose(arguments, &log_options[STAMPS], stamp_kinds, &stamps, problem);

    *request = (struct log_request){
        .path = logs.count > 0 ? logs.items[0] : NULL,
        .iface = option_value(arguments, &log_options[IFACE]),
        .strict = option_given(arguments, &log_options[STRICT]),
        .stamps = (enum log_stamps)stamps,
        .time_unit_ns = unit_ns,
        .time_column = option_value(arguments, &log_options[TIME]),
    };
    return done && read_headings_line(arguments, &request->headings_line, problem);
}
