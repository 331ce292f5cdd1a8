#include <string.h>

#include "base/escape.h"
#include "formats/nvm/image.h"
#include "jobs/replay_job.h"
#include "views/summary_rows.h"
#include "views/timeline.h"

struct drive_run {
    struct replay_job *job;
    struct text_list logs;
    char *name;
    const struct setup *setup;
    struct setup *widened;       /* the job's, with rows for the codes of a recorded memory */
    struct fault_memory memory;  /* that one */
    struct recorded_steps steps; /* the latest that a log came with */
    struct live *live;
    struct replay *replay;
    struct timeline timeline;
    struct timeline csv;
    struct replay_statistics statistics;
    struct fan_comparison comparison;
};

static void add_observer(struct replay_request *request, struct node_observer observer)
{
    request->observers[request->observer_count++] = observer;
}

static void attach_views(struct drive_run *run, struct replay_request *request)
{
    struct replay_job *job = run->job;
    const struct node_setup *node = &run->setup->node;
    FILE *csv = job->files[FILE_CSV].stream;

    if (job->text != NULL && !job->options.each) {
        FILE *stream = run->live != NULL ? async_writer_stream(run->live->timeline) : job->text;

        add_observer(request, timeline_start(&run->timeline, node, stream, job->options.json));
        run->timeline.watch.from_us = request->from_us;
    }
    if (csv != NULL && !job->options.each) {
        add_observer(request, timeline_start_csv(&run->csv, node, csv));
        run->csv.watch.from_us = request->from_us;
    }
    if (job->compared.text != NULL) {
        request->comparison = &run->comparison;
        add_observer(request,
                     comparison_start(&run->comparison, &job->compared, node, request->from_us));
    }
    if (job->report != NULL) {
        add_observer(request, report_begin_replay(job->report, run->setup, request->from_us));
    }
}

/* A recording's take the place of an earlier recording's. */
static struct fault_list launch_faults(const struct drive_run *run)
{
    return run->steps.path != NULL ? recorded_launch_faults(&run->steps) : run->setup->faults;
}

static bool take_recorded_memory(struct drive_run *run, const GByteArray *image,
                                 struct problem *problem)
{
    run->setup = run->widened = g_memdup2(run->setup, sizeof *run->setup);
    return image_decode(image->data, image->len, &run->widened->node.profile, &run->memory,
                        problem);
}

/* With the first log's steps, which may say how the node was launched. */
static bool launch(struct drive_run *run, const struct recorded_steps *steps,
                   struct problem *problem)
{
    struct replay_job *job = run->job;
    struct replay_request request = job->options.request;

    if (steps->memory != NULL && !take_recorded_memory(run, steps->memory, problem)) {
        return false;
    }
    request.setup = run->setup;
    request.statistics = &run->statistics;
    request.ids = &job->ids;
    request.sent_frames = job->files[FILE_OUT].stream;
    request.launch.faults = launch_faults(run);
    request.launch.memory = job->options.nvm != NULL ? &job->memory
                            : steps->memory != NULL  ? &run->memory
                                                     : NULL;
    if (job->options.bus != NULL) {
        struct live_request live = {
            .port = {.bus = job->options.bus,
                     .node = run->setup,
                     .speed = job->options.speed,
                     .lossless = true},
            .launch = request.launch,
        };

        request.live = run->live = live_open(&live, problem);
        if (run->live == NULL || !live_begin(run->live, problem)) {
            return false;
        }
    }
    attach_views(run, &request);
    run->replay = replay_new(&request);
    return true;
}

static struct log_reader *open_log(struct replay_job *job, const char *path,
                                   struct problem *problem)
{
    struct log_request request = job->options.log;

    if (path == job->waiting_path) {
        job->waiting_path = NULL;
        *problem = job->first_problem;
        return g_steal_pointer(&job->first_reader);
    }
    request.path = path;
    return log_open(&request, problem);
}

static bool bind_log(const struct replay_job *job, struct log_reader *reader,
                     struct problem *problem)
{
    if (!job->reads_tables) {
        return true;
    }
    log_bind_columns(reader, job->columns);
    return log_is_table(reader) ||
           fail_at(problem, log_position(reader)->name, 0,
                   "it is no table of values, as the first log is; replay it apart");
}

