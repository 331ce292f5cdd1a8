#include "setup/map/table_evidence.h"

#include <math.h>
#include <string.h>

#include "formats/log/tables/cells.h"
#include "formats/log/tables/table.h"
#include "setup/map/names_in_map.h"
#include "setup/map/table_columns.h"

enum {
    COLUMNS_TRIED_MAX = 6, /* for each input */
};

_Static_assert((int)SOUGHT_FAN == (int)TABLE_SPARE_COLUMN, "the fan is read in the spare column");

struct trial {
    struct log_evidence *evidence;
    const struct profile *profile;
    const struct log_request *log;
    struct table_names offered;
    bool failed; /* the last column could not be read */
};

static void free_column(void *column)
{
    struct dbc_signal *signal = column;

    g_free((char *)signal->name);
    g_free((char *)signal->short_name);
    g_free((char *)signal->unit);
    g_free(signal);
}

/* `asked` is how a map asks for the column. */
static struct dbc_place add_column(struct log_evidence *evidence, const char *name,
                                   const char *asked, const char *unit)
{
    struct dbc_signal *signal = g_new(struct dbc_signal, 1);

    *signal = (struct dbc_signal){.name = g_strdup(name),
                                  .short_name = g_strdup(asked),
                                  .unit = g_strdup(unit),
                                  .layout = TABLE_VALUE};
    g_ptr_array_add(evidence->columns, signal);
    return (struct dbc_place){.signal = signal};
}

/* A heading that a map would take for a number or a condition, or that has a twin, goes by its
 * number. Where columns have none, punctuation does not count, so it can give way. */
