#include "bench/scan_tool/j1939_text.h"

#include "base/escape.h"

static const char *const failure_modes[FMI_MAX + 1] = {
    "far too high",
    "far too low",
    "erratic or wrong",
    "voltage too high",
    "voltage too low",
    "current too low, or an open circuit",
    "current too high, or a grounded circuit",
    "a mechanism does not respond",
    "wrong frequency or pulse width",
    "not updated in time",
    "changes too fast",
    "cause unknown",
    "a faulty device",
    "out of calibration",
    "see the maker's instructions",
    "a little too high",
    "too high",
    "a little too low",
    "too low",
    "bad data from the network",
    "drifted high",
    "drifted low",
    [FMI_CONDITION_EXISTS] = "the condition exists",
};

static const struct {
    enum lamp lamp;
    const char *name;
} lamps[] = {
    {LAMP_MIL, "MIL"}, {LAMP_RED, "red"}, {LAMP_AMBER, "amber"}, {LAMP_PROTECT, "protect"}};

static const char *const age_words[FAULT_AGE_COUNT] = {"active", "earlier"};

static const char *failure_mode(const struct dm_code *code)
{
    return failure_modes[code->fault.fmi] != NULL ? failure_modes[code->fault.fmi]
                                                  : "a reserved failure mode";
}

static const struct dtc_info *known_code(const struct profile *profile, const struct dm_code *code)
{
    enum dtc dtc = dtc_with_fault(profile, code->fault);

    return dtc != DTCS_MAX && !code->has_old_layout ? &profile->dtcs[dtc] : NULL;
}

char *j1939_fault_text(const struct profile *profile, const struct dm_code *code)
{
    const struct dtc_info *known = known_code(profile, code);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "SPN %u FMI %u: %s", code->fault.spn, code->fault.fmi,
                    failure_mode(code));
    if (known != NULL) {
        g_string_append_printf(text, " (%s, %s)", known->name, known->meaning);
    } else if (code->has_old_layout) {
        g_string_append(text, " (sent in an old layout, so the SPN may be another)");
    }
    return g_string_free(text, false);
}

json_t *j1939_fault_json(const struct profile *profile, uint8_t source, const struct dm_code *code)
{
    const struct dtc_info *known = known_code(profile, code);

    return json_pack("{si si si so ss ss* so*}", "source", source, "spn", (int)code->fault.spn,
                     "fmi", code->fault.fmi, "occurrences",
                     code->occurrences != OCCURRENCES_UNKNOWN ? json_integer(code->occurrences)
                                                              : json_null(),
                     "meaning", failure_mode(code), "code", known != NULL ? known->name : NULL,
                     "old_layout", code->has_old_layout ? json_true() : NULL);
}

static void add_lamps(GString *text, const struct scanned_ecu *ecu)
{
    const char *lead = ", lamps on: ";
    struct dm_list list;

    for (size_t i = 0; scanned_list(ecu, FAULTS_ACTIVE, &list) && i < G_N_ELEMENTS(lamps); i++) {
        if (lamp_is_on(list.lamps, lamps[i].lamp)) {
            g_string_append_printf(text, "%s%s", lead, lamps[i].name);
            lead = ", ";
        }
    }
}

static void add_list(GString *text, const struct profile *profile, const struct scanned_ecu *ecu,
                     enum fault_age age)
{
    struct dm_list list;
    bool is_given = scanned_list(ecu, age, &list);
    size_t start = text->len;

    for (struct dm_code code; is_given && dm_list_next(&list, &code);) {
        g_autofree char *words = j1939_fault_text(profile, &code);

        g_string_append_printf(text, "  %-7s  %s", age_words[age], words);
        if (code.occurrences != OCCURRENCES_UNKNOWN) {
            g_string_append_printf(text, "; count %u", code.occurrences);
        }
        g_string_append_c(text, '\n');
    }
    if (text->len == start) {
        g_string_append_printf(text, "  %-7s  %s\n", age_words[age],
                               is_given ? "none" : "unknown: it gives no such list");
    }
}

char *j1939_scan_text(const struct profile *profile, const struct j1939_scan *scan)
{
    GString *text = g_string_new("");

    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        const struct scanned_ecu *ecu = &scan->ecus[address];

        if (ecu->is_there) {
            g_string_append_printf(text, "source %02X", address);
            add_lamps(text, ecu);
            g_string_append_c(text, '\n');
            add_list(text, profile, ecu, FAULTS_ACTIVE);
            add_list(text, profile, ecu, FAULTS_EARLIER);
        }
    }
    return g_string_free(text, false);
}

json_t *j1939_scan_json(const struct profile *profile, const struct j1939_scan *scan)
{
    json_t *faults = json_array();

    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        for (enum fault_age age = 0; scan->ecus[address].is_there && age < FAULT_AGE_COUNT; age++) {
            struct dm_list list;

            if (!scanned_list(&scan->ecus[address], age, &list)) {
                tell_user("%02X gives no list of %s faults", address, age_words[age]);
                continue;
            }
            for (struct dm_code code; dm_list_next(&list, &code);) {
                json_t *fault = j1939_fault_json(profile, (uint8_t)address, &code);

                json_object_set_new(fault, "status", json_pack("[s]", age_words[age]));
                json_array_append_new(faults, fault);
            }
        }
    }
    return faults;
}
