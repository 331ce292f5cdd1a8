#include "base/escape.h"
#include "bench/scan_tool/code_text.h"
#include "bench/scan_tool/j1939_text.h"
#include "options/shared_options.h"

static const struct cli_option option_clear = {"--clear", NULL,
                                               "clear the codes, after printing them", false};

static const struct cli_option option_j1939 = {
    "--j1939", NULL, "ask every ECU on the bus, by J1939's DM1 and DM2", false};

static const struct cli_option *const options[] = {&option_clear, &option_j1939, NULL};

struct job {
    FILE *stream;
    bool as_json;
    bool clears;
    struct problem *problem;
};

/* One of the two is NULL, and it frees the other. */
static void print_codes(const struct job *job, json_t *list, char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        print_json_line(job->stream, json_incref(json_array_get(list, i)));
    }
    if (text != NULL) {
        print_for_terminal(job->stream, text);
    }
    json_decref(list);
    g_free(text);
}

static bool scan_one_ecu(struct bench *bench, const struct job *job)
{
    const struct profile *profile = &bench->setup->node.profile;
    struct code_scan scan = code_scan_on(bench);
    bool done = code_scan_read(&scan, job->problem);

    if (done) {
        print_codes(job, job->as_json ? scanned_codes_json(profile, &scan) : NULL,
                    job->as_json ? NULL : scanned_codes_text(profile, &scan));
    }
    done = done && (!job->clears || (check_codes_were_shown(job->stream, job->problem) &&
                                     code_scan_clear(&scan, job->problem)));
    code_scan_free(&scan);
    return done;
}

static bool scan_network(struct bench *bench, const struct job *job)
{
    const struct profile *profile = &bench->setup->node.profile;
    struct j1939_scan scan;
    bool done = j1939_scan_read(&scan, bench, job->problem);

    if (done) {
        print_codes(job, job->as_json ? j1939_scan_json(profile, &scan) : NULL,
                    job->as_json ? NULL : j1939_scan_text(profile, &scan));
    }
    done = done && (!job->clears || (check_codes_were_shown(job->stream, job->problem) &&
                                     j1939_scan_clear(&scan, job->problem)));
    j1939_scan_free(&scan);
    return done;
}

static bool scan_on(struct port *port, const struct setup *setup, const struct arguments *arguments,
                    struct problem *problem)
{
    struct job job = {bus_is_pipe(port->request.bus) ? stderr : stdout,
                      option_given(arguments, &option_json), option_given(arguments, &option_clear),
                      problem};
    struct bench bench;

    port_start_clock(port);
    bench_start(&bench, setup, NULL, port);
    bool done =
        (option_given(arguments, &option_j1939) ? scan_network : scan_one_ecu)(&bench, &job);

    if (done && job.clears && !job.as_json) {
        fputs("cleared; a fault that is still there sets its code again\n", job.stream);
    }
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
               "address. The meanings are the profile's. For a truck, add --j1939.\n",
    .examples = "  fanecu codes vcan0\n"
                "  fanecu codes tcp:29536 --clear\n"
                "  fanecu codes can0 --j1939\n"
                "  fanecu codes can0 --set diag.request_id=0x7E1 --set diag.reply_id=0x7E9\n",
    .options = options,
    .builds_node = true,
    .run = codes,
};
