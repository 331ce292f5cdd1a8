#include "setup/a2l.h"

#include <math.h>

#include "base/units.h"
#include "core/control/thousandths.h"
#include "core/xcp/slave.h"

#define ID_IS_EXTENDED UINT32_C(0x80000000)
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

enum {
    HIGHEST_VALUE = INT32_MAX / THOUSANDTHS_PER_UNIT,
};

static const char *const unit_methods[QUANTITY_COUNT] = {
    [QUANTITY_STATE] = "number",
    [QUANTITY_DEGC] = "degC",
    [QUANTITY_KMH] = "km_per_h",
    [QUANTITY_KPA] = "kPa",
    [QUANTITY_RPM] = "rpm",
    [QUANTITY_VOLTS] = "volts",
    [QUANTITY_SECONDS] = "seconds",
    [QUANTITY_PERCENT] = "percent",
    [QUANTITY_PERCENT_PER_S] = "percent_per_s",
    [QUANTITY_AMPS] = "amps",
    [QUANTITY_OHMS] = "ohms",
};

enum state_method {
    OFF_ON,
    FAN_LEVELS,
    KEY_POSITIONS,
};

static const struct {
    const char *name;
    int count;
    const char *states[4];
} state_methods[] = {
    [OFF_ON] = {"off_on", 2, {"off", "on"}},
    [FAN_LEVELS] = {"fan_level", 3, {"off", "low", "high"}},
    [KEY_POSITIONS] = {"key_position", 4, {"off", "accessory", "run", "start"}},
};

static const struct {
    const char *name;
    const char *meaning;
} timers[TIMER_COUNT] = {
    [TIMER_MIN_ON_LEFT] = {"timer.min_on_left", "what is left of min_on_time"},
    [TIMER_STAGGER_LEFT] = {"timer.stagger_left", "what is left of stagger_time"},
    [TIMER_AFTER_RUN_LEFT] = {"timer.after_run_left", "what is left of after_run_time"},
    [TIMER_MONITOR_PAUSE_LEFT] = {"timer.monitor_pause_left", "what is left of monitor_pause_time"},
    [TIMER_FAN_ON] = {"timer.fan_on", "for how long the node has asked for the fan"},
    [TIMER_ENGINE_RUN] = {"timer.engine_run", "for how long the engine has run in this key cycle"},
};

struct writer {
    GString *text;
    GHashTable *names; /* of measurements and characteristics, which must all differ */
};

/* How a value's thousandths are shown, and the range of what is shown. */
struct conversion {
    const char *method;
    double min;
    double max;
};

static struct conversion in_unit(enum quantity quantity, double min, double max)
{
    return (struct conversion){unit_methods[quantity], fmax(min, -HIGHEST_VALUE),
                               fmin(max, HIGHEST_VALUE)};
}

/* The limits of a table of words are raw. */
static struct conversion in_words(enum state_method method)
{
    return (struct conversion){state_methods[method].name, 0,
                               (state_methods[method].count - 1) * THOUSANDTHS_PER_UNIT};
}

/* Tools differ on escapes and encodings, so the string has need of neither. */
static void put_string(GString *text, const char *string)
{
    g_string_append(text, " \"");
    for (const char *at = string; *at != '\0'; at++) {
        char plain = g_ascii_isprint(*at) && *at != '\\' ? *at : '?';

        g_string_append_c(text, plain == '"' ? '\'' : plain);
    }
    g_string_append_c(text, '"');
}

/* A key may be any text, and may be an input's name too. */
static const char *name_for_key(struct writer *writer, const char *key)
{
    GString *name = g_string_new(g_ascii_isdigit(key[0]) ? "_" : "");

    g_strcanon(g_string_append(name, key)->str, NAME_CHARACTERS, '_');
    while (g_hash_table_contains(writer->names, name->str)) {
        g_string_append_c(name, '_');
    }
    char *kept = g_string_free(name, false);

    g_hash_table_add(writer->names, kept);
    return kept;
}

