#include "base/escape.h"
#include "bench/scan_tool/code_text.h"
#include "options/shared_options.h"

static const struct cli_option option_clear = {"--clear", NULL,
                                               "clear the codes, after printing them", false};

static const struct cli_option *const options[] = {&option_clear, NULL};

static void print_codes(FILE *stream, const struct code_scan *scan, bool as_json)
{
    const struct profile *profile = &scan->bench->setup->node.profile;

    if (as_json) {
        json_t *list = scanned_codes_json(profile, scan);

        for (size_t i = 0; i < json_array_size(list); i++) {
            print_json_line(stream, json_incref(json_array_get(list, i)));
        }
        json_decref(list);
    } else {
        g_autofree char *text = scanned_codes_text(profile, scan);

        print_for_terminal(stream, text);
    }
}

static bool scan_on(struct port *port, const struct setup *setup, const struct arguments *arguments,
                    struct problem *problem)
{
    FILE *stream = bus_is_pipe(port->request.bus) ? stderr : stdout;
    bool as_json = option_given(arguments, &option_json);
    struct bench bench;

    port_start_clock(port);
    bench_start(&bench, setup, NULL, port);
    struct code_scan scan = code_scan_on(&bench);
    bool done = code_scan_read(&scan, problem);

    if (done) {
        print_codes(stream, &scan, as_json);
    }
    if (done && option_given(arguments, &option_clear)) {
        done = check_codes_were_shown(stream, problem) && code_scan_clear(&scan, problem);
        if (done && !as_json) {
            fputs("cleared; a fault that is still there sets its code again\n", stream);
        }
    }
    code_scan_free(&scan);
    bench_free(&bench);
    return done;
}

static enum exit_status codes(const struct arguments *arguments, struct problem *problem)
{
    const struct setup_request request = setup_request_from(arguments);
    const struct port_request port_request = {
        .bus = operands(arguments).items[0], .speed = 1, .must_join = true};
    struct setup *setup = setup_load(&request, problem);
    struct port port;
    bool done = setup != NULL && port_open(&port, &port_request, problem);

    if (done) {
        done = scan_on(&port, setup, arguments, problem);
        done &= port_close(&port, problem);
    }
    setup_free(setup);
    return exit_status_of(done, problem);
}

const struct command command_codes = {
    .name = "codes",
    .operand = "BUS",
    .summary = "Read or clear the trouble codes of any ECU on a bus",
    .details = "It prints each pending or confirmed code with its meaning, status and freeze\n"
               "frame. It asks by UDS, or else by OBD-II, at the engine's 11-bit or 29-bit\n"
               "address. The meanings are the profile's.\n",
    .examples = "  fanecu codes vcan0\n"
                "  fanecu codes tcp:29536 --clear\n"
                "  fanecu codes can0 --set diag.request_id=0x7E1 --set diag.reply_id=0x7E9\n",
    .options = options,
    .builds_node = true,
    .run = codes,
};