static bool play_log(struct drive_run *run, size_t place, bool is_again, struct problem *problem)
{
    const char *path = run->logs.items[place];
    struct replay_log log = {.reader = open_log(run->job, path, problem),
                             .more_follow = place + 1 < run->logs.count,
                             .starts_loop = place == 0 && is_again};
    struct recorded_steps steps = {0};
    bool done = log.reader != NULL && bind_log(run->job, log.reader, problem) &&
                recorded_steps_load(path, run->job->setup, &steps, problem);

    if (steps.path != NULL) {
        recorded_steps_clear(&run->steps);
        run->steps = steps;
        log.steps = &run->steps;
    }
    done = done && (run->replay != NULL || launch(run, &run->steps, problem)) &&
           replay_play(run->replay, log, problem);
    log_close(log.reader);
    return done;
}

static bool play_logs(struct drive_run *run, struct problem *problem)
{
    for (bool is_again = false;; is_again = true) {
        int64_t began_us = is_again ? replay_now_us(run->replay) : 0;

        for (size_t place = 0; place < run->logs.count; place++) {
            if (!play_log(run, place, is_again, problem)) {
                return false;
            }
            if (replay_is_over(run->replay)) {
                break;
            }
        }
        if (!run->job->options.loops || replay_is_over(run->replay)) {
            return replay_finish(run->replay, run->name, problem);
        }
        if (replay_now_us(run->replay) == began_us) {
            return fail_at(problem, run->name, 0, "no time passes in it, so it cannot --loop");
        }
    }
}

static void print_result(const struct replay_job *job, struct summary_row row)
{
    if (job->options.json) {
        print_json_line(job->text, job->options.each
                                       ? row_json(row)
                                       : json_pack("{so}", "summary", summary_json(row.summary)));
    } else if (job->options.each) {
        print_row(job->text, row, job->compared.text != NULL);
    } else {
        print_summary(job->text, row.summary);
    }
}

static void announce(struct replay_job *job, struct summary_row row, int64_t took_us)
{
    const struct fail_on *rules = &job->options.fail_on;
    const char *failure = row.summary != NULL ? row.summary->failure : row.error;

    job->failed_count += failure != NULL;
    if (job->text != NULL) {
        print_result(job, row);
    }
    if (job->options.each && job->files[FILE_CSV].stream != NULL) {
        print_csv_row(job->files[FILE_CSV].stream, row, job->settings);
    }
    if (job->junit != NULL) {
        const char *type = row.summary != NULL ? "expectation" : "input";

        junit_add(job->junit, &(struct junit_case){job->setup->vehicle.name, row.log, took_us,
                                                   failure != NULL ? type : NULL, failure, failure,
                                                   .output = NULL});
    }
    if (job->report != NULL) {
        report_end_replay(job->report, row, rules->dtc || rules->mismatch, job->warnings);
    }
    if (row.summary == NULL) {
        tell_user("%s", row.error);
    } else if (failure != NULL && job->text == NULL) {
        tell_user("%s: %s", row.log, failure);
    }
}

static void sum_up(struct drive_run *run, int64_t took_us)
{
    struct replay_job *job = run->job;
    const struct fan_comparison *comparison =
        run->comparison.readings > 0 ? &run->comparison : NULL;
    g_autofree char *failure = fail_on_judge(&job->options.fail_on, &run->statistics, comparison);
    struct summary summary = {.setup = run->setup,
                              .faults = launch_faults(run),
                              .statistics = &run->statistics,
                              .comparison = comparison,
                              .has_window = job->options.has_window,
                              .failure = failure};

    announce(job, (struct summary_row){run->name, &summary, NULL}, took_us);
}

static char *name_of(struct text_list logs)
{
    const char *first = strcmp(logs.items[0], "-") == 0 ? "standard input" : logs.items[0];

    return logs.count == 1 ? g_strdup(first)
                           : g_strdup_printf("%s and %zu more", first, logs.count - 1);
}

bool replay_drive(struct replay_job *job, struct text_list logs, struct problem *problem)
{
    int64_t started_us = g_get_monotonic_time();
    g_autofree char *name = name_of(logs);
    struct drive_run run = {.job = job, .logs = logs, .name = name, .setup = job->setup};
    bool done = play_logs(&run, problem);

    if (run.live != NULL) {
        done &= live_close(run.live, problem);
    }
    int64_t took_us = g_get_monotonic_time() - started_us;

    if (done) {
        sum_up(&run, took_us);
    } else if (job->options.each) {
        announce(job, (struct summary_row){name, NULL, problem->text}, took_us);
    }
    g_free(run.replay);
    g_free(run.widened);
    replay_statistics_clear(&run.statistics);
    comparison_clear(&run.comparison);
    recorded_steps_clear(&run.steps);
    return done || job->options.each;
}
