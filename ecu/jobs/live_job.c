#include "jobs/live_job.h"

#include "base/units.h"
#include "options/output_file.h"
#include "options/shared_options.h"
#include "setup/map/notices.h"
#include "views/narrator.h"
#include "views/panel/panel.h"
#include "views/timeline.h"

#define SPEED_MIN 0.01
#define SPEED_MAX 1e6

bool read_speed(const struct arguments *arguments, const struct cli_option *option, double *speed,
                struct problem *problem)
{
    const char *text = option_value(arguments, option);

    if (text != NULL && !parse_number(text, speed, problem)) {
        return fail_in(problem, option->name, 0);
    }
    return text == NULL || (*speed >= SPEED_MIN && *speed <= SPEED_MAX) ||
           fail(problem, "--speed must be from %g to %.0f, not %s", SPEED_MIN, SPEED_MAX, text);
}

static void tell_notice(void *bench, int64_t time_us, const struct rx_notice *notice)
{
    g_autofree char *text = notice_text(&((const struct bench *)bench)->setup->node, notice);

    (void)time_us;
    tell_user("warning: %s", text);
}

static bool run_with_views(const struct arguments *arguments, struct live *live, enum script script,
                           struct problem *problem)
{
    struct bench *bench = &live->bench;
    const char *address = option_value(arguments, &option_http);
    FILE *stream = async_writer_stream(live->timeline);
    bool json = option_given(arguments, &option_json);
    struct drive drive;
    struct narrator narrator;
    struct timeline timeline;

    if (script != NO_CAR) {
        bench_start_script(bench, &drive, script == DRIVE_IN_LOOPS);
        narrator_attach(&narrator, bench, stream, json);
    } else {
        warn_of_cut_off_inputs(&bench->setup->bindings, &bench->setup->node);
    }
    node_add_observer(bench->node, (struct node_observer){bench, .noticed = tell_notice});
    node_add_observer(bench->node, timeline_start(&timeline, &bench->setup->node, stream, json));

    struct http_server *panel = address != NULL ? panel_open(address, bench, problem) : NULL;
    bool done = (address == NULL || panel != NULL) && live_begin(live, problem);

    if (done) {
        live_run_until(live, NEVER_US);
    }
    g_clear_pointer(&panel, http_server_stop);
    return done;
}

enum exit_status run_live(const struct arguments *arguments, struct live_request request,
                          const struct cli_option *nvm_option, enum script script,
                          struct problem *problem)
{
    make_stderr_async();

    const struct cli_option *const other_files[] = {nvm_option, NULL};
    struct setup_request setup_request = setup_request_from(arguments);

    setup_request.is_live = true;
    struct setup *setup = setup_load(&setup_request, problem);
    bool done = setup != NULL &&
                check_output_option(arguments, &option_record, setup, other_files, problem);

    request.port.node = setup;
    request.launch.faults = done ? setup->faults : (struct fault_list){0};
    request.record_path = option_value(arguments, &option_record);

    struct live *live = done ? live_open(&request, problem) : NULL;

    done = live != NULL && run_with_views(arguments, live, script, problem);
    if (live != NULL) {
        done &= live_close(live, problem);
    }
    setup_free(setup);
    return exit_status_of(done, problem);
}
