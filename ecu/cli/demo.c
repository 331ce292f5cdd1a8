#include "base/units.h"
#include "bench/car_feed.h"
#include "bench/live.h"
#include "cli/output_file.h"
#include "cli/shared_options.h"
#include "views/narrator.h"
#include "views/panel/panel.h"

#define DEFAULT_SPEED 75.0
#define WATCHABLE_SPEED 10.0
#define SPEED_MIN 0.01
#define SPEED_MAX 1e6

static const struct cli_option option_on = {"--on", "BUS",
                                            "put car and node on a bus, in real time", false};
static const struct cli_option option_speed = {
    "--speed", "N", "play N times as fast as life (default 75; 10 with --http)", false};
static const struct cli_option option_loop = {"--loop", NULL, "drive on until stopped", false};

struct demo {
    struct live *live;
    struct tx_scheduler restbus;
    struct car_feed feed;
    struct drive drive;
    struct narrator narrator;
};

/* It observes ahead of the timeline, so the first phase is named above the node's first line. */
static void on_change(void *context, int64_t time_us, const struct status *status)
{
    struct demo *demo = context;

    (void)status;
    narrate(&demo->narrator, live_timeline_stream(demo->live), time_us);
}

static int64_t demo_deadline_us(void *context)
{
    const struct demo *demo = context;

    return demo->restbus.deadline_us < demo->feed.due_us ? demo->restbus.deadline_us
                                                         : demo->feed.due_us;
}

static void demo_step(void *context, int64_t time_us)
{
    struct demo *demo = context;
    const int32_t *outputs = live_node(demo->live)->control.status.outputs;
    struct frame frame;

    if (time_us >= demo->feed.due_us) {
        drive_step(&demo->drive, &demo->feed.car, outputs);
        car_feed_step(&demo->feed, outputs);
    }
    narrate(&demo->narrator, live_timeline_stream(demo->live), time_us);
    while (tx_poll(&demo->restbus, time_us, &frame)) {
        live_inject(demo->live, &frame);
    }
    if (demo->drive.phase == DRIVE_OVER) {
        live_stop(demo->live);
    }
}

static bool read_speed(const struct arguments *arguments, double *speed, struct problem *problem)
{
    const char *text = option_value(arguments, &option_speed);
    bool on_bus = option_given(arguments, &option_on);

    if (text == NULL) {
        *speed = option_given(arguments, &option_http) ? WATCHABLE_SPEED : DEFAULT_SPEED;
        *speed = on_bus ? 1 : *speed;
        return true;
    }
    if (!parse_number(text, speed, problem)) {
        return fail_in(problem, option_speed.name, 0);
    }
    if (*speed < SPEED_MIN || *speed > SPEED_MAX) {
        return fail(problem, "--speed must be from %g to %.0f, not %s", SPEED_MIN, SPEED_MAX, text);
    }
    return !on_bus || *speed == 1 ||
           fail(problem, "--on runs in real time, as the other nodes do; leave out --speed");
}

static bool play(const struct arguments *arguments, const struct live_request *request,
                 struct live *live, struct problem *problem)
{
    const struct setup *setup = request->setup;
    const char *address = option_value(arguments, &option_http);
    struct demo demo = {
        .live = live,
        .narrator = {&setup->vehicle, &demo.feed.car, &demo.drive, .json = request->json}};
    struct live_peer peer = {&demo, demo_deadline_us, demo_step};
    struct panel *panel = NULL;

    node_add_observer(live_node(live), (struct node_observer){&demo, .changed = on_change});
    tx_start(&demo.restbus, &setup->node.table, SENT_BY_RESTBUS);
    car_feed_start(&demo.feed, &setup->node.profile, &demo.restbus, 0);
    drive_start(&demo.drive, &demo.feed.car,
                option_given(arguments, &option_loop) || address != NULL);
    if (address != NULL) {
        panel = panel_open(
            address, (struct panel_subject){live, setup, &demo.feed.car, &demo.drive}, problem);
        if (panel == NULL) {
            return false;
        }
    }
    bool done = live_run(live, &peer, problem);

    panel_close(panel);
    return done;
}

static enum exit_status demo(const struct arguments *arguments, struct problem *problem)
{
    struct setup_request setup_request = setup_request_from(arguments);
    struct live_request request = {
        .bus = option_value(arguments, &option_on),
        .record_path = option_value(arguments, &option_record),
        .json = option_given(arguments, &option_json),
    };

    if (!read_speed(arguments, &request.speed, problem)) {
        return EXIT_BAD_INPUT;
    }
    struct setup *setup = setup_load(&setup_request, problem);

    if (setup == NULL) {
        return exit_status_of(false, problem);
    }
    request.setup = setup;

    const struct cli_option *const no_other_files[] = {NULL};
    bool safe = check_output_option(arguments, &option_record, setup, no_other_files, problem);
    struct live *live = safe ? live_open(&request, problem) : NULL;
    bool done = live != NULL && play(arguments, &request, live, problem);

    if (live != NULL) {
        live_free(live);
    }
    setup_free(setup);
    return exit_status_of(done, problem);
}

static const struct cli_option *const options[] = {
    &option_on, &option_speed, &option_loop, &option_record, &option_http, &option_fault, NULL,
};

const struct command command_demo = {
    .name = "demo",
    .summary = "Watch the node cool a simulated car; it needs no bus",
    .details = "The drive shows warm-up, hot idle, A/C, highway, and a sensor failure with its\n"
               "recovery. The car is illustrative. With --http the drive goes on until stopped.\n",
    .examples = "  fanecu demo\n"
                "  fanecu demo --profile my-car.ini --http 8080\n"
                "  fanecu demo --fault Fan1=failed\n"
                "  fanecu demo --on can0 --loop\n",
    .options = options,
    .builds_node = true,
    .run = demo,
};
