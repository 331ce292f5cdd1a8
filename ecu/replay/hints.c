#include "replay/hints.h"

#include <inttypes.h>

/* Loggers drop frames for a moment, and scan tools poll slowly. Longer is more likely a fault. */
#define LOGGER_GAP_MAX_US (15 * US_PER_S)

static void explain_gap(const struct replay_statistics *statistics, enum input input, GString *text)
{
    const struct input_statistics *own = &statistics->inputs[input];
    const struct feed *feeds = statistics->setup->feeds;
    const char *name = statistics->setup->profile.inputs[input].name;
    int64_t gap_us = own->longest_gap_us;
    bool key_is_known = statistics->inputs[INPUT_IGNITION].frames > 0 ||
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

/* Leaves the text empty if there is nothing to say. */
static void explain(const struct replay_statistics *statistics, enum input input, GString *text)
{
    const struct input_statistics *own = &statistics->inputs[input];
    const char *name = statistics->setup->profile.inputs[input].name;

    if (own->frames == 0) {
        g_string_printf(text,
                        "the log never gives %s; if the logger left it out, give it a value, as in "
                        "--input %s=%d",
                        name, name, input == INPUT_COOLANT_TEMP ? 90 : 0);
    } else if (own->lost_before_first_frame && own->first_us <= LOGGER_GAP_MAX_US) {
        g_string_printf(
            text,
            "%s first comes after %s; if the logger was slow to ask for it, use --no-timeouts",
            name, duration_text(own->first_us).text);
    } else if (!own->lost) {
        g_string_assign(
            text,
            "it set in --tail, after the log's last frame; --no-timeouts holds the last values");
    } else {
        explain_gap(statistics, input, text);
    }
}

GStrv hints_from(const struct replay_statistics *statistics)
{
    const struct profile *profile = &statistics->setup->profile;
    g_autoptr(GStrvBuilder) hints = g_strv_builder_new();

    for (unsigned input = 0; input < profile->input_count; input++) {
        g_autoptr(GString) text = g_string_new(NULL);

        if (statistics->inputs[input].lost || statistics->inputs[input].lost_after_the_end) {
            explain(statistics, input, text);
        }
        if (text->len > 0) {
            g_string_prepend(g_string_prepend(text, ": "),
                             profile->dtcs[profile->input_dtcs[input].of[INPUT_LOST]].name);
            g_strv_builder_add(hints, text->str);
        }
    }
    return g_strv_builder_end(hints);
}
