#include "jobs/live_job.h"

#include "base/units.h"
#include "bench/programs.h"
#include "bench/seen_fans.h"
#include "options/lineup_options.h"
#include "options/output_file.h"
#include "options/shared_options.h"
#include "scenario/reader.h"
#include "setup/map/notices.h"
#include "views/narrator.h"
#include "views/panel/panel.h"
#include "views/program_timeline.h"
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

static bool need_seen_fan(const struct bench *bench, struct problem *problem)
{
    size_t source = fan_speed_source(&bench->monitor);

    if (source == OUTPUTS_MAX) {
        return fail(problem, "the car needs your program's fan; bind Fan1Speed, FanDuty, FanLevel "
                             "or Relay1 with --output or --map");
    }
    if (source != OUTPUT_FAN1_SPEED) {
        tell_user("no frame carries Fan1Speed, so the car's fan follows %s",
                  output_infos[source].name);
    }
    return true;
}

static void warn_of_unheard_ecu(const struct bus_monitor *monitor)
{
    if (monitor->last_message != NULL && monitor->last_frame_us < 0) {
        tell_user("warning: your program never sent %s, so none of its outputs was seen; describe "
                  "its frames with --map",
                  monitor->last_message->name);
    }
}

struct views {
    struct drive drive;
    struct narrator narrator;
    struct timeline timeline;
    struct program_timeline program_timeline;
};

static void attach_views(struct views *views, struct live *live, enum script script, bool json)
{
    struct bench *bench = &live->bench;
    FILE *stream = async_writer_stream(live->timeline);

    if (script != NO_CAR) {
        bench_start_script(bench, &views->drive, script == DRIVE_IN_LOOPS);
        narrator_attach(&views->narrator, bench, stream, json);
    } else if (bench->node != NULL) {
        tell_of_own_sensors(&bench->setup->bindings, &bench->setup->node);
    }
    if (bench->node != NULL) {
        node_add_observer(bench->node, (struct node_observer){bench, .noticed = tell_notice});
        node_add_observer(bench->node,
                          timeline_start(&views->timeline, &bench->setup->node, stream, json));
    }
    program_timeline_attach(&views->program_timeline, bench, stream, json);
}

static bool run_with_panel(struct live *live, const char *address, struct problem *problem)
{
    struct http_server *panel = address != NULL ? panel_open(address, &live->bench, problem) : NULL;
    bool done = (address == NULL || panel != NULL) && live_begin(live, problem);

    if (done) {
        live_run_until(live, NEVER_US);
    }
    g_clear_pointer(&panel, http_server_stop);
    return done;
}

static bool run_with_views(const struct arguments *arguments, struct live *live,
                           const struct lineup *lineup, enum script script, struct problem *problem)
{
    struct bench *bench = &live->bench;
    struct views views;
    struct problem unheard;

    if (script != NO_CAR && bench->node == NULL && !need_seen_fan(bench, problem)) {
        return false;
    }
    attach_views(&views, live, script, option_given(arguments, &option_json));

    bool done = bench_seat(bench, lineup, problem) &&
                run_with_panel(live, option_value(arguments, &option_http), problem);

    if (done && bench->node == NULL) {
        warn_of_unheard_ecu(&bench->monitor);
    }
    return bench_unseat(bench, done ? problem : &unheard) && done;
}

static bool check_lineup(const struct lineup *lineup, const struct live_request *request,
                         struct problem *problem)
{
    const struct setup *setup = request->port.node;
    const struct step_reader reader = {.setup = setup, .lineup = *lineup};

    for (size_t i = 0; i < setup->faults.count; i++) {
        if (!need_way_to_fault(&reader, &setup->faults.items[i], "such a --fault", problem)) {
            return false;
        }
    }
    return (request->nvm_path == NULL || need_own_node(&reader, "--nvm", problem)) &&
           programs_check(lineup, problem);
}

enum exit_status run_live(const struct arguments *arguments, struct live_request request,
                          const struct cli_option *nvm_option, enum script script,
                          struct problem *problem)
{
    make_stderr_async();

    const struct cli_option *const other_files[] = {nvm_option, NULL};
    struct setup_request setup_request = setup_request_from(arguments);
    struct lineup lineup;

    if (!lineup_from(arguments, NULL, &lineup, problem)) {
        return EXIT_BAD_INPUT;
    }
    setup_request.is_live = true;
    struct setup *setup = setup_load(&setup_request, problem);

    request.port.node = setup;

    bool done = setup != NULL && check_lineup(&lineup, &request, problem) &&
                check_output_option(arguments, &option_record, setup, other_files, problem);

    request.port.hears_all = lineup_has_programs(&lineup);
    request.without_node = lineup_has_dut(&lineup);
    request.launch.faults = done ? setup->faults : (struct fault_list){0};
    request.record_path = option_value(arguments, &option_record);

    struct live *live = done ? live_open(&request, problem) : NULL;

    done = live != NULL && run_with_views(arguments, live, &lineup, script, problem);

    bool crashed = done && bench_is_halted(&live->bench);
    g_autofree char *crash =
        !crashed ? NULL
                 : g_strdup_printf("at %.3f s: %s", in_seconds(live->bench.halt.time_us),
                                   live->bench.halt.cause);

    if (live != NULL) {
        done &= live_close(live, problem);
    }
    setup_free(setup);
    if (crashed) {
        tell_user("%s", crash);
    }
    return done && crashed ? EXIT_SCENARIO_FAILED : exit_status_of(done, problem);
}
