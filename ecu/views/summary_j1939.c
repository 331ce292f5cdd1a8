#include "views/summary_j1939.h"

#include "base/escape.h"
#include "base/units.h"
#include "base/wording.h"
#include "bench/scan_tool/j1939_text.h"

enum {
    FAULTS_PRINTED_MAX = 40,
};

static char *list_healthy_sources(const struct logged_faults *logged)
{
    GString *text = g_string_new(NULL);

    for (unsigned source = 0; source < J1939_ADDRESS_COUNT; source++) {
        if (logged->sends_dm1[source] && !logged->has_faults[source]) {
            g_string_append_printf(text, "%s%02X", text->len > 0 ? ", " : "", source);
        }
    }
    return g_string_free(text, text->len == 0);
}

void print_logged_faults(FILE *stream, const struct replay_statistics *statistics)
{
    const struct logged_faults *logged = &statistics->logged_faults;
    unsigned count = logged->faults != NULL ? logged->faults->len : 0;
    long broken_count = count_broken_transfers(&logged->assembler);
    g_autofree char *healthy = list_healthy_sources(logged);
    const char *heading = "DM1:";

    for (unsigned i = 0; i < MIN(count, FAULTS_PRINTED_MAX); i++) {
        const struct logged_fault *fault = logged->faults->pdata[i];
        g_autofree char *words = j1939_fault_text(&statistics->setup->profile, &fault->code);

        printf_for_terminal(stream, "%-9s source %02X, %s; first at %.3f s, last at %.3f s\n",
                            heading, fault->source, words, in_seconds(fault->first_us),
                            in_seconds(fault->last_us));
        heading = "";
    }
    if (count > FAULTS_PRINTED_MAX) {
        fprintf(stream, "%-9s and %s%u more; --json lists up to %d\n", heading,
                logged->is_full ? "over " : "", count - FAULTS_PRINTED_MAX, LOGGED_FAULTS_MAX);
    }
    if (healthy != NULL) {
        fprintf(stream, "%-9s no fault from %s\n", heading, healthy);
    }
    if (broken_count > 0) {
        fprintf(stream, "J1939:    %ld long message%s left out, for a missing packet or an abort\n",
                broken_count, plural(broken_count));
    }
}

void add_logged_faults_json(json_t *body, const struct replay_statistics *statistics)
{
    const struct logged_faults *logged = &statistics->logged_faults;
    long broken_count = count_broken_transfers(&logged->assembler);

    if (broken_count > 0) {
        json_object_set_new(body, "broken_transfers", json_integer(broken_count));
    }
    if (logged->faults == NULL) {
        return;
    }
    json_t *faults = json_array();

    for (unsigned i = 0; i < logged->faults->len; i++) {
        const struct logged_fault *fault = logged->faults->pdata[i];
        json_t *each = j1939_fault_json(&statistics->setup->profile, fault->source, &fault->code);

        json_object_set_new(each, "first_s", json_real(in_seconds(fault->first_us)));
        json_object_set_new(each, "last_s", json_real(in_seconds(fault->last_us)));
        json_array_append_new(faults, each);
    }
    json_object_set_new(body, "dm1", faults);
    if (logged->is_full) {
        tell_user("warning: the log has over %d different DM1 faults; only those are listed",
                  LOGGED_FAULTS_MAX);
    }
}
