#include "jobs/live_job.h"
#include "options/lineup_options.h"
#include "options/shared_options.h"

static const struct cli_option option_nvm = {"--nvm", "FILE", "keep the fault memory in this file",
                                             false};
static const struct cli_option option_listen_only = {"--listen-only", NULL,
                                                     "send nothing on the bus", false};
static const struct cli_option option_speed = {
    "--speed", "N", "run the node's clock N times as fast as life", false};
static const struct cli_option option_stepped = {
    "--stepped", NULL, "move the clock only by POST /api/steps; needs --http", false};

static const struct cli_option *const options[] = {
    &option_speed, &option_stepped, &option_record,  &option_nvm, &option_listen_only,
    &option_http,  &option_fault,   PROGRAM_OPTIONS, NULL,
};

static bool choose_clock(const struct arguments *arguments, struct port_request *port,
                         struct problem *problem)
{
    port->speed = 1;
    port->stepped = option_given(arguments, &option_stepped);
    if (port->stepped && option_given(arguments, &option_speed)) {
        return fail(problem, "a --stepped clock has no speed; leave out one of the two options");
    }
    if (port->stepped && !option_given(arguments, &option_http)) {
        return fail(problem, "only POST /api/steps moves a --stepped clock; add --http PORT");
    }
    return read_speed(arguments, &option_speed, &port->speed, problem);
}

static enum exit_status run(const struct arguments *arguments, struct problem *problem)
{
    struct live_request request = {
        .port.bus = operands(arguments).items[0],
        .port.listen_only = option_given(arguments, &option_listen_only),
        .nvm_path = option_value(arguments, &option_nvm),
    };

    if (!choose_clock(arguments, &request.port, problem)) {
        return EXIT_BAD_INPUT;
    }
    return run_live(arguments, request, &option_nvm, NO_CAR, problem);
}

const struct command command_run = {
    .name = "run",
    .operand = "BUS",
    .summary = "Be the node on a bus, on a real, scaled or stepped clock",
    .details = "BUS is one of:\n"
               "  can0, vcan0...          a SocketCAN interface\n"
               "  tcp:[HOST:]PORT         a bus that slcan clients join; port 0 picks a free one\n"
               "  socketcand:[HOST:]PORT  the same for python-can, scapy and SavvyCAN\n"
               "  -                       \"candump -L\" lines on standard input and output\n"
               "\n"
               "It prints \"ready on BUS\" to standard error, then a line for each change, until\n"
               "SIGINT, SIGTERM or the end of the pipe.\n",
    .examples = "  fanecu run vcan0 --profile my-car.ini\n"
                "  fanecu run can0 --nvm faults.nvm --record bench.log\n"
                "  fanecu run tcp:29536 --no-timeouts\n"
                "  fanecu run vcan0 --stepped --http 8080\n"
                "  echo '(0.0) can0 6E0#0640' | fanecu run -\n",
    .options = options,
    .builds_node = true,
    .run = run,
};
