#include <glib.h>

#include "base/escape.h"
#include "options/lineup_options.h"
#include "options/output_file.h"
#include "options/shared_options.h"
#include "scenario/results.h"
#include "scenario/suite.h"
#include "views/report/report.h"

static const struct cli_option option_on = {
    "--on", "BUS", "play in real time; resets the ECU and clears its codes", false};

static const struct cli_option *const test_options[] = {
    &option_junit,     &option_report, &option_on,      &option_with_ecu,
    &option_tolerance, &option_fault,  PROGRAM_OPTIONS, NULL};
static const struct cli_option *const output_options[] = {&option_junit, &option_report, NULL};

struct job {
    const struct arguments *arguments;
    const char *bus; /* NULL for virtual time */
    struct scenario_request request;
    GPtrArray *scenarios;
    struct suite_totals totals;
    struct output_file junit_file;
    struct output_file report_file;
    struct junit *junit; /* these two are NULL unless they are asked for */
    struct report *report;
    FILE *stream; /* for the results */
};

static bool check_output(struct job *job, const struct cli_option *option, struct problem *problem)
{
    /* Every scenario has the same DBC files and map. */
    const struct setup *setup =
        scenario_setup(job->scenarios->pdata[0], &job->request.setups, problem);
    bool safe = setup != NULL &&
                check_output_option(job->arguments, option, setup, output_options, problem);

    /* The operands name neither the files in a folder nor those that a scenario names. */
    for (size_t i = 0; safe && i < job->scenarios->len; i++) {
        const struct scenario *scenario = job->scenarios->pdata[i];
        const char *inputs[] = {scenario->path, scenario->profile};
        struct text_list included = {(void *)scenario->included->pdata, scenario->included->len};

        safe = check_output_spares(job->arguments, option,
                                   (struct text_list){inputs, G_N_ELEMENTS(inputs)}, problem) &&
               check_output_spares(job->arguments, option, included, problem);
    }
    return safe && check_output_is_markup(job->arguments, option, problem);
}

static bool open_outputs(struct job *job, struct problem *problem)
{
    const struct arguments *arguments = job->arguments;

    if (!check_output(job, &option_junit, problem) || !check_output(job, &option_report, problem) ||
        !output_open(&job->junit_file, option_value(arguments, &option_junit), problem) ||
        !output_open(&job->report_file, option_value(arguments, &option_report), problem)) {
        return false;
    }
    job->stream = stream_for_results(&job->junit_file, &job->report_file, job->bus, problem);
    return job->stream != NULL;
}

static void announce(struct job *job, const struct outcome *outcome)
{
    bool passed = outcome->failed_step == NULL;
    g_autofree char *remarks = outcome_remarks(outcome);

    job->totals.passed += passed;
    job->totals.failed += !passed;
    job->totals.took_us += outcome->took_us;
    if (job->report != NULL) {
        report_end_run(job->report, outcome->ended_us, passed ? RUN_PASSED : RUN_FAILED,
                       remarks[0] != '\0' ? remarks : NULL);
    }
    if (job->junit != NULL) {
        junit_add_outcome(job->junit, outcome);
    }
    if (option_given(job->arguments, &option_json)) {
        print_json_line(job->stream, outcome_json(outcome));
    } else {
        print_outcome(job->stream, outcome);
    }
    fflush(job->stream);
}

static bool play(struct job *job, const struct scenario *scenario, struct rig *rig,
                 struct problem *problem)
{
    struct outcome outcome;
    const struct setup *setup = scenario_setup(scenario, &job->request.setups, problem);
    struct node_observer observer = {0};

    if (setup == NULL) {
        return false;
    }
    if (job->report != NULL) {
        observer = report_begin_run(job->report, setup, scenario->path);
    }
    if (!scenario_play(scenario, setup, rig, job->report != NULL ? &observer : NULL, &outcome,
                       problem)) {
        return false;
    }
    announce(job, &outcome);
    outcome_clear(&outcome);
    return true;
}

static bool play_all(struct job *job, struct problem *problem)
{
    struct rig *rig = rig_open(&job->request.lineup, problem);
    bool played = rig != NULL;

    if (played && !option_given(job->arguments, &option_json) && job->stream == stdout) {
        rig_show_codes_on(rig, stdout);
    }
    for (size_t i = 0; played && i < job->scenarios->len; i++) {
        played = play(job, job->scenarios->pdata[i], rig, problem);
    }
    return rig != NULL && rig_close(rig, problem) && played;
}

static void sum_up(const struct job *job)
{
    if (option_given(job->arguments, &option_json)) {
        print_json_line(job->stream, totals_json(&job->totals));
    } else {
        print_totals(job->stream, &job->totals);
    }
    if (job->junit != NULL) {
        junit_write(job->junit, job->junit_file.stream);
    }
    if (job->report != NULL) {
        report_write(job->report, job->report_file.stream);
    }
}

static enum exit_status test(const struct arguments *arguments, struct problem *problem)
{
    struct job job = {.arguments = arguments, .bus = option_value(arguments, &option_on)};

    job.request.setups.options = setup_request_from(arguments);
    if (!lineup_from(arguments, job.bus, &job.request.lineup, problem)) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(GPtrArray) scenarios = job.scenarios =
        suite_load(operands(arguments), &job.request, problem);
    bool done = scenarios != NULL && open_outputs(&job, problem);

    if (done) {
        job.junit = job.junit_file.stream != NULL ? junit_new() : NULL;
        job.report = job.report_file.stream != NULL ? report_create("Scenarios") : NULL;
        done = play_all(&job, problem);
    }
    if (done) {
        sum_up(&job);
    }
    done = output_close(&job.junit_file, done, problem);
    done = output_close(&job.report_file, done, problem);
    report_free(job.report);
    junit_free(job.junit);
    setups_clear(&job.request.setups);
    return done && job.totals.failed > 0 ? EXIT_SCENARIO_FAILED : exit_status_of(done, problem);
}

const struct command command_test = {
    .name = "test",
    .operand = "SCENARIO...",
    .summary = "Run scenario files, or folders of them, in virtual time or on a bus",
    .details =
        "A scenario has one step a line:\n"
        "  profile " FANECU_DEFAULT_PROFILE "\n"
        "  set CoolantTemp = 90 degC and VehicleSpeed = 0 and AcRequest = off\n"
        "  ramp CoolantTemp to 107 over 2 min expecting FanLevel = off\n"
        "  set CoolantTemp = 108\n"
        "  expect FanLevel = high and Relay1 = on within 100 ms\n"
        "  request 01 05 expecting 41 05 94\n"
        "  fault G200 = lifted\n"
        "  expect Fan1Speed = 0 for 10 s\n"
        "The other steps are calibrate, include, wait, stop, send, key, drive, repair, unplug,\n"
        "plug, jumper and clear codes. set and expect take any MESSAGE.SIGNAL of the DBC too.\n"
        "--profile and --set win over the file's own lines.\n"
        "\n"
        "Before each scenario, --on prints the ECU's codes, resets it and clears them (UDS\n"
        "11 01 and 14); --no-diag skips all that. With --with-ecu our node is the ECU.\n",
    .examples = "  fanecu test examples/hot-idle.scenario\n"
                "  fanecu test tests/scenarios --junit results.xml --report results.html\n"
                "  fanecu test examples/hot-idle.scenario --on vcan0\n",
    .options = test_options,
    .builds_node = true,
    .run = test,
};
