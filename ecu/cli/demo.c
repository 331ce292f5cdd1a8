#include "jobs/live_job.h"
#include "options/lineup_options.h"
#include "options/shared_options.h"

#define DEFAULT_SPEED 75.0
#define WATCHABLE_SPEED 10.0

static const struct cli_option option_on = {"--on", "BUS",
                                            "put car and node on a bus, in real time", false};
static const struct cli_option option_speed = {
    "--speed", "N", "play N times as fast as life (default 75; 10 with --http)", false};
static const struct cli_option option_loop = {"--loop", NULL, "drive on until stopped", false};

static bool choose_speed(const struct arguments *arguments, double *speed, struct problem *problem)
{
    bool on_bus = option_given(arguments, &option_on);

    *speed = option_given(arguments, &option_http) ? WATCHABLE_SPEED : DEFAULT_SPEED;
    *speed = on_bus ? 1 : *speed;
    return read_speed(arguments, &option_speed, speed, problem) &&
           (!on_bus || *speed == 1 ||
            fail(problem, "--on runs in real time, as the other nodes do; leave out --speed"));
}

static enum exit_status demo(const struct arguments *arguments, struct problem *problem)
{
    struct live_request request = {.port.bus = option_value(arguments, &option_on)};
    bool loops = option_given(arguments, &option_loop) || option_given(arguments, &option_http);

    if (!choose_speed(arguments, &request.port.speed, problem)) {
        return EXIT_BAD_INPUT;
    }
    return run_live(arguments, request, NULL, loops ? DRIVE_IN_LOOPS : DRIVE_ONCE, problem);
}

static const struct cli_option *const options[] = {
    &option_on,   &option_speed, &option_loop,    &option_record,
    &option_http, &option_fault, PROGRAM_OPTIONS, NULL,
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