static void put_segment(GString *text, const struct profile *profile)
{
    g_string_append_printf(
        text,
        "/begin MOD_PAR \"\"\n"
        "  /begin MEMORY_SEGMENT calibration \"\" DATA FLASH INTERN 0x%X 0x%X -1 -1 -1 -1 -1\n"
        "    /begin IF_DATA XCP\n"
        "      /begin SEGMENT 0 %d 0 0 0\n"
        "        /begin CHECKSUM XCP_CRC_32 /end CHECKSUM\n",
        (unsigned)XCP_CALIBRATIONS, (unsigned)profile->key_count * XCP_VALUE_BYTES, XCP_PAGE_COUNT);
    for (int page = 0; page < XCP_PAGE_COUNT; page++) {
        g_string_append_printf(text,
                               "        /begin PAGE %d ECU_ACCESS_DONT_CARE "
                               "XCP_READ_ACCESS_DONT_CARE XCP_WRITE_ACCESS_%s /end PAGE\n",
                               page, page == XCP_WORKING_PAGE ? "DONT_CARE" : "NOT_ALLOWED");
    }
    g_string_append(text, "      /end SEGMENT\n"
                          "    /end IF_DATA\n"
                          "  /end MEMORY_SEGMENT\n"
                          "/end MOD_PAR\n\n");
}

static unsigned a2l_id(uint32_t id)
{
    return id | (xcp_id_filter(id).extended ? ID_IS_EXTENDED : 0);
}

static void put_interface(GString *text, const struct xcp_setup *xcp)
{
    const struct xcp_command *command;

    g_string_append_printf(text,
                           "/begin IF_DATA XCP\n"
                           "  /begin PROTOCOL_LAYER 0x0100 1000 1000 0 0 0 0 0 %d %d "
                           "BYTE_ORDER_MSB_LAST ADDRESS_GRANULARITY_BYTE\n",
                           XCP_PACKET_BYTES_MAX, XCP_PACKET_BYTES_MAX);
    for (size_t i = 0; (command = xcp_command_at(i)) != NULL; i++) {
        if (command->optional_name != NULL) {
            g_string_append_printf(text, "    OPTIONAL_CMD %s\n", command->optional_name);
        }
    }
    g_string_append_printf(
        text,
        "  /end PROTOCOL_LAYER\n"
        "  /begin DAQ DYNAMIC %d %d 0 OPTIMISATION_TYPE_DEFAULT ADDRESS_EXTENSION_FREE\n"
        "    IDENTIFICATION_FIELD_TYPE_ABSOLUTE GRANULARITY_ODT_ENTRY_SIZE_DAQ_BYTE %d "
        "NO_OVERLOAD_INDICATION\n",
        DAQ_LISTS_MAX, DAQ_EVENT_COUNT, XCP_DATA_BYTES_MAX);
    for (int i = 0; i < DAQ_EVENT_COUNT; i++) {
        g_string_append_printf(text,
                               "    /begin EVENT \"%s\" \"%s\" %d DAQ 255 %d 6 0 /end EVENT\n",
                               daq_events[i].name, daq_events[i].name, i, daq_events[i].period_ms);
    }
    g_string_append_printf(text,
                           "  /end DAQ\n"
                           "  /begin XCP_ON_CAN 0x0100 CAN_ID_MASTER 0x%X CAN_ID_SLAVE 0x%X "
                           "BAUDRATE 500000 /end XCP_ON_CAN\n"
                           "/end IF_DATA\n\n",
                           a2l_id(xcp->request_id), a2l_id(xcp->reply_id));
}

static void put_methods(GString *text)
{
    for (enum quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
        g_string_append_printf(text,
                               "/begin COMPU_METHOD %s \"\" LINEAR \"%%12.%d\" \"%s\" "
                               "COEFFS_LINEAR 0.001 0 /end COMPU_METHOD\n",
                               unit_methods[quantity], quantity == QUANTITY_STATE ? 0 : 3,
                               unit_symbol(quantity));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(state_methods); i++) {
        const char *name = state_methods[i].name;

        g_string_append_printf(text,
                               "/begin COMPU_METHOD %s \"\" TAB_VERB \"%%12.0\" \"\" "
                               "COMPU_TAB_REF %s.states /end COMPU_METHOD\n"
                               "/begin COMPU_VTAB %s.states \"\" TAB_VERB %d",
                               name, name, name, state_methods[i].count);
        for (int state = 0; state < state_methods[i].count; state++) {
            g_string_append_printf(text, " %d \"%s\"", state * THOUSANDTHS_PER_UNIT,
                                   state_methods[i].states[state]);
        }
        g_string_append(text, " DEFAULT_VALUE \"no reading\" /end COMPU_VTAB\n");
    }
    g_string_append(text, "/begin RECORD_LAYOUT thousandths FNC_VALUES 1 SLONG ROW_DIR DIRECT "
                          "/end RECORD_LAYOUT\n\n");
}

