#include "cli/live.h"
#include "cli/shared_options.h"

static const struct cli_option option_nvm = {"--nvm", "FILE", "keep the fault memory in this file",
                                             false};
static const struct cli_option option_listen_only = {"--listen-only", NULL,
                                                     "send nothing on the bus", false};

static const struct cli_option *const options[] = {
    &option_record, &option_nvm, &option_listen_only, &option_http, &option_fault, NULL,
};

static enum exit_status run(const struct arguments *arguments, struct problem *problem)
{
    const struct live_request request = {
        .port.bus = operands(arguments).items[0],
        .port.speed = 1,
        .port.listen_only = option_given(arguments, &option_listen_only),
        .nvm_path = option_value(arguments, &option_nvm),
    };

    return run_live(arguments, request, &option_nvm, NO_CAR, problem);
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
