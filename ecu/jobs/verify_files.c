#include "jobs/verify_files.h"

#include <math.h>
#include <string.h>

#include "base/wording.h"
#include "options/output_file.h"
#include "replay/replay.h"
#include "verify/results.h"
#include "verify/script.h"
#include "views/report/report.h"

#define DRIVE_MAX_US (US_PER_S * 3600 * 100)
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_."

static bool replay_into(struct log_reader *reader, const struct setup *setup,
                        struct logged_drive *drive, const char *path, struct problem *problem)
{
    g_autofree struct id_statistics *ids = g_new0(struct id_statistics, 1);
    struct replay_statistics statistics = {0};
    struct replay_request request = {.setup = setup,
                                     .to_us = NEVER_US,
                                     .statistics = &statistics,
                                     .ids = ids,
                                     .observers = {logged_drive_start(drive, path)},
                                     .observer_count = 1};

    id_statistics_start(ids, &setup->node, NULL);
    g_autofree struct replay *replay = replay_new(&request);
    bool done = replay_play(replay, (struct replay_log){.reader = reader}, problem) &&
                replay_finish(replay, path, problem);

    replay_statistics_clear(&statistics);
    id_statistics_free(ids);
    if (done && drive->length_us > DRIVE_MAX_US) {
        return fail_at(problem, path, 0, "it spans %s, and verify drives logs of up to 100 h",
                       duration_text(drive->length_us).text);
    }
    return done && (drive->readings->len > 0 ||
                    fail_at(problem, path, 0,
                            "it holds no valid reading of an input; \"fanecu replay\" with the "
                            "same options says what it does hold"));
}

static bool replay_table_into(struct log_reader *reader, const struct setup_request *options,
                              struct logged_drive *drive, const char *path, struct problem *problem)
{
    struct setup_request request = {
        .profile = options->profile,
        .settings = options->settings,
        .binding = {.inputs = options->binding.inputs, .from_table = true}};
    struct setup *setup = setup_load(&request, problem);
    struct table_column columns[TABLE_COLUMN_COUNT] = {0};

    if (setup == NULL) {
        return false;
    }
    memcpy(columns, setup->bindings.columns, sizeof setup->bindings.columns);
    log_bind_columns(reader, columns);
    bool done = replay_into(reader, setup, drive, path, problem);

    setup_free(setup);
    return done;
}

bool read_logged_drive(struct log_reader *reader, const struct setup_request *options,
                       const struct setup *setup, struct logged_drive *drive,
                       struct problem *problem)
{
    const char *path = log_position(reader)->name;

    return log_is_table(reader) ? replay_table_into(reader, options, drive, path, problem)
                                : replay_into(reader, setup, drive, path, problem);
}

static void write_comment(FILE *stream, const char *label, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');

    fprintf(stream, "# %s%s\n", label, line);
}

static bool save_scenario(struct verification *verification, const struct check *check,
                          unsigned place, const char *folder, struct problem *problem)
{
    g_autofree char *stem = g_strcanon(g_strdup(check->name), NAME_CHARACTERS, '_');
    g_autofree char *path = place == 0
                                ? g_strdup_printf("%s/%s.scenario", folder, stem)
                                : g_strdup_printf("%s/%s-%u.scenario", folder, stem, place + 1);
    g_autofree char *script =
        script_of(&verification->inquiry, check, check->exhibits->pdata[place]);
    struct output_file file = {0};
    bool done = output_open(&file, path, problem);

    if (done) {
        write_comment(file.stream, "", check->name);
        write_comment(file.stream, "The profile: ", check->expected);
        if (check->verdict == CHECK_DIFFERS) {
            write_comment(file.stream, "The ECU, which these steps follow: ", check->measured);
        }
        fputs(script, file.stream);
    }
    return output_close(&file, done, problem);
}

bool save_scenarios(struct verification *verification, const char *folder, struct problem *problem)
{
    for (size_t i = 0; i < verification->checks->len; i++) {
        const struct check *check = verification->checks->pdata[i];

        for (unsigned place = 0; place < check->exhibits->len; place++) {
            if (!save_scenario(verification, check, place, folder, problem)) {
                return false;
            }
        }
    }
    return true;
}

static void plot_failure(struct verification *verification, const struct check *check,
                         struct report *report)
{
    struct inquiry *inquiry = &verification->inquiry;
    const struct exhibit *exhibit = check->exhibits->pdata[0];
    const struct response *response = exhibit->run->response;
    struct difference difference =
        inquiry_difference(inquiry, &exhibit->block, exhibit->experiment, exhibit->run);
    unsigned gauge = difference.counts && difference.gauge != CODES_CHANNEL
                         ? difference.gauge
                         : inquiry->access.main_gauge;
    g_autofree char *remarks = describe_failed_check(verification, check);

    model_show(inquiry->model, &exhibit->block, exhibit->experiment,
               report_begin_run(report, inquiry->access.setup, check->name));
    for (size_t i = 0; i < response->edges[gauge]->len; i++) {
        struct edge edge = edge_at(response, gauge, i);

        report_take_dut_output(report, gauge, edge.time_us,
                               edge.reading < NO_FRAME ? (double)edge.reading : NAN);
    }
    report_end_run(report, experiment_length_us(exhibit->experiment), RUN_FAILED, remarks);
}

void write_checks_report(struct verification *verification, FILE *stream)
{
    g_autofree char *title =
        g_strconcat("fanecu verify: ", verification->inquiry.vehicle->name, NULL);
    g_autofree char *summary = checks_summary(verification);
    struct report *report = report_create(title);

    for (size_t i = 0; i < verification->checks->len; i++) {
        const struct check *check = verification->checks->pdata[i];

        report_add_check(report,
                         (struct report_check){check_verdict_word(check->verdict), check->name,
                                               check->expected, check->measured});
        if (check->verdict == CHECK_FAIL && check->exhibits->len > 0) {
            plot_failure(verification, check, report);
        }
    }
    report_set_summary(report, summary);
    report_write(report, stream);
    report_free(report);
}
