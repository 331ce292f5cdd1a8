#include "host/replay/hints.h"

#include <inttypes.h>
#include <stdio.h>

/* Loggers drop frames for a moment, and scan tools poll slowly. Longer is more likely a fault. */
#define LOGGER_GAP_MAX_US (15 * US_PER_S)

static bool explain(const struct tally *tally, enum input input, char *text, size_t bytes)
{
    const struct input_tally *own = &tally->inputs[input];
    const char *name = input_infos[input].name;
    int64_t gap_us = own->longest_gap_us;
    bool came_back = gap_us >= tally->setup->plan.inputs[input].timeout_us;
    bool key_is_known = tally->inputs[INPUT_IGNITION].frames > 0 ||
                        tally->setup->plan.inputs[INPUT_IGNITION].source == SOURCE_TRAFFIC;
    int64_t timeout_s = gap_us / US_PER_S + 1;
    int used = 0;

    if (own->frames == 0) {
        return snprintf(text, bytes,
                        "the log never gives %s; if the logger left it out, give it a value with "
                        "--input %s=%d",
                        name, name, input == INPUT_COOLANT_TEMP ? 90 : 0) > 0;
    }
    if (!own->lost) {
        return snprintf(text, bytes,
                        "it set in --tail, after the log's last frame; "
                        "--no-timeouts holds the last values") > 0;
    }
    if (came_back && (gap_us <= LOGGER_GAP_MAX_US || own->lost_with_all_traffic)) {
        used =
            snprintf(text, bytes,
                     "%s came back after %s; if the logger %s, use --set %s.timeout=%" PRId64 "s",
                     name, duration_text(gap_us).text,
                     own->lost_with_all_traffic ? "paused" : "dropped frames", name, timeout_s);
    }
    if (own->lost_with_all_traffic && !key_is_known) {
        used +=
            snprintf(text + used, bytes - (size_t)used,
                     "%s whole bus was silent; if the car was off, use --input Ignition=traffic",
                     used > 0 ? ". The" : "the");
    }
    return used > 0;
}

struct hints hints_from(const struct tally *tally)
{
    struct hints hints = {0};

    for (unsigned input = 0; input < WATCHED_INPUT_COUNT; input++) {
        if (tally->inputs[input].lost || tally->inputs[input].lost_after_the_end) {
            char *text = hints.texts[hints.count];
            size_t used = (size_t)sprintf(text, "%s: ", dtc_infos[code_for_lost(input)].name);

            hints.count += explain(tally, input, text + used, sizeof hints.texts[0] - used);
        }
    }
    return hints;
}