static uint32_t xcp_address(enum xcp_area area, size_t index)
{
    return area + (uint32_t)index * XCP_VALUE_BYTES;
}

static void put_measurement(struct writer *writer, const char *name, const char *meaning,
                            struct conversion conversion, uint32_t address)
{
    g_hash_table_add(writer->names, g_strdup(name));
    g_string_append_printf(writer->text,
                           "/begin MEASUREMENT %s \"%s\" SLONG %s 0 0 %.10g %.10g ECU_ADDRESS 0x%X "
                           "/end MEASUREMENT\n",
                           name, meaning, conversion.method, conversion.min, conversion.max,
                           address);
}

static struct conversion input_conversion(const struct profile *profile, enum input input)
{
    const struct input_info *info = &profile->inputs[input];

    if (input == INPUT_IGNITION) {
        return in_words(KEY_POSITIONS);
    }
    return info->quantity == QUANTITY_STATE && info->valid_min == 0 && info->valid_max == 1
               ? in_words(OFF_ON)
               : in_unit(info->quantity, info->valid_min, info->valid_max);
}

static struct conversion output_conversion(const struct profile *profile,
                                           const struct output_info *info)
{
    switch (info->role) {
    case SHOWS_LEVEL:
        return in_words(FAN_LEVELS);
    case SHOWS_DUTY:
    case SHOWS_MOTOR:
        return in_unit(QUANTITY_PERCENT, 0, info->max);
    case SHOWS_DTC_COUNT:
        return in_unit(QUANTITY_STATE, 0, profile->dtc_count);
    case SHOWS_DTC_CODE:
        return in_unit(QUANTITY_STATE, 0, UINT16_MAX);
    default:
        return in_words(OFF_ON);
    }
}

static void put_measurements(struct writer *writer, const struct profile *profile)
{
    for (enum input input = 0; input < profile->input_count; input++) {
        put_measurement(writer, profile->inputs[input].name, "input: its last valid reading",
                        input_conversion(profile, input), xcp_address(XCP_INPUTS, input));
    }
    for (size_t i = 0; i < output_count; i++) {
        put_measurement(writer, output_infos[i].name, "output",
                        output_conversion(profile, &output_infos[i]), xcp_address(XCP_OUTPUTS, i));
    }
    for (size_t i = 0; i < TIMER_COUNT; i++) {
        put_measurement(writer, timers[i].name, timers[i].meaning,
                        in_unit(QUANTITY_SECONDS, 0, INFINITY), xcp_address(XCP_TIMERS, i));
    }
    g_string_append_c(writer->text, '\n');
}

static void put_characteristics(struct writer *writer, const struct calibrations *all)
{
    for (size_t key = 0; key < all->key_count; key++) {
        const struct calibration *item = &all->items[key];
        struct conversion conversion =
            in_unit(item->quantity, all->limits[key].min, all->limits[key].max);
        g_autofree char *meaning = item->needs != NULL
                                       ? g_strdup_printf("does nothing without %s", item->needs)
                                       : g_strdup_printf("%s = %s %s", item->key, item->written,
                                                         provenance_word(item->provenance));

        g_string_append_printf(writer->text, "/begin CHARACTERISTIC %s",
                               name_for_key(writer, item->key));
        put_string(writer->text, meaning);
        g_string_append_printf(
            writer->text, " VALUE 0x%X thousandths 0 %s %.10g %.10g /end CHARACTERISTIC\n",
            xcp_address(XCP_CALIBRATIONS, key), conversion.method, conversion.min, conversion.max);
    }
}

char *a2l_text(const struct node_setup *node, const struct vehicle *vehicle)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *text = g_string_new("ASAP2_VERSION 1 71\n"
                                 "/begin PROJECT fanecu \"Written by fanecu " FANECU_VERSION "\"\n"
                                 "/begin MODULE fan");
    struct writer writer = {text, names};

    put_string(text, vehicle->title);
    g_string_append(text, "\n\n/begin MOD_COMMON \"\" BYTE_ORDER MSB_LAST /end MOD_COMMON\n");
    put_segment(text, &node->profile);
    put_interface(text, &node->xcp);
    put_methods(text);
    put_measurements(&writer, &node->profile);
    put_characteristics(&writer, &vehicle->calibrations);
    g_string_append(text, "\n/end MODULE\n/end PROJECT\n");
    return g_string_free(text, false);
}
