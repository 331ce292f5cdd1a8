#include <string.h>

#include "formats/nvm/nvm.h"
#include "jobs/replay_job.h"
#include "options/shared_options.h"
#include "setup/map/notices.h"
#include "views/summary_rows.h"

/* An option that names a heading makes no sense without its table, so say first what ails that. */
static bool blame_first_log(struct replay_job *job, struct problem *problem)
{
    struct log_entry entry;

    if (strcmp(job->options.log.path, "-") != 0 && !job->reads_tables &&
        (job->first_reader == NULL ||
         log_read(job->first_reader, &entry, &job->first_problem) == LOG_FAILED)) {
        *problem = job->first_problem;
    }
    return false;
}

/* Under --each it is the first that shows its kind, so that a missing or empty one says nothing of
 * the rest. Only a file can be opened again in its turn. */
static void open_first_log(struct replay_job *job)
{
    struct replay_options *options = &job->options;
    size_t count = options->each ? options->logs.count : 1;

    for (size_t i = 0; job->first_reader == NULL && i < count; i++) {
        job->waiting_path = options->log.path = options->logs.items[i];
        job->first_reader = log_open(&options->log, &job->first_problem);
        if (job->first_reader != NULL && log_is_of_no_kind(job->first_reader) && i + 1 < count &&
            g_file_test(job->waiting_path, G_FILE_TEST_IS_REGULAR)) {
            g_clear_pointer(&job->first_reader, log_close);
        }
    }
}

static bool load_setup(struct replay_job *job, struct problem *problem)
{
    struct setup_request request = setup_request_from(job->arguments);

    open_first_log(job);
    job->reads_tables = job->first_reader != NULL && log_is_table(job->first_reader);
    if (!job->reads_tables && job->first_reader != NULL && job->options.log.time_column != NULL) {
        return fail(problem, "--time names a column of a table of values, and the log is none");
    }
    if (job->reads_tables && job->options.bus != NULL) {
        return fail(problem, "a table of values has no frames to play on a bus; leave out --on");
    }
    request.binding.from_table = job->reads_tables;
    job->setup = setup_load(&request, problem);
    if (job->setup == NULL) {
        return problem->kind == PROBLEM_BINDING && blame_first_log(job, problem);
    }
    memcpy(job->columns, job->setup->bindings.columns, sizeof job->setup->bindings.columns);
    notice_unused_protection(&job->setup->bindings, &job->setup->node);
    return true;
}

static bool choose_compared(struct replay_job *job, struct problem *problem)
{
    const struct replay_options *options = &job->options;
    const struct bindings *bindings = &job->setup->bindings;
    bool by_map = options->compare == NULL;
    const char *text = by_map ? bindings->compare : options->compare;

    if (text == NULL) {
        return !options->fail_on.mismatch ||
               fail(problem, "--fail-on mismatch needs the real fan; add --compare MESSAGE.SIGNAL");
    }
    if (!compared_signal_parse(text, job->setup, job->reads_tables, &job->compared, problem)) {
        return by_map
                   ? fail_at(problem, bindings->map.name, bindings->map.settings[MAP_COMPARE]->line,
                             "compare: %s", problem->text)
                   : fail_in(problem, "--compare", 0) || blame_first_log(job, problem);
    }
    job->columns[TABLE_SPARE_COLUMN] = job->compared.column;
    job->compared.may_be_absent = by_map && !options->fail_on.mismatch;
    return true;
}

static bool check_file(const struct replay_job *job, enum replay_file file, struct problem *problem)
{
    const struct cli_option *option = replay_file_options[file];
    bool safe =
        check_output_option(job->arguments, option, job->setup, replay_file_options, problem);

    for (size_t i = 0; safe && option_given(job->arguments, option) && i < job->options.logs.count;
         i++) {
        g_autofree char *steps = recorded_steps_path(job->options.logs.items[i]);

        safe = check_output_spares(job->arguments, option,
                                   (struct text_list){(const char *[]){steps}, 1}, problem);
    }
    return safe && ((file != FILE_REPORT && file != FILE_JUNIT) ||
                    check_output_is_markup(job->arguments, option, problem));
}

