#include "replay/replay.h"

#include <string.h>

#include "base/units.h"
#include "cli/output_file.h"
#include "cli/shared_options.h"
#include "formats/nvm/nvm.h"
#include "replay/hints.h"
#include "views/report/report.h"
#include "views/summary.h"
#include "views/timeline.h"

static const struct cli_option option_out = {
    "--out", "FILE", "write the frames that the node sent; \"-\" prints only them", false};
static const struct cli_option option_tail = {"--tail", "SECONDS",
                                              "keep the node running after the last frame", false};
static const struct cli_option option_iface = {"--iface", "NAME",
                                               "read only this interface or channel", false};
static const struct cli_option option_strict = {"--strict", NULL,
                                                "stop at a line that cannot be read", false};
static const struct cli_option option_nvm = {
    "--nvm", "FILE", "start from this fault memory, which is left unchanged", false};

static bool check_outputs(const struct arguments *arguments, const struct setup *setup,
                          const char *steps_path, struct problem *problem)
{
    static const struct cli_option *const files[] = {&option_out, &option_report, &option_nvm,
                                                     NULL};
    const char *out = option_value(arguments, &option_out);
    const char *report = option_value(arguments, &option_report);

    if (out != NULL && report != NULL && strcmp(out, "-") == 0 && strcmp(report, "-") == 0) {
        return fail(problem, "--out and --report cannot both go to standard output");
    }
    return check_output_option(arguments, &option_out, setup, files, problem) &&
           check_output_spares(arguments, &option_out, (struct text_list){&steps_path, 1},
                               problem) &&
           check_output_option(arguments, &option_report, setup, files, problem) &&
           check_output_is_markup(arguments, &option_report, problem);
}

/* Either stream may be NULL. */
static bool replay_with_views(struct replay_request request, FILE *text, bool json, FILE *page,
                              struct problem *problem)
{
    const char *name = strcmp(request.log.path, "-") == 0 ? "standard input" : request.log.path;
    struct report *report = page != NULL ? report_create("fanecu replay") : NULL;
    struct timeline timeline;
    struct replay_statistics statistics;

    if (text != NULL) {
        request.observers[request.observer_count++] =
            timeline_start(&timeline, &request.setup->node, text, json);
    }
    if (report != NULL) {
        request.observers[request.observer_count++] = report_begin_run(report, request.setup, name);
    }
    bool done = replay_log(&request, &statistics, problem);

    if (done && text != NULL) {
        (json ? print_summary_json : print_summary)(text,
                                                    &(struct summary){request.setup, &statistics});
    }
    if (done && report != NULL) {
        g_auto(GStrv) hints = hints_from(&statistics);
        g_autofree char *remarks = g_strjoinv("\n", hints);

        report_end_run(report, statistics.totals.until_us, RUN_NOT_JUDGED, remarks);
        report_write(report, page);
    }
    report_free(report);
    return done;
}

static bool replay_to_files(const struct arguments *arguments, struct replay_request request,
                            struct problem *problem)
{
    struct output_file out = {0};
    struct output_file page = {0};
    bool done = output_open(&out, option_value(arguments, &option_out), problem) &&
                output_open(&page, option_value(arguments, &option_report), problem);
    FILE *text = out.stream == stdout || page.stream == stdout ? NULL : stdout;

    request.sent_frames = out.stream;
    done = done && replay_with_views(request, text, option_given(arguments, &option_json),
                                     page.stream, problem);
    done = output_close(&out, done, problem);
    return output_close(&page, done, problem);
}

static enum exit_status replay(const struct arguments *arguments, struct problem *problem)
{
    const char *tail = option_value(arguments, &option_tail);
    const char *nvm = option_value(arguments, &option_nvm);
    struct fault_memory memory;
    struct replay_request request = {
        .memory = nvm != NULL ? &memory : NULL,
        .log.path = operands(arguments).items[0],
        .log.iface = option_value(arguments, &option_iface),
        .log.strict = option_given(arguments, &option_strict),
    };

    if (tail != NULL && !parse_duration(tail, &request.tail_us, problem)) {
        return exit_status_of(fail_in(problem, option_tail.name, 0), problem);
    }
    if (nvm != NULL && !nvm_read(nvm, &memory, problem)) {
        return exit_status_of(false, problem);
    }
    struct setup_request setup_request = setup_request_from(arguments);
    struct setup *setup = setup_load(&setup_request, problem);

    if (setup == NULL) {
        return exit_status_of(false, problem);
    }
    request.setup = setup;

    struct recorded_steps steps;
    bool done = recorded_steps_load(request.log.path, setup, &steps, problem);

    if (steps.path != NULL) {
        request.steps = &steps;
        request.memory = nvm == NULL && steps.has_memory ? &steps.memory : request.memory;
    }
    done = done && check_outputs(arguments, setup, steps.path, problem) &&
           replay_to_files(arguments, request, problem);
    recorded_steps_clear(&steps);
    setup_free(setup);
    return exit_status_of(done, problem);
}

const struct command command_replay = {
    .name = "replay",
    .operand = "LOG",
    .summary = "Run a log through the node, and print what the fan would have done",
    .details = "LOG is anything that candump prints with timestamps, Vector ASC, PEAK TRC or\n"
               "SavvyCAN CSV, plain or gzip. \"-\" is standard input.\n",
    .examples = "  fanecu replay examples/drive.log --report drive.html\n"
                "  fanecu replay car.asc --dbc car.dbc --input CoolantTemp=EMS2.TEMP_ENG\n"
                "  fanecu replay recording.log --out -\n",
    .options =
        (const struct cli_option *const[]){&option_out, &option_report, &option_tail, &option_iface,
                                           &option_strict, &option_nvm, &option_fault, NULL},
    .builds_node = true,
    .run = replay,
};
