#include "bench/live.h"
#include "cli/output_file.h"
#include "cli/shared_options.h"
#include "views/panel/panel.h"

static const struct cli_option option_nvm = {"--nvm", "FILE", "keep the fault memory in this file",
                                             false};
static const struct cli_option option_listen_only = {"--listen-only", NULL,
                                                     "send nothing on the bus", false};

static const struct cli_option *const options[] = {
    &option_record, &option_nvm, &option_listen_only, &option_http, &option_fault, NULL,
};

static bool run_node(const struct arguments *arguments, const struct setup *setup,
                     struct problem *problem)
{
    const struct live_request request = {
        .setup = setup,
        .bus = operands(arguments).items[0],
        .record_path = option_value(arguments, &option_record),
        .nvm_path = option_value(arguments, &option_nvm),
        .listen_only = option_given(arguments, &option_listen_only),
        .json = option_given(arguments, &option_json),
    };
    const struct cli_option *const files[] = {&option_nvm, NULL};

    if (!check_output_option(arguments, &option_record, setup, files, problem)) {
        return false;
    }
    struct live *live = live_open(&request, problem);

    if (live == NULL) {
        return false;
    }
    const char *address = option_value(arguments, &option_http);
    const struct panel_subject subject = {.live = live, .setup = setup};
    struct panel *panel = address != NULL ? panel_open(address, subject, problem) : NULL;
    bool done = (address == NULL || panel != NULL) && live_run(live, NULL, problem);

    panel_close(panel);
    live_free(live);
    return done;
}

static enum exit_status run(const struct arguments *arguments, struct problem *problem)
{
    const struct setup_request request = setup_request_from(arguments);
    struct setup *setup = setup_load(&request, problem);

    if (setup == NULL) {
        return exit_status_of(false, problem);
    }
    bool done = run_node(arguments, setup, problem);

    setup_free(setup);
    return exit_status_of(done, problem);
}

const struct command command_run = {
    .name = "run",
    .operand = "BUS",
    .summary = "Be the node on a bus, on the real clock",
    .details = "BUS is one of:\n"
               "  can0, vcan0...   a SocketCAN interface\n"
               "  tcp:[HOST:]PORT  a bus that slcan clients join; port 0 picks a free one\n"
               "  -                \"candump -L\" lines on standard input and output\n"
               "\n"
               "It prints \"ready on BUS\" to standard error, then a line for each change, until\n"
               "SIGINT, SIGTERM or the end of the pipe.\n",
    .examples = "  fanecu run vcan0 --profile my-car.ini\n"
                "  fanecu run can0 --nvm faults.nvm --record bench.log\n"
                "  fanecu run tcp:29536 --no-timeouts\n"
                "  echo '(0.0) can0 6E0#0640' | fanecu run -\n",
    .options = options,
    .builds_node = true,
    .run = run,
};
