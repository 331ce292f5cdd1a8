#include "bench/scan_tool/code_text.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/escape.h"
#include "base/units.h"
#include "formats/hex.h"
#include "setup/profile/rows.h"

static const struct {
    const char *name;
    enum quantity quantity;
} frozen_infos[FROZEN_VALUE_COUNT] = {
    [FROZEN_COOLANT] = {"CoolantTemp", QUANTITY_DEGC},
    [FROZEN_VEHICLE_SPEED] = {"VehicleSpeed", QUANTITY_KMH},
    [FROZEN_ENGINE_SPEED] = {"EngineSpeed", QUANTITY_RPM},
    [FROZEN_INTAKE_AIR] = {"IntakeAirTemp", QUANTITY_DEGC},
    [FROZEN_FAN_LEVEL] = {"FanLevel", QUANTITY_STATE},
    [FROZEN_RUN_TIME] = {"RunTime", QUANTITY_SECONDS},
};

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
    char snapshot[2 * TESTER_BYTES_MAX + 1] = "";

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
    if (code->snapshot != NULL) {
        put_hex_bytes(snapshot, g_bytes_get_data(code->snapshot, NULL),
                      g_bytes_get_size(code->snapshot));
    }
    return json_pack("{ss si so so so ss*}", "code", name, "failure_type", code->failure_type,
                     "meaning", meaning_json(profile, code->obd_code), "status", status,
                     "freeze_frame", frozen, "snapshot", snapshot[0] != '\0' ? snapshot : NULL);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void add_failure_type(GString *text, uint8_t type)
{
    if (type == FAILURE_SHORT_TO_BATTERY) {
        g_string_append(text, ": short to battery");
    } else if (type == FAILURE_SHORT_TO_GROUND_OR_OPEN) {
        g_string_append(text, ": open, or short to ground");
    } else if (type != FAILURE_UNSPECIFIED) {
        g_string_append_printf(text, ": failure type %02X", type);
    }
}

static void add_code(GString *text, const struct scanned_code *code, const json_t *words)
{
    const json_t *status = json_object_get(words, "status");
    const char *lead = "\n       freeze frame: ";

    g_string_append_printf(text, "%s  %s", text_at(words, "code"), text_at(words, "meaning"));
    add_failure_type(text, code->failure_type);
    for (size_t i = 0; i < json_array_size(status); i++) {
        g_string_append_printf(text, "%s%s", i == 0 ? "\n       status: " : ", ",
                               json_string_value(json_array_get(status, i)));
    }
    for (size_t i = 0; i < FROZEN_VALUE_COUNT; i++) {
        const char *unit = unit_symbol(frozen_infos[i].quantity);

        if (!isnan(code->frozen[i])) {
            g_string_append_printf(text, "%s%s %.10g%s%s", lead, frozen_infos[i].name,
                                   code->frozen[i], unit[0] != '\0' ? " " : "", unit);
            lead = ", ";
        }
    }
    if (code->snapshot != NULL) {
        g_string_append_printf(text, "\n       snapshot, in its maker's layout: %s",
                               text_at(words, "snapshot"));
    }
    g_string_append_c(text, '\n');
}

json_t *scanned_codes_json(const struct profile *profile, const struct code_scan *scan)
{
    json_t *list = json_array();

    for (size_t i = 0; i < scan->codes->len; i++) {
        json_array_append_new(
            list, code_json(profile, &g_array_index(scan->codes, struct scanned_code, i)));
    }
    return list;
}

char *scanned_codes_text(const struct profile *profile, const struct code_scan *scan)
{
    GString *text = g_string_new("");
    unsigned count = scan->codes->len;
    g_autofree char *number = count > 0 ? g_strdup_printf("%u", count) : g_strdup("no");

    for (size_t i = 0; i < count; i++) {
        const struct scanned_code *code = &g_array_index(scan->codes, struct scanned_code, i);
        json_t *words = code_json(profile, code);

        add_code(text, code, words);
        json_decref(words);
    }
    g_string_append_printf(text, "%s code%s in the ECU on %03X (%s)\n", number,
                           count == 1 ? "" : "s", scan->reply_id, scan->by_uds ? "UDS" : "OBD-II");
    return g_string_free(text, false);
}

bool check_codes_were_shown(FILE *stream, struct problem *problem)
{
    return (fflush(stream) == 0 && !ferror(stream)) ||
           fail_outside(problem, "cannot write the codes out, so they were not cleared: %s",
                        strerror(errno));
}