static char *way_to_ask_for(const struct table_names *offered, size_t index)
{
    const char *name = offered->names->pdata[index];
    g_autofree char *value = value_in_map(name);
    size_t namesakes = 0;

    for (size_t i = 0; i < offered->names->len; i++) {
        namesakes += strcmp(name, offered->names->pdata[i]) == 0;
    }
    if (value != NULL && namesakes == 1 && g_ascii_isalpha(name[0]) && !strpbrk(name, "<>=!")) {
        return g_strdup(name);
    }
    if (offered->are_headings) {
        return g_strdup_printf("#%zu", index + 1);
    }
    return g_strcanon(g_strdup_printf("_%.150s", name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS,
                      '_');
}

/* If the table cannot be read so, the candidate is absent. */
static void try_column(struct trial *trial, struct candidate *candidate, struct problem *problem)
{
    struct table_column columns[TABLE_COLUMN_COUNT] = {0};
    const struct candidate unread = *candidate;
    struct log_reader *reader = log_open(trial->log, problem);
    enum log_step step = LOG_FAILED;
    struct log_entry entry = {0};

    column_choose(&columns[candidate->input], candidate->info,
                  candidate->guess.place.signal->short_name);
    if (reader != NULL) {
        log_bind_columns(reader, columns);
        while ((step = log_read(reader, &entry, problem)) == LOG_FRAME) {
            if (entry.frame.id == TABLE_FIRST_ID + candidate->input) {
                candidate_take_frame(candidate, &entry.frame, entry.time_us);
            }
        }
    }
    log_close(reader);
    *candidate = step == LOG_END ? *candidate : unread;
    candidate_rate(candidate, 0);
    trial->failed = step != LOG_END;
}

static struct candidate candidate_for(struct trial *trial, enum input input, struct guess guess,
                                      struct problem *problem)
{
    const struct input_info *info = sought_info(trial->profile, input);
    const struct dbc_signal *column = guess.place.signal;
    struct candidate candidate = {guess,      input,     info, TABLE_VALUE, column_signal(input),
                                  .min = NAN, .max = NAN};

    /* The reader gives its values in the node's unit. */
    candidate.guess.place =
        add_column(trial->evidence, column->name, column->short_name, unit_symbol(info->quantity));
    try_column(trial, &candidate, problem);
    return candidate;
}

/* A temperature with no unit is taken as degC, unless only degF makes sense of it. */
static void add_candidate(struct trial *trial, enum input input, struct guess guess,
                          struct problem *problem)
{
    const struct dbc_signal *column = guess.place.signal;
    struct candidate candidate = candidate_for(trial, input, guess, problem);
    GArray **candidates = &trial->evidence->candidates[input];

    if (candidate.rating == RATING_IMPLAUSIBLE && candidate.info->quantity == QUANTITY_DEGC &&
        column->unit[0] == '\0' && !guess.is_bound) {
        g_autofree char *asked = g_strdup_printf("%s (degF)", column->short_name);

        guess.place = add_column(trial->evidence, column->name, asked, "degF");
        struct candidate other = candidate_for(trial, input, guess, problem);

        candidate = is_warm(&other) && other.bad_frames == 0 ? other : candidate;
    }
    *candidates = *candidates ? *candidates : g_array_new(false, false, sizeof candidate);
    g_array_append_val(*candidates, candidate);
    trial->evidence->frames += candidate.frames;
}

static GArray *guess_columns(struct trial *trial, enum input input)
{
    const struct table_column wanted = {.input = sought_info(trial->profile, input)};
    GArray *guesses = g_array_new(false, false, sizeof(struct guess));

    for (size_t i = 0; can_be_guessed(input) && i < trial->offered.names->len; i++) {
        const char *text = cell_at(trial->offered.names, i);
        const char *stated = cell_at(trial->offered.units, i);
        g_auto(heading) parts = heading_of(text);
        const struct dbc_signal named = {.name = parts.name,
                                         .unit = cell_is_blank(stated) ? parts.unit : stated};
        struct guess guess = guess_at((struct dbc_place){.signal = &named}, input);

        if (guess.score > 0 && guesses->len < GUESSES_MAX &&
            (input == SOUGHT_FAN || column_unit_fits(&wanted, text, stated))) {
            g_autofree char *asked = way_to_ask_for(&trial->offered, i);

            guess.place = add_column(trial->evidence, text, asked, named.unit);
            g_array_append_val(guesses, guess);
        }
    }
    keep_best_guesses(guesses, COLUMNS_TRIED_MAX);
    return guesses;
}

/* Fails if a column that the user has named cannot be read, or none for the coolant. */
static bool try_input(struct trial *trial, enum input input, const struct table_column *bound,
                      struct problem *problem)
{
    if (bound != NULL && strcmp(bound->name, bound->input->name) != 0) {
        g_autofree char *value = value_in_map(bound->name);
        struct dbc_place place = add_column(trial->evidence, bound->name, bound->name, "");

        if (value == NULL) {
            return fail(problem,
                        "a map cannot hold the name %s; give the column's number, as in '#2'",
                        bound->name);
        }
        add_candidate(trial, input, (struct guess){place, .score = 1, .is_bound = true}, problem);
        return !trial->failed;
    }
    g_autoptr(GArray) guesses = guess_columns(trial, input);
    bool done = input != INPUT_COOLANT_TEMP || guesses->len == 0;

    for (size_t i = 0; i < guesses->len; i++) {
        add_candidate(trial, input, g_array_index(guesses, struct guess, i), problem);
        done |= !trial->failed;
    }
    return done;
}

/* The trials are silent. This pass tells what the reader assumes and skips, as a replay will. */
static bool read_as_drafted(const struct log_evidence *evidence, const struct log_request *log,
                            struct problem *problem)
{
    struct table_column columns[TABLE_COLUMN_COUNT] = {0};
    enum log_step step = LOG_FAILED;
    struct log_entry entry;

    if (evidence_choice(evidence, INPUT_COOLANT_TEMP) == NULL) {
        return true;
    }
    for (enum input input = 0; input <= SOUGHT_FAN; input++) {
        const struct candidate *choice = evidence_choice(evidence, input);

        if (choice != NULL) {
            column_choose(&columns[input], choice->info, choice->guess.place.signal->short_name);
        }
    }
    struct log_reader *reader = log_open(log, problem);

    if (reader != NULL) {
        log_bind_columns(reader, columns);
        while ((step = log_read(reader, &entry, problem)) == LOG_FRAME) {
        }
    }
    log_close(reader);
    return step == LOG_END;
}

bool table_evidence_read(struct log_evidence *evidence, const struct profile *profile,
                         const struct table_column *bound, const struct log_request *log,
                         struct log_reader *reader, struct problem *problem)
{
    struct trial trial = {evidence, profile, .log = log};
    bool done;

    if (!g_file_test(log->path, G_FILE_TEST_IS_REGULAR)) {
        return fail_at(problem, log_position(reader)->name, 0,
                       "a draft reads a table several times; save it as a file first");
    }
    evidence->columns = g_ptr_array_new_with_free_func(free_column);
    tell_user_nothing();
    done = log_table_names(reader, &trial.offered, problem);
    for (enum input input = 0; done && input < profile->input_count; input++) {
        done = bound[input].input == NULL || try_input(&trial, input, &bound[input], problem);
    }
    done = done && try_input(&trial, SOUGHT_FAN, NULL, problem);
    tell_user_again();
    table_names_clear(&trial.offered);
    evidence_rank(evidence);
    return done && read_as_drafted(evidence, log, problem);
}
