#include "replay/hints.h"

#include <inttypes.h>
#include <string.h>

#include "base/wording.h"
#include "setup/map/notices.h"

/* Loggers drop frames for a moment, and scan tools poll slowly. Longer is more likely a fault. */
#define LOGGER_GAP_MAX_US (15 * US_PER_S)

static void explain_gap(const struct replay_statistics *statistics, enum input input, GString *text)
{
    const struct input_statistics *own = &statistics->inputs[input];
    const struct feed *feeds = statistics->setup->feeds;
    const char *name = statistics->setup->profile.inputs[input].name;
    int64_t gap_us = own->longest_gap_us;
    bool key_is_known = statistics->inputs[INPUT_IGNITION].has_come ||
                        feeds[INPUT_IGNITION].source == SOURCE_TRAFFIC;
    bool may_be_off = own->lost_with_all_traffic && !key_is_known;
    bool may_be_logger =
        gap_us <= LOGGER_GAP_MAX_US || (own->lost_with_all_traffic && key_is_known);

    if (gap_us >= feeds[input].timeout_us && may_be_logger) {
        g_string_printf(
            text, "%s came back after %s; if the logger %s, use --set %s.timeout=%" PRId64 "s",
            name, duration_text(gap_us).text,
            own->lost_with_all_traffic ? "paused" : "dropped frames", name, gap_us / US_PER_S + 1);
    }
    if (may_be_off) {
        g_string_append_printf(
            text, "%s whole bus was silent; if the car was off, use --input Ignition=traffic",
            text->len > 0 ? ". The" : "the");
    }
}

/* For an input whose ID came, with no reading in it. */
static void explain_empty_frames(const struct setup *setup, enum input input, GString *text)
{
    struct table_row row = input_row(&setup->node.table, input);
    const char *name = setup->node.profile.inputs[input].name;

    if (row.message->is_obd_reply) {
        g_string_append_printf(text, "no reply holds the PID of %s", name);
    } else if (row.signal->multiplexor_count > 0) {
        g_string_append_printf(text, "no frame of %s is on the multiplexor page of %s",
                               row.message->name, name);
    } else {
        g_string_append_printf(text,
                               "%s is FF, \"not available\", in every frame of %s, and that is no "
                               "reading; another message or source may have it",
                               name, row.message->name);
    }
}

static void explain_absence(const struct setup *setup, const struct replay_statistics *statistics,
                            enum input input, GString *text)
{
    const struct input_info *info = &setup->node.profile.inputs[input];
    const struct id_filter *filter = &input_row(&setup->node.table, input).message->filter;

    if (is_fed_by_a_table(setup, input)) {
        g_string_append_printf(text, "the table has no reading of %s; if it was not logged",
                               info->name);
    } else if ((statistics->inputs_with_frames >> input & 1) != 0) {
        explain_empty_frames(setup, input, text);
        g_string_append(text, "; failing that");
    } else {
        g_string_append_printf(
            text,
            "the log never gives %s: no frame has ID %0*X, so the DBC file may be "
            "for another model or bus; if the logger left it out",
            info->name, filter->extended ? 8 : 3, filter->id);
    }
    g_string_append_printf(
        text, ", give it a value, as in --input %s=%g", info->name,
        input == INPUT_COOLANT_TEMP ? 90 : CLAMP(0, info->valid_min, info->valid_max));
}

static void explain_loss(const struct replay_statistics *statistics, enum input input,
                         GString *text)
{
    const struct input_statistics *own = &statistics->inputs[input];

    if (own->lost_before_first_frame && own->first_us <= LOGGER_GAP_MAX_US) {
        g_string_printf(
            text,
            "%s first comes after %s; if the logger was slow to ask for it, use --no-timeouts",
            statistics->setup->profile.inputs[input].name, duration_text(own->first_us).text);
    } else if (!own->lost) {
        g_string_assign(
            text,
            "it set in --tail, after the log's last frame; --no-timeouts holds the last values");
    } else {
        explain_gap(statistics, input, text);
    }
}

/* A DBC file in our own names, or a map of PIDs, offers every input that a car might have. */
static bool was_asked_for(const struct setup *setup, enum input input)
{
    const struct dbc_signal *signal = setup->bindings.input_places[input].signal;

    return signal != NULL && strcmp(signal->name, setup->node.profile.inputs[input].name) != 0 &&
           !input_row(&setup->node.table, input).message->is_obd_reply;
}

/* With the DTC before it, if that has set. An empty text is no hint. */
static void add_hint(GStrvBuilder *hints, const char *code, GString *text)
{
    if (text->len > 0) {
        g_autofree char *hint = g_strconcat(code, code[0] != '\0' ? ": " : "", text->str, NULL);

        g_strv_builder_add(hints, hint);
    }
    g_string_truncate(text, 0);
}

