#include "options/lineup_options.h"

#include "scenario/values.h"

const struct cli_option option_ecu = {"--ecu", "COMMAND",
                                      "run your own SocketCAN program in place of our node", false};
const struct cli_option option_peer = {"--peer", "COMMAND", "run such a program beside the ECU",
                                       true};
const struct cli_option option_watchdog = {
    "--watchdog", "TIME", "how long a program may hold up the clock (default 10 s)", false};
const struct cli_option option_wait_for_debugger = {
    "--wait-for-debugger", NULL, "stop each program at its first CAN socket", false};
const struct cli_option option_with_ecu = {
    "--with-ecu", NULL, "with --on: our node is the ECU, and the bus is under test", false};
const struct cli_option option_tolerance = {
    "--tolerance", "TIME", "allow for jitter at the ends of \"for\" and \"within\"", false};

static bool read_time(const struct arguments *arguments, const struct cli_option *option,
                      int64_t *time_us, struct problem *problem)
{
    const char *text = option_value(arguments, option);

    return text == NULL || parse_time(text, time_us, problem) || fail_in(problem, option->name, 0);
}

static bool check_program_options(const struct arguments *arguments, const struct lineup *lineup,
                                  struct problem *problem)
{
    bool has_watchdog = option_given(arguments, &option_watchdog);

    if ((has_watchdog || lineup->wait_for_debugger) && !lineup_has_programs(lineup)) {
        return fail(problem, "%s is for your own programs; add --ecu COMMAND or --peer COMMAND",
                    has_watchdog ? option_watchdog.name : option_wait_for_debugger.name);
    }
    return !has_watchdog || lineup->watchdog_us > 0 ||
           fail(problem, "--watchdog must be longer than zero");
}

bool lineup_from(const struct arguments *arguments, const char *bus, struct lineup *lineup,
                 struct problem *problem)
{
    bool with_ecu = option_given(arguments, &option_with_ecu);

    *lineup = (struct lineup){
        .ecu = bus == NULL || with_ecu ? ECU_OUR_NODE : ECU_ON_BUS,
        .ecu_command = option_value(arguments, &option_ecu),
        .peer_commands = option_values(arguments, &option_peer),
        .bus = bus,
        .wait_for_debugger = option_given(arguments, &option_wait_for_debugger),
    };
    if (lineup->ecu_command != NULL) {
        lineup->ecu = ECU_PROGRAM;
    }
    if (with_ecu && lineup->ecu_command != NULL) {
        return fail(problem, "--with-ecu makes our node the ECU, and --ecu your program; keep one");
    }
    if (with_ecu && bus == NULL) {
        return fail(problem, "--with-ecu puts our node on a real bus; add --on BUS");
    }
    return read_time(arguments, &option_watchdog, &lineup->watchdog_us, problem) &&
           read_time(arguments, &option_tolerance, &lineup->tolerance_us, problem) &&
           check_program_options(arguments, lineup, problem);
}
