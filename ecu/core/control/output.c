#include "core/control/output.h"

#include "core/control/flags.h"

#define NONE 0

/* clang-format off */
const struct output_info output_infos[] = {
    [OUTPUT_FAN_LEVEL]        = {"FanLevel",       0x0200, SHOWS_LEVEL,     FAN_HIGH, "",                NONE},
    [OUTPUT_RELAY1]           = {"Relay1",         0x0201, SHOWS_RELAY,     1,        "Relay1",          NONE},
    [OUTPUT_RELAY2]           = {"Relay2",         0x0202, SHOWS_RELAY,     1,        "Relay2",          NONE},
    [OUTPUT_RELAY3]           = {"Relay3",         0x0203, SHOWS_RELAY,     1,        "Relay3",          NONE},
    [OUTPUT_MAIN_RELAY]       = {"MainRelay",      0x0204, SHOWS_RELAY,     1,        "MainRelay",       NONE},
    [OUTPUT_HEATER_RELAY]     = {"HeaterRelay",    0x0205, SHOWS_RELAY,     1,        "HeaterRelay",     NONE},
    [OUTPUT_AC_CLUTCH_RELAY]  = {"AcClutchRelay",  0x0206, SHOWS_RELAY,     1,        "AcClutchRelay",   NONE},
    [OUTPUT_FAN1_SPEED]       = {"Fan1Speed",      0x0207, SHOWS_MOTOR,     100,      "Fan1",            NONE},
    [OUTPUT_FAN2_SPEED]       = {"Fan2Speed",      0x0208, SHOWS_MOTOR,     100,      "Fan2",            NONE},
    [OUTPUT_REASON_COOLANT]   = {"ReasonCoolant",  0x0209, SHOWS_REASON,    1,        "coolant",         REASON_COOLANT},
    [OUTPUT_REASON_AC]        = {"ReasonAc",       0x020A, SHOWS_REASON,    1,        "A/C",             REASON_AC},
    [OUTPUT_REASON_DTC]       = {"ReasonDtc",      0x020B, SHOWS_REASON,    1,        "failsafe",        REASON_DTC},
    [OUTPUT_REASON_MIN_ON]    = {"ReasonMinOn",    0x020C, SHOWS_REASON,    1,        "minimum on time", REASON_MIN_ON},
    [OUTPUT_REASON_AFTER_RUN] = {"ReasonAfterRun", 0x020D, SHOWS_REASON,    1,        "after-run",       REASON_AFTER_RUN},
    [OUTPUT_REASON_SERVICE]   = {"ReasonService",  0x020E, SHOWS_REASON,    1,        "service",         REASON_SERVICE},
    [OUTPUT_FAILSAFE]         = {"Failsafe",       0x020F, SHOWS_FLAG,      1,        "",                FLAG_FAILSAFE},
    [OUTPUT_MIL]              = {"Mil",            0x0210, SHOWS_MIL,       1,        "",                NONE},
    [OUTPUT_DTC_COUNT]        = {"DtcCount",       0x0211, SHOWS_DTC_COUNT, 12,       "",                NONE},
    [OUTPUT_DTC_CODE]         = {"DtcCode",        0x0212, SHOWS_DTC_CODE,  0xC424,   "",                NONE},
    [OUTPUT_FAN_DUTY]         = {"FanDuty",        0x0213, SHOWS_DUTY,      100,      "",                NONE},
    [OUTPUT_REASON_HEAT]      = {"ReasonHeat",     0x0214, SHOWS_REASON,    1,        "heat",            REASON_HEAT},
};
/* clang-format on */

const size_t output_count = sizeof output_infos / sizeof output_infos[0];

_Static_assert(sizeof output_infos / sizeof output_infos[0] <= OUTPUTS_MAX, "raise OUTPUTS_MAX");

bool shows_fault_memory(const struct output_info *info)
{
    return info->role == SHOWS_MIL || info->role == SHOWS_DTC_COUNT || info->role == SHOWS_DTC_CODE;
}

bool is_indicator(const struct output_info *info)
{
    return info->role == SHOWS_FLAG && info->label[0] != '\0';
}
