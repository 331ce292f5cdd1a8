#include "options/shared_options.h"

static const struct cli_option option_profile = {
    "--profile", "NAME|FILE",
    "the vehicle (default " FANECU_DEFAULT_PROFILE "; \"fanecu show\" lists them)", false};
const struct cli_option option_set = {"--set", "KEY=VALUE",
                                      "change a value that \"fanecu check\" lists", true};
static const struct cli_option option_map = {
    "--map", "NAME|FILE", "tie your DBC's signals to the inputs and outputs", false};
static const struct cli_option option_input = {
    "--input", "INPUT=SOURCE", "feed an input from MESSAGE.SIGNAL or a number", true};
static const struct cli_option option_output = {
    "--output", "SIGNAL=SOURCE", "send an output, input or number in MESSAGE.SIGNAL", true};
static const struct cli_option option_node = {
    "--node", "NAME", "send all cyclic messages of this node of the DBC", true};
static const struct cli_option option_no_timeouts = {
    "--no-timeouts", NULL, "never lose an input, for sending frames by hand", false};
static const struct cli_option option_no_diag = {"--no-diag", NULL,
                                                 "leave OBD-II and UDS to a real ECM", false};
static const struct cli_option option_xcp = {
    "--xcp", NULL, "let an XCP master on the bus measure and calibrate", false};

const struct cli_option option_dbc = {"--dbc", "FILE", "take the signals from this DBC file", true};
const struct cli_option option_json = {"--json", NULL, "print one JSON object a line", false};
const struct cli_option option_fault = {"--fault", "PART=FAULT",
                                        "break a part, a message or the ECU", true};
const struct cli_option option_record = {"--record", "FILE",
                                         "log what the node takes in and sends, for replay", false};
const struct cli_option option_junit = {"--junit", "FILE", "write the results as JUnit XML", false};
const struct cli_option option_report = {"--report", "FILE", "write an HTML report with plots",
                                         false};
const struct cli_option option_http = {"--http", "[HOST:]PORT",
                                       "serve the live panel and its JSON API", false};

const struct cli_option *const shared_options[] = {
    &option_profile, &option_set,    &option_dbc,  &option_map,
    &option_input,   &option_output, &option_node, &option_no_timeouts,
    &option_no_diag, &option_xcp,    &option_json, NULL,
};

struct setup_request setup_request_from(const struct arguments *arguments)
{
    return (struct setup_request){
        .profile = option_value(arguments, &option_profile),
        .settings = option_values(arguments, &option_set),
        .binding.dbc_files = option_values(arguments, &option_dbc),
        .binding.map = option_value(arguments, &option_map),
        .binding.inputs = option_values(arguments, &option_input),
        .binding.outputs = option_values(arguments, &option_output),
        .binding.nodes = option_values(arguments, &option_node),
        .faults = option_values(arguments, &option_fault),
        .no_timeouts = option_given(arguments, &option_no_timeouts),
        .no_diag = option_given(arguments, &option_no_diag),
        .xcp = option_given(arguments, &option_xcp),
    };
}