static void add_input_hints(GStrvBuilder *hints, const struct setup *setup,
                            const struct replay_statistics *statistics, enum input input)
{
    const struct input_statistics *own = &statistics->inputs[input];
    enum dtc dtc = setup->node.profile.input_dtcs[input].of[INPUT_LOST];
    bool is_monitored = setup->node.profile.input_dtcs[input].all != 0;
    bool is_lost =
        (own->lost || own->lost_after_the_end) && statistics->totals.codes[dtc].count > 0;
    g_autoptr(GString) text = g_string_new(NULL);

    if (!own->has_come && (is_lost || (is_monitored && was_asked_for(setup, input)))) {
        explain_absence(setup, statistics, input, text);
    } else if (is_lost) {
        explain_loss(statistics, input, text);
    }
    add_hint(hints, is_lost ? setup->node.profile.dtcs[dtc].name : "", text);
    if (own->invalid.frames > 0) {
        explain_rejections(&own->invalid, setup, input, own->was_valid, text);
        add_hint(hints, "", text);
    }
}

/* NULL unless the log has OBD-II replies that nothing reads. The caller frees it. */
static char *suggest_obd_map(const struct setup *setup, const struct replay_statistics *statistics)
{
    const struct com_message *coolant = input_row(&setup->node.table, INPUT_COOLANT_TEMP).message;

    if (statistics->obd_map == NULL || statistics->inputs[INPUT_COOLANT_TEMP].has_come ||
        coolant == NULL ||
        (coolant->is_obd_reply &&
         (statistics->inputs_with_frames >> INPUT_COOLANT_TEMP & 1) != 0)) {
        return NULL;
    }
    return g_strdup_printf("the log holds replies to a scan tool; to read them, use --map %s",
                           statistics->obd_map);
}

GStrv hints_from(const struct setup *setup, const struct replay_statistics *statistics)
{
    g_autoptr(GStrvBuilder) hints = g_strv_builder_new();
    g_autofree char *suggestion = suggest_obd_map(setup, statistics);

    if (suggestion != NULL) {
        g_strv_builder_add(hints, suggestion);
    }
    if (statistics->has_xcp && !setup->node.xcp.enabled) {
        g_strv_builder_add(hints, "the log has frames on the XCP IDs, which the node ignored; if a "
                                  "master calibrated it in that run, add --xcp");
    }
    for (enum input input = 0; input < setup->node.profile.input_count; input++) {
        if (setup->node.feeds[input].source == SOURCE_SIGNAL) {
            add_input_hints(hints, setup, statistics, input);
        }
    }
    for (size_t i = 0; i < statistics->notice_count; i++) {
        g_autofree char *text = notice_text(&setup->node, &statistics->notices[i]);

        g_strv_builder_add(hints, text);
    }
    return g_strv_builder_end(hints);
}

static bool check_some_input_came(const struct setup *setup,
                                  const struct replay_statistics *statistics,
                                  struct id_statistics *ids, struct problem *problem)
{
    enum input wanted = INPUTS_MAX;

    for (enum input input = INPUTS_MAX; input-- > 0;) {
        if (statistics->inputs[input].has_come) {
            return true;
        }
        wanted = setup->node.feeds[input].source == SOURCE_SIGNAL ? input : wanted;
    }
    if (wanted == INPUTS_MAX) {
        return true; /* constants feed everything */
    }
    if (is_fed_by_a_table(setup, wanted)) {
        return fail(problem, "no row gives an input a reading; %s is expected in %s",
                    setup->node.profile.inputs[wanted].name, setup->bindings.input_names[wanted]);
    }
    const struct id_filter *filter = &input_row(&setup->node.table, wanted).message->filter;
    g_autofree char *listed = id_statistics_describe(ids);
    g_autofree char *suggestion = suggest_obd_map(setup, statistics);
    g_autoptr(GString) advice = g_string_new(suggestion);

    if (suggestion == NULL && (statistics->inputs_with_frames >> wanted & 1) != 0) {
        explain_empty_frames(setup, wanted, advice);
    } else if (suggestion == NULL) {
        g_string_assign(advice,
                        was_asked_for(setup, wanted)
                            ? "the DBC file may be for another model or bus; \"fanecu check "
                              "--dbc FILE LOG\" shows what it finds in a log"
                            : "for a vehicle's log, give its --dbc FILE and a --map or --input");
    }
    return fail(problem,
                "no frame feeds an input\n"
                "  it holds %ld frames (%ld the node's own, %ld remote, %ld error), with %s\n"
                "  %s is expected in ID %0*X (%s)\n"
                "  %s",
                statistics->frames, statistics->own_frames, statistics->remote_frames,
                statistics->error_frames, listed, setup->node.profile.inputs[wanted].name,
                filter->extended ? 8 : 3, filter->id, setup->bindings.input_names[wanted],
                advice->str);
}

bool check_inputs_came(const struct setup *setup, const struct replay_statistics *statistics,
                       struct id_statistics *ids, struct problem *problem)
{
    const struct input_statistics *coolant = &statistics->inputs[INPUT_COOLANT_TEMP];

    if (!check_some_input_came(setup, statistics, ids, problem)) {
        return false;
    }
    if (coolant->has_come || !coolant->known.judges_gaps) {
        return true;
    }
    g_autofree char *suggestion = suggest_obd_map(setup, statistics);
    g_autoptr(GString) advice = g_string_new(suggestion);

    if (suggestion == NULL) {
        explain_absence(setup, statistics, INPUT_COOLANT_TEMP, advice);
    }
    return fail(problem, "the log has no coolant reading, so it says nothing of the fan\n  %s",
                advice->str);
}
