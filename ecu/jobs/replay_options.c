#include "jobs/replay_options.h"

#include <string.h>

#include "base/names.h"
#include "base/units.h"
#include "jobs/live_job.h"
#include "options/log_options.h"
#include "options/shared_options.h"

#define TOLERANCE_DEFAULT_US US_PER_S

static const struct cli_option option_each = {
    "--each", NULL, "run each log by itself, and print a row for it", false};
static const struct cli_option option_from = {
    "--from", "TIME", "show and sum from then on; the node still runs from the start", false};
static const struct cli_option option_to = {"--to", "TIME", "and up to then", false};
static const struct cli_option option_compare = {
    "--compare", "SIGNAL", "hold the fan against the log's: MESSAGE.SIGNAL, or 'M.S>2'", false};
static const struct cli_option option_fail_on = {"--fail-on", "WHAT",
                                                 "exit with 1 on a dtc, or on a mismatch", true};
static const struct cli_option option_tolerance = {
    "--tolerance", "TIME", "how long a mismatch may last (default 1 s)", false};
static const struct cli_option option_out = {
    "--out", "FILE", "write the frames that the node sent; \"-\" prints only them", false};
static const struct cli_option option_csv = {
    "--csv", "FILE", "write a row for each change; with --each, for each log", false};
static const struct cli_option option_on = {
    "--on", "BUS", "play the log on a bus at its own pace, with the node's frames", false};
static const struct cli_option option_speed = {"--speed", "N", "with --on: N times as fast", false};
static const struct cli_option option_loop = {"--loop", NULL, "with --on: again and again", false};
static const struct cli_option option_tail = {"--tail", "SECONDS",
                                              "keep the node running after the last frame", false};
static const struct cli_option option_step_back = {
    "--step-back", "MEANING", "time that steps back is a restart, to continue from, or stale",
    false};
static const struct cli_option option_nvm = {
    "--nvm", "FILE", "start from this fault memory, which is left unchanged", false};

const struct cli_option *const replay_file_options[] = {
    [FILE_OUT] = &option_out,
    [FILE_REPORT] = &option_report,
    [FILE_CSV] = &option_csv,
    [FILE_JUNIT] = &option_junit,
    &option_nvm,
    NULL,
};

const struct cli_option *const replay_option_list[] = {
    &option_each,      &option_from,   &option_to,   &option_compare, &option_fail_on,
    &option_tolerance, &option_report, &option_csv,  &option_junit,   &option_out,
    &option_on,        &option_speed,  &option_loop, &option_tail,    &option_step_back,
    LOG_OPTIONS,       TABLE_OPTIONS,  &option_nvm,  &option_fault,   NULL,
};

/* Leaves *time_us as it is if the option was not given. */
static bool read_time(const struct arguments *arguments, const struct cli_option *option,
                      int64_t *time_us, struct problem *problem)
{
    const char *text = option_value(arguments, option);
    bool is_moment = option == &option_from || option == &option_to;

    return text == NULL || parse_duration(text, time_us, problem) ||
           fail(problem, "%s: %s%s", option->name, problem->text,
                is_moment ? "\n  times count from the first frame, as in 90, 90s or 12.5min" : "");
}

static bool read_step_back(const struct arguments *arguments, enum step_back *rule,
                           struct problem *problem)
{
    const char *typed = option_value(arguments, &option_step_back);
    struct nearest nearest = nearest_to(typed != NULL ? typed : "");

    for (*rule = 0; *rule < STEP_BACK_GUESS; ++*rule) {
        if (nearest_matches(&nearest, step_back_names[*rule])) {
            return true;
        }
    }
    return typed == NULL ||
           fail(problem, "--step-back cannot be \"%s\"%s", typed, nearest_hint(&nearest));
}

static bool read_fail_on(const struct arguments *arguments, struct fail_on *rules,
                         struct problem *problem)
{
    struct text_list values = option_values(arguments, &option_fail_on);

