#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "bench/scan_tool/code_scan.h"
#include "formats/hex.h"
#include "options/shared_options.h"
#include "setup/profile/rows.h"

static const struct cli_option option_clear = {"--clear", NULL,
                                               "clear the codes, after printing them", false};

static const struct cli_option *const options[] = {&option_clear, NULL};

static const struct {
    uint8_t bit;
    const char *name;
} status_names[] = {
    {DTC_FAILED, "failed"},
    {DTC_PENDING, "pending"},
    {DTC_CONFIRMED, "confirmed"},
    {DTC_LIGHTS_MIL, "MIL"},
    {DTC_FAILED_THIS_CYCLE, "failed this cycle"},
};

static json_t *meaning_json(const struct profile *profile, unsigned obd_code)
{
    static const char *const systems[] = {"powertrain", "chassis", "body", "network"};
    enum dtc dtc = dtc_with_code(profile, obd_code);

    if (dtc != DTCS_MAX) {
        return json_text(profile->dtcs[dtc].meaning);
    }
    return json_sprintf("a %s code that this profile does not describe", systems[obd_code >> 14]);
}

static json_t *code_json(const struct profile *profile, const struct scanned_code *code)
{
    json_t *status = json_array();
    json_t *frozen = json_object();
    g_autofree char *name =
        g_strdup_printf("%c%04X", "PCBU"[code->obd_code >> 14], code -> obd_code & 0x3FFFU);
    char snapshot[2 * MESSAGE_BYTES_MAX + 1];

    for (size_t i = 0; i < G_N_ELEMENTS(status_names); i++) {
        if ((code->status & status_names[i].bit) != 0) {
            json_array_append_new(status, json_string(status_names[i].name));
        }
    }
    for (size_t i = 0; i < FROZEN_VALUE_COUNT; i++) {
        if (!isnan(code->frozen[i])) {
            json_object_set_new(frozen, frozen_infos[i].name, json_real(code->frozen[i]));
        }
    }
    *put_hex_bytes(snapshot, code->snapshot.bytes, code->snapshot.length) = '\0';
    return json_pack("{ss si so so so ss*}", "code", name, "failure_type", code->failure_type,
                     "meaning", meaning_json(profile, code->obd_code), "status", status,
                     "freeze_frame", frozen, "snapshot", snapshot[0] != '\0' ? snapshot : NULL);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void print_failure_type(FILE *stream, uint8_t type)
{
    if (type == FAILURE_SHORT_TO_BATTERY) {
        fputs(": short to battery", stream);
    } else if (type == FAILURE_SHORT_TO_GROUND_OR_OPEN) {
        fputs(": open, or short to ground", stream);
    } else if (type != FAILURE_UNSPECIFIED) {
        fprintf(stream, ": failure type %02X", type);
    }
}

static void print_code(FILE *stream, const struct scanned_code *code, const json_t *words)
{
    const json_t *status = json_object_get(words, "status");
    const char *lead = "\n       freeze frame: ";

    printf_for_terminal(stream, "%s  %s", text_at(words, "code"), text_at(words, "meaning"));
    print_failure_type(stream, code->failure_type);
    for (size_t i = 0; i < json_array_size(status); i++) {
        fprintf(stream, "%s%s", i == 0 ? "\n       status: " : ", ",
                json_string_value(json_array_get(status, i)));
    }
    for (size_t i = 0; i < FROZEN_VALUE_COUNT; i++) {
        const char *unit = unit_symbol(frozen_infos[i].quantity);

        if (!isnan(code->frozen[i])) {
            fprintf(stream, "%s%s %.10g%s%s", lead, frozen_infos[i].name, code->frozen[i],
                    unit[0] != '\0' ? " " : "", unit);
            lead = ", ";
        }
    }
    if (code->snapshot.length > 0) {
        fprintf(stream, "\n       snapshot, in its maker's layout: %s", text_at(words, "snapshot"));
    }
    fputc('\n', stream);
}

static void print_codes(FILE *stream, const struct code_scan *scan, bool as_json)
{
    const struct node_setup *setup = &scan->bench->setup->node;
    unsigned count = scan->codes->len;

    for (size_t i = 0; i < count; i++) {
        const struct scanned_code *code = &g_array_index(scan->codes, struct scanned_code, i);
        json_t *words = code_json(&setup->profile, code);

        if (as_json) {
            print_json_line(stream, words);
        } else {
            print_code(stream, code, words);
            json_decref(words);
        }
    }
    if (!as_json) {
        g_autofree char *number = count > 0 ? g_strdup_printf("%u", count) : g_strdup("no");

        fprintf(stream, "%s code%s in the ECU on %03X (%s)\n", number, count == 1 ? "" : "s",
                setup->diag.ids[scan->addressing].reply, scan->by_uds ? "UDS" : "OBD-II");
    }
}

static bool scan_on(struct port *port, const struct setup *setup, const struct arguments *arguments,
                    struct problem *problem)
{
    g_autoptr(GArray) codes = g_array_new(false, false, sizeof(struct scanned_code));
    FILE *stream = bus_is_pipe(port->request.bus) ? stderr : stdout;
    bool as_json = option_given(arguments, &option_json);
    struct bench bench;
    struct code_scan scan = {.bench = &bench, .codes = codes};

    port_start_clock(port);
    bench_start(&bench, setup, NULL, port);
    bool done = code_scan_read(&scan, problem);

    if (done) {
        print_codes(stream, &scan, as_json);
        fflush(stream);
    }
    if (done && option_given(arguments, &option_clear)) {
        done = code_scan_clear(&scan, problem);
        if (done && !as_json) {
            fputs("cleared; a fault that is still there sets its code again\n", stream);
        }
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
               "address. The meanings are the profile's.\n",
    .examples = "  fanecu codes vcan0\n"
                "  fanecu codes tcp:29536 --clear\n"
                "  fanecu codes can0 --set diag.request_id=0x7E1 --set diag.reply_id=0x7E9\n",
    .options = options,
    .builds_node = true,
    .run = codes,
};
