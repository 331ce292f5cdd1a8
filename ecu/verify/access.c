#include "verify/access.h"

#include <math.h>
#include <stdio.h>

#include "setup/map/any_signal.h"
#include "setup/map/message_rules.h"
#include "setup/profile/rows.h"

/* A scheduler may hold a changed frame back for this long. */
#define FRAME_GAP_US (10 * US_PER_MS)

/* Codes are polled, so they show this much later than a signal. */
#define CODES_DELAY_US (200 * US_PER_MS)

#define PULSE_GRAIN_US (100 * US_PER_MS)

/* Every experiment waits for the timers and the frames, so these bound the time of a run. */
#define TIMER_MAX_S 3600
#define CYCLE_MAX_US (10 * US_PER_S)

static bool shows_fan(const struct profile *profile, size_t output)
{
    return output == OUTPUT_FAN_LEVEL || (output == OUTPUT_FAN_DUTY && has_pwm(profile)) ||
           shows_part(profile, output, SHOWS_MOTOR) ||
           (output <= OUTPUT_RELAY3 && shows_part(profile, output, SHOWS_RELAY));
}

static bool shows_fan_logic(const struct profile *profile, size_t output)
{
    enum output_role role = output_infos[output].role;

    return shows_fan(profile, output) || shows_part(profile, output, SHOWS_RELAY) ||
           role == SHOWS_REASON || role == SHOWS_FLAG;
}

static bool shares_its_bits(struct table_row row)
{
    for (size_t i = 0; i < row.message->signal_count; i++) {
        const struct com_signal *other = &row.message->signals[i];

        if (other->slot != row.signal->slot && other->slot != SLOT_CONSTANT &&
            rows_share_bits(row.message, row.signal, other)) {
            return true;
        }
    }
    return false;
}

static void find_gauges(struct access *access)
{
    const struct node_setup *node = &access->setup->node;

    access->fault_gauges = gauge_bit(CODES_CHANNEL);
    for (unsigned output = 0; output < output_count; output++) {
        struct table_row row = table_find(&node->table, SENT_BY_NODE, output_slot(output));

        access->rows[output] = row;
        if (row.signal == NULL) {
            continue;
        }
        if (shares_its_bits(row)) {
            access->shared |= gauge_bit(output);
        } else if (shows_fan_logic(&node->profile, output)) {
            access->fan_gauges |= gauge_bit(output);
        } else if (output == OUTPUT_MIL) {
            access->fault_gauges |= gauge_bit(output);
        }
    }
}

static bool choose_main_gauge(struct access *access)
{
    static const enum output best_first[] = {OUTPUT_FAN_DUTY,   OUTPUT_FAN_LEVEL, OUTPUT_FAN1_SPEED,
                                             OUTPUT_FAN2_SPEED, OUTPUT_RELAY1,    OUTPUT_RELAY2,
                                             OUTPUT_RELAY3};

    for (size_t i = 0; i < G_N_ELEMENTS(best_first); i++) {
        access->main_gauge = best_first[i];
        if (has_gauge(access->fan_gauges, best_first[i]) &&
            shows_fan(&access->setup->node.profile, best_first[i])) {
            return true;
        }
    }
    return false;
}

static int64_t longest_cycle_us(const struct access *access, gauge_set gauges)
{
    int64_t cycle_us = 0;

    for (unsigned output = 0; output < output_count; output++) {
        if (has_gauge(gauges, output)) {
            cycle_us = later_us(cycle_us, access->rows[output].message->cycle_us);
        }
    }
    return cycle_us;
}

static void find_times(struct access *access)
{
    int64_t cycle_us = longest_cycle_us(access, access->fan_gauges);
    int64_t input_delay_us = FRAME_GAP_US;

    for (size_t input = 0; input < access->axis_count; input++) {
        const struct com_message *message = access->axes[input].row.message;

        if (message != NULL && message->cyclic_only) {
            input_delay_us = later_us(input_delay_us, message->cycle_us);
        }
    }
    access->slack_us = access->tolerance_us + input_delay_us + cycle_us;
    access->sleep_us = silence_limit_us(cycle_us);
    /* So that a whole cycle of it is left to judge. */
    access->pulse_us = ((access->slack_us + cycle_us) / PULSE_GRAIN_US + 2) * PULSE_GRAIN_US;
}

static bool check_times(const struct access *access, struct problem *problem)
{
    const struct setup *setup = access->setup;
    const struct calibrations *calibrations = &setup->vehicle.calibrations;

    for (calibration_index index = 0; index < calibrations->count; index++) {
        const struct calibration *item = &calibrations->items[index];

        if (item->quantity == QUANTITY_SECONDS && calibrations->values[index] > TIMER_MAX_S) {
            return fail(problem, "%s is %g s, and verify can wait for timers of up to 1 h",
                        item->key[0] != '\0' ? item->key : "a delay of the profile",
                        calibrations->values[index]);
        }
    }
    for (size_t input = 0; input < access->axis_count; input++) {
        int64_t timeout_us = setup->node.feeds[input].timeout_us;

        if (axis_is_settable(&access->axes[input]) && timeout_us != NEVER_US &&
            timeout_us > TIMER_MAX_S * US_PER_S) {
            return fail(problem,
                        "%s has a timeout of over 1 h; for verify, shorten it or write none",
                        access->axes[input].info->name);
        }
    }
    return access->slack_us - access->tolerance_us <= 2 * CYCLE_MAX_US ||
           fail(problem, "the frames of the fan and its inputs come too seldom to be timed; verify "
                         "takes cycles of up to 10 s");
}