    rules->tolerance_us = TOLERANCE_DEFAULT_US;
    for (size_t i = 0; i < values.count; i++) {
        g_auto(GStrv) words = g_strsplit(values.items[i], ",", -1);

        for (char **word = words; *word != NULL; word++) {
            struct nearest nearest = nearest_to(g_strstrip(*word));

            if (nearest_matches(&nearest, "dtc")) {
                rules->dtc = true;
            } else if (nearest_matches(&nearest, "mismatch")) {
                rules->mismatch = true;
            } else {
                return fail(problem, "--fail-on cannot be \"%s\"%s", *word, nearest_hint(&nearest));
            }
        }
    }
    return read_time(arguments, &option_tolerance, &rules->tolerance_us, problem);
}

static bool check_streams(const struct arguments *arguments, const struct replay_options *options,
                          struct problem *problem)
{
    bool on_pipe = options->bus != NULL && bus_is_pipe(options->bus);
    const char *printer = on_pipe ? option_on.name : NULL;
    size_t readers = on_pipe;

    for (size_t i = 0; i < REPLAY_FILE_COUNT; i++) {
        const struct cli_option *option = replay_file_options[i];

        if (g_strcmp0(option_value(arguments, option), "-") == 0) {
            if (printer != NULL) {
                return fail(problem, "%s and %s cannot both go to standard output", printer,
                            option->name);
            }
            printer = option->name;
        }
    }
    for (size_t i = 0; i < options->logs.count; i++) {
        readers += strcmp(options->logs.items[i], "-") != 0 ? 0 : options->loops ? 2 : 1;
    }
    return readers <= 1 ||
           fail(problem, "standard input can be read only once; save the log as a file");
}

static bool check_together(const struct arguments *arguments, const struct replay_options *options,
                           struct problem *problem)
{
    const char *report = option_value(arguments, &option_report);
    const char *ending = report != NULL ? strrchr(report, '.') : NULL;

    if (ending != NULL && g_ascii_strcasecmp(ending, ".csv") == 0) {
        return fail(problem, "--report writes HTML; for a table, use --csv %s", report);
    }
    if (options->request.from_us >= options->request.to_us) {
        return fail(problem, "--to must be later than --from, which is %.10g s",
                    in_seconds(options->request.from_us));
    }
    if (option_given(arguments, &option_tolerance) && !options->fail_on.mismatch) {
        return fail(problem, "--tolerance is for --fail-on mismatch; add that, or leave it out");
    }
    if (options->bus == NULL && (options->loops || option_given(arguments, &option_speed))) {
        return fail(problem, "%s is for playing on a bus; add --on BUS, or leave it out",
                    options->loops ? option_loop.name : option_speed.name);
    }
    if (options->each && (options->bus != NULL || option_given(arguments, &option_out))) {
        return fail(problem, "%s takes one drive, and --each makes several; leave out one of them",
                    options->bus != NULL ? option_on.name : option_out.name);
    }
    return check_streams(arguments, options, problem);
}

bool replay_options_read(const struct arguments *arguments, struct replay_options *options,
                         struct problem *problem)
{
    struct replay_request *request = &options->request;

    *options = (struct replay_options){
        .logs = operands(arguments),
        .request.to_us = NEVER_US,
        .compare = option_value(arguments, &option_compare),
        .nvm = option_value(arguments, &option_nvm),
        .bus = option_value(arguments, &option_on),
        .speed = 1,
        .loops = option_given(arguments, &option_loop),
        .each = option_given(arguments, &option_each),
        .json = option_given(arguments, &option_json),
        .has_window = option_given(arguments, &option_from) || option_given(arguments, &option_to),
    };
    if (!log_request_from(arguments, &options->log, problem)) {
        return false;
    }
    return read_time(arguments, &option_tail, &request->tail_us, problem) &&
           read_time(arguments, &option_from, &request->from_us, problem) &&
           read_time(arguments, &option_to, &request->to_us, problem) &&
           read_step_back(arguments, &request->step_back, problem) &&
           read_speed(arguments, &option_speed, &options->speed, problem) &&
           read_fail_on(arguments, &options->fail_on, problem) &&
           check_together(arguments, options, problem);
}
