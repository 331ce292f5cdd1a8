#include "bench/seen_fans.h"

static bool is_carried(const struct bus_monitor *monitor, enum output output)
{
    return monitor->output_rows[output].signal != NULL;
}

size_t fan_speed_source(const struct bus_monitor *monitor)
{
    static const enum output best_first[] = {OUTPUT_FAN1_SPEED, OUTPUT_FAN_DUTY, OUTPUT_FAN_LEVEL,
                                             OUTPUT_RELAY1};

    for (size_t i = 0; i < G_N_ELEMENTS(best_first); i++) {
        if (is_carried(monitor, best_first[i])) {
            return best_first[i];
        }
    }
    return OUTPUTS_MAX;
}

void see_fans(const struct bus_monitor *monitor, int32_t outputs[OUTPUTS_MAX])
{
    size_t source = fan_speed_source(monitor);

    for (size_t i = 0; i < OUTPUTS_MAX; i++) {
        outputs[i] = monitor->seen.outputs[i] != NO_OUTPUT ? monitor->seen.outputs[i] : 0;
    }
    if (source != OUTPUTS_MAX) {
        int32_t full = output_infos[source].max;

        outputs[OUTPUT_FAN1_SPEED] = CLAMP(outputs[source], 0, full) * 100 / full;
    }
    if (!is_carried(monitor, OUTPUT_FAN_LEVEL)) {
        outputs[OUTPUT_FAN_LEVEL] = outputs[OUTPUT_FAN1_SPEED] > 0 ? FAN_HIGH : FAN_OFF;
    }
}
