#include <errno.h>
#include <string.h>

#include "base/escape.h"
#include "base/wording.h"
#include "jobs/verify_files.h"
#include "options/lineup_options.h"
#include "options/log_options.h"
#include "options/output_file.h"
#include "options/shared_options.h"
#include "verify/results.h"

enum {
    DRIVES_OF_A_PROGRAM = 20,
    DRIVES_MAX = 10000,
    DEFAULT_SEED = 1,
};

#define TOLERANCE_MAX_US (10 * US_PER_S)

static const struct cli_option option_on = {
    "--on", "BUS", "check a real ECU in real time; resets it and clears its codes", false};
static const struct cli_option option_exact = {
    "--exact", NULL, "fail what differs from an assumed number too", false};
static const struct cli_option option_only = {"--only", "NAME",
                                              "run only this check; * stands for any text", true};
static const struct cli_option option_drives = {
    "--drives", "N", "random drives (default 20, and none with --on)", false};
static const struct cli_option option_seed = {"--seed", "N", "for those drives (default 1)", false};
static const struct cli_option option_save = {"--save", "FOLDER", "write each check as a scenario",
                                              false};

static const struct cli_option *const verify_options[] = {
    PROGRAM_OPTIONS, &option_on,   &option_tolerance, &option_exact,  &option_only, &option_drives,
    &option_seed,    &option_save, &option_junit,     &option_report, LOG_OPTIONS,  NULL};
static const struct cli_option *const output_options[] = {&option_junit, &option_report, NULL};

struct job {
    const struct arguments *arguments;
    struct lineup lineup;
    struct setup *setup;
    GArray *logs; /* of struct logged_drive */
    struct verify_request request;
    int64_t estimate_us;
    struct output_file junit_file;
    struct output_file report_file;
    FILE *stream; /* for the results */
};

static bool read_count(const struct arguments *arguments, const struct cli_option *option,
                       uint32_t max, uint32_t *count, struct problem *problem)
{
    const char *typed = option_value(arguments, option);
    guint64 number = *count;

    if (typed != NULL && !g_ascii_string_to_unsigned(typed, 10, 0, max, &number, NULL)) {
        return fail(problem, "%s cannot be \"%s\"; write a whole number from 0 to %u", option->name,
                    typed, max);
    }
    *count = (uint32_t)number;
    return true;
}

static bool read_options(struct job *job, struct problem *problem)
{
    const struct arguments *arguments = job->arguments;
    const char *bus = option_value(arguments, &option_on);

    if (!lineup_from(arguments, bus, &job->lineup, problem)) {
        return false;
    }
    job->request = (struct verify_request){
        .tolerance_us = option_given(arguments, &option_tolerance) ? job->lineup.tolerance_us
                                                                   : DEFAULT_TOLERANCE_US,
        .is_exact = option_given(arguments, &option_exact),
        .is_on_bus = job->lineup.ecu == ECU_ON_BUS,
        .only = option_values(arguments, &option_only),
        .drive_count = bus == NULL ? DRIVES_OF_A_PROGRAM : 0,
        .seed = DEFAULT_SEED,
    };
    if (job->request.tolerance_us > TOLERANCE_MAX_US) {
        return fail(problem, "--tolerance is the ECU's reaction time, and can be 10 s at most");
    }
    return read_count(arguments, &option_drives, DRIVES_MAX, &job->request.drive_count, problem) &&
           read_count(arguments, &option_seed, UINT32_MAX, &job->request.seed, problem);
}

static void close_log(void *reader)
{
    log_close(reader);
}

static bool open_logs(const struct job *job, GPtrArray *readers, bool *has_table,
                      struct problem *problem)
{
    struct text_list paths = operands(job->arguments);
    struct log_request request;

    if (!log_request_from(job->arguments, &request, problem)) {
        return false;
    }
    for (size_t i = 0; i < paths.count; i++) {
        request.path = paths.items[i];
        g_ptr_array_add(readers, log_open(&request, problem));
        if (readers->pdata[i] == NULL) {
            return false;
        }
        *has_table |= log_is_table(readers->pdata[i]);
    }
    return true;
}

static bool load_inputs(struct job *job, struct problem *problem)
{
    g_autoptr(GPtrArray) readers = g_ptr_array_new_with_free_func(close_log);
    struct setup_request options = setup_request_from(job->arguments);
    struct setup_request for_ecu = options;
    bool has_table = false;

    if (!open_logs(job, readers, &has_table, problem)) {
        return false;
    }
    /* With a table, --input names its columns, as it does for a replay. */
    for_ecu.binding.inputs = has_table ? (struct text_list){0} : options.binding.inputs;
    job->request.setup = job->request.ecu_setup = job->setup = setup_load(&for_ecu, problem);
    bool done = job->setup != NULL;

    g_array_set_size(job->logs, readers->len);
    for (size_t i = 0; done && i < readers->len; i++) {
        done = read_logged_drive(readers->pdata[i], &options, job->setup,
                                 &g_array_index(job->logs, struct logged_drive, i), problem);
    }
    job->request.logs = (const void *)job->logs->data;
    job->request.log_count = job->logs->len;
    return done;
}