static bool open_files(struct replay_job *job, struct problem *problem)
{
    bool done = true;

    job->text = job->options.bus != NULL && bus_is_pipe(job->options.bus) ? stderr : stdout;
    for (enum replay_file file = 0; done && file < REPLAY_FILE_COUNT; file++) {
        const char *path = option_value(job->arguments, replay_file_options[file]);
        struct output_file *output = &job->files[file];

        done = check_file(job, file, problem) && output_open(output, path, problem);
        job->text = output->stream == stdout ? NULL : job->text;
    }
    job->report = job->files[FILE_REPORT].stream != NULL ? report_create("fanecu replay") : NULL;
    job->junit = job->files[FILE_JUNIT].stream != NULL ? junit_new() : NULL;
    return done;
}

/* The profile, and each --set. */
static char *describe_settings(const struct replay_job *job)
{
    struct text_list settings = setup_request_from(job->arguments).settings;
    GString *text = g_string_new(job->setup->vehicle.name);

    for (size_t i = 0; i < settings.count; i++) {
        g_string_append_printf(text, " %s", settings.items[i]);
    }
    return g_string_free(text, FALSE);
}

static void replay_each(struct replay_job *job, unsigned setup_warnings, struct problem *problem)
{
    struct text_list logs = job->options.logs;
    bool prints_table = job->text != NULL && !job->options.json;

    job->settings = describe_settings(job);
    if (prints_table) {
        print_rows_heading(job->text, job->compared.text != NULL);
    }
    if (job->files[FILE_CSV].stream != NULL) {
        print_csv_rows_heading(job->files[FILE_CSV].stream);
    }
    for (size_t i = 0; i < logs.count; i++) {
        replay_drive(job, (struct text_list){&logs.items[i], 1}, problem);
        g_ptr_array_set_size(job->warnings, (int)setup_warnings);
    }
    if (prints_table) {
        fprintf(job->text, "%zu ok, %zu failed\n", logs.count - job->failed_count,
                job->failed_count);
    }
}

static bool run_job(struct replay_job *job, struct problem *problem)
{
    const struct replay_options *options = &job->options;

    if (!load_setup(job, problem) ||
        (options->nvm != NULL &&
         !nvm_read(options->nvm, &job->setup->node.profile, &job->memory, problem)) ||
        !choose_compared(job, problem) || !open_files(job, problem)) {
        return false;
    }
    id_statistics_start(&job->ids, &job->setup->node,
                        job->compared.text != NULL ? &job->compared.filter : NULL);
    if (options->each) {
        replay_each(job, job->warnings->len, problem);
    } else if (!replay_drive(job, options->logs, problem)) {
        return false;
    }
    if (job->report != NULL) {
        report_write(job->report, job->files[FILE_REPORT].stream);
    }
    if (job->junit != NULL) {
        junit_write(job->junit, job->files[FILE_JUNIT].stream);
    }
    return true;
}

static enum exit_status replay(const struct arguments *arguments, struct problem *problem)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    struct replay_job job = {.arguments = arguments, .warnings = warnings};

    tell_user_keep(warnings);

    bool done = replay_options_read(arguments, &job.options, problem) && run_job(&job, problem);

    tell_user_keep(NULL);
    for (size_t i = 0; i < REPLAY_FILE_COUNT; i++) {
        done = output_close(&job.files[i], done, problem);
    }
    log_close(job.first_reader);
    id_statistics_free(&job.ids);
    report_free(job.report);
    junit_free(job.junit);
    g_free(job.settings);
    setup_free(job.setup);
    return done && job.failed_count > 0 ? EXIT_SCENARIO_FAILED : exit_status_of(done, problem);
}

const struct command command_replay = {
    .name = "replay",
    .operand = "LOG...",
    .summary = "Run logs through the node, and print what the fan would have done",
    .details = "LOG is from candump, Vector ASC or BLF, MF4, pcap, PEAK TRC, SavvyCAN or another\n"
               "tool in docs/reference/log-formats.md, plain or gzip. \"-\" is standard input.\n"
               "Several logs are one drive, in order. A TIME counts from the first frame.\n",
    .examples = "  fanecu replay examples/drive.log --report drive.html\n"
                "  fanecu replay car.asc --dbc car.dbc --input CoolantTemp=EMS2.TEMP_ENG\n"
                "  fanecu replay car.log --map car.ini --compare 'EMS4.FAN_STEP>2'\n"
                "  fanecu replay drives/*.log --each --fail-on dtc --junit results.xml\n"
                "  fanecu replay examples/drive.log --on vcan0 --loop\n",
    .options = replay_option_list,
    .builds_node = true,
    .run = replay,
};