bool access_open(struct access *access, const struct setup *setup, int64_t tolerance_us,
                 struct problem *problem)
{
    const struct node_setup *node = &setup->node;

    *access = (struct access){
        .setup = setup, .axis_count = node->profile.input_count, .tolerance_us = tolerance_us};
    for (enum input input = 0; input < access->axis_count; input++) {
        access->axes[input] = axis_of(node, input);
        if (node->feeds[input].is_own_sensor && profile_uses_input(&node->profile, input)) {
            return fail(problem,
                        "%s is in a message that the ECU sends itself, so no frame can set it; "
                        "bind it to a signal that the ECU receives",
                        node->profile.inputs[input].name);
        }
    }
    find_gauges(access);
    find_times(access);
    if (!check_times(access, problem)) {
        return false;
    }
    return choose_main_gauge(access) ||
           fail(problem,
                "the map shows nothing of the fan of %s; bind FanLevel, FanDuty, Fan1Speed or a "
                "fan relay to a signal of the ECU, as in --output MESSAGE.SIGNAL=FanLevel",
                setup->vehicle.name);
}

bool access_keep(struct access *access, gauge_set heard, struct problem *problem)
{
    const struct com_message *awaited = access->rows[access->main_gauge].message;

    access->fan_gauges &= heard;
    access->fault_gauges &= heard;
    find_times(access);
    return choose_main_gauge(access) ||
           fail(problem,
                "the ECU sent no %s frame (ID %03X, %u bytes), so no check of the fan can run; "
                "name its own fan signal with --map, or with --dbc and --output",
                awaited->name, awaited->start.id, awaited->start.length);
}

int64_t access_cycle_us(const struct access *access, const struct com_message *message)
{
    const struct setup *setup = access->setup;
    const struct dbc_message *described;
    struct problem ignored;

    if (!bindings_find_message(&setup->bindings, &setup->node, message->name, &described,
                               &ignored)) {
        return message->cycle_us;
    }
    struct message_rule rule = message_rule_for(setup->bindings.message_rules, described);

    return described->cycle_us > 0 || rule.keys->given[MAP_CYCLE] != NULL ? message->cycle_us : 0;
}

int64_t access_slack_us(const struct access *access, gauge_set gauges)
{
    int64_t slower_us =
        longest_cycle_us(access, gauges) - longest_cycle_us(access, access->fan_gauges);

    return access->slack_us +
           later_us(slower_us, has_gauge(gauges, CODES_CHANNEL) ? CODES_DELAY_US : 0);
}

int32_t gauge_reading(const struct access *access, unsigned gauge, int32_t value)
{
    const struct com_signal *signal = access->rows[gauge].signal;
    double reading = com_signal_value_of(signal, com_signal_raw_of(signal, value));

    return fabs(reading) < NO_FRAME ? (int32_t)lrint(reading) : NO_OUTPUT;
}

static bool is_percentage(unsigned gauge)
{
    return gauge < output_count &&
           (output_infos[gauge].role == SHOWS_DUTY || output_infos[gauge].role == SHOWS_MOTOR);
}

int32_t gauge_margin(const struct access *access, unsigned gauge)
{
    if (!is_percentage(gauge) || access->rows[gauge].signal->translation_count > 0) {
        return 0;
    }
    double step = ceil(fabs(access->rows[gauge].signal->layout.factor));

    /* A signal of a few steps is a level, and its neighbour is another. */
    return step <= 5 ? (int32_t)step : 0;
}

struct value_text gauge_value_text(unsigned gauge, int32_t value)
{
    static const char *const levels[] = {"off", "low", "high"};
    struct value_text text;

    if (gauge == OUTPUT_FAN_LEVEL && value >= FAN_OFF && value <= FAN_HIGH) {
        g_strlcpy(text.text, levels[value], sizeof text.text);
    } else if (output_infos[gauge].max == 1 && (value == 0 || value == 1)) {
        g_strlcpy(text.text, value != 0 ? "on" : "off", sizeof text.text);
    } else {
        snprintf(text.text, sizeof text.text, "%d%s", value, is_percentage(gauge) ? " %" : "");
    }
    return text;
}

char *gauge_text(const struct access *access, unsigned gauge, int32_t reading)
{
    if (gauge == CODES_CHANNEL) {
        return g_strdup(reading == 1 ? "an active code" : "no active code");
    }
    if (reading == NO_FRAME) {
        return g_strdup_printf("no %s frame", access->rows[gauge].message->name);
    }
    return g_strdup_printf("%s = %s", output_infos[gauge].name,
                           reading == NO_OUTPUT ? "no valid value"
                                                : gauge_value_text(gauge, reading).text);
}