static bool open_output(struct job *job, const struct cli_option *option, struct output_file *file,
                        struct problem *problem)
{
    return check_output_option(job->arguments, option, job->setup, output_options, problem) &&
           check_output_is_markup(job->arguments, option, problem) &&
           output_open(file, option_value(job->arguments, option), problem);
}

static bool open_outputs(struct job *job, struct problem *problem)
{
    const char *folder = option_value(job->arguments, &option_save);

    if (!open_output(job, &option_junit, &job->junit_file, problem) ||
        !open_output(job, &option_report, &job->report_file, problem)) {
        return false;
    }
    if (folder != NULL && g_mkdir_with_parents(folder, 0777) != 0) {
        return fail(problem, "--save cannot make the folder %s: %s", folder, strerror(errno));
    }
    job->stream = stream_for_results(&job->junit_file, &job->report_file, job->lineup.bus, problem);
    return job->stream != NULL;
}

/* With our node as the ECU, which also finds what is wrong before any frame goes out. */
static bool rehearse(struct job *job, struct problem *problem)
{
    struct verify_request request = job->request;
    struct verification rehearsal;

    request.rig = rig_open(&(struct lineup){0}, problem);
    bool done = verification_run(&rehearsal, &request, problem);

    if (done) {
        job->estimate_us = rehearsal.inquiry.player.played_us +
                           (int64_t)rehearsal.inquiry.player.run_count * US_PER_S;
        tell_user("this takes about %s, and longer if the ECU differs; --only NAME picks checks, "
                  "and Ctrl-C gives the results so far",
                  duration_text(job->estimate_us / US_PER_S * US_PER_S).text);
    }
    verification_clear(&rehearsal);
    return rig_close(request.rig, problem) && done;
}

static void show_progress(void *context, const char *name, int64_t played_us)
{
    const struct job *job = context;

    tell_user("%2d %%  %s", (int)MIN(100 * played_us / job->estimate_us, 99), name);
}

static bool give_results(struct job *job, struct verification *verification,
                         struct problem *problem)
{
    const char *folder = option_value(job->arguments, &option_save);

    if (option_given(job->arguments, &option_json)) {
        print_checks_json(job->stream, verification);
    } else {
        g_autofree char *checks = checks_text(verification);
        g_autofree char *summary = checks_summary(verification);

        printf_for_terminal(job->stream, "%s%s\n", checks, summary);
    }
    if (job->junit_file.stream != NULL) {
        struct junit *junit = junit_new();

        junit_add_checks(junit, verification);
        junit_write(junit, job->junit_file.stream);
        junit_free(junit);
    }
    if (job->report_file.stream != NULL) {
        write_checks_report(verification, job->report_file.stream);
    }
    return folder == NULL || save_scenarios(verification, folder, problem);
}

static bool run_job(struct job *job, bool *passed, struct problem *problem)
{
    struct verification verification;

    if (job->lineup.bus != NULL) {
        if (!rehearse(job, problem)) {
            return false;
        }
        job->request.progress = show_progress;
        job->request.context = job;
    }
    job->request.rig = rig_open(&job->lineup, problem);
    if (job->request.rig == NULL) {
        return false;
    }
    bool done = verification_run(&verification, &job->request, problem);

    done =
        rig_close(job->request.rig, problem) && done && give_results(job, &verification, problem);
    *passed = done && count_checks(&verification, CHECK_FAIL) == 0 &&
              !verification.inquiry.player.interrupted;
    verification_clear(&verification);
    return done;
}

static void clear_log(void *drive)
{
    logged_drive_clear(drive);
}

static enum exit_status verify(const struct arguments *arguments, struct problem *problem)
{
    g_autoptr(GArray) logs = g_array_new(false, true, sizeof(struct logged_drive));
    struct job job = {.arguments = arguments, .logs = logs};
    bool passed = false;

    g_array_set_clear_func(logs, clear_log);
    bool done = read_options(&job, problem) && load_inputs(&job, problem) &&
                open_outputs(&job, problem) && run_job(&job, &passed, problem);

    done = output_close(&job.junit_file, done, problem);
    done = output_close(&job.report_file, done, problem);
    setup_free(job.setup);
    return done && !passed ? EXIT_SCENARIO_FAILED : exit_status_of(done, problem);
}

const struct command command_verify = {
    .name = "verify",
    .operand = "[LOG...]",
    .summary = "Check an ECU against a vehicle's profile, with no test to write",
    .details = "The ECU is your program with --ecu, a real one with --on, and else our own node.\n"
               "The checks come from the profile, and each says what it measured. A number that\n"
               "the profile marks \"assumed\" cannot fail: another value only \"differs\".\n"
               "Each LOG is driven through the ECU and our node, side by side.\n"
               "--tolerance is the ECU's reaction time here, and 250 ms unless it is given.\n",
    .examples = "  fanecu verify --exact\n"
                "  fanecu verify --profile my-car.ini --map my.ini --ecu ./my-firmware\n"
                "  fanecu verify --map my.ini --on can0 --only 'coolant_*'\n",
    .options = verify_options,
    .builds_node = true,
    .run = verify,
};
