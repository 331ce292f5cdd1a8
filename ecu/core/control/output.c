#include "core/control/output.h"

const char output_names[OUTPUT_COUNT][16] = {
    [OUTPUT_FAN_LEVEL] = "FanLevel",
    [OUTPUT_RELAY1] = "Relay1",
    [OUTPUT_RELAY2] = "Relay2",
    [OUTPUT_RELAY3] = "Relay3",
    [OUTPUT_MAIN_RELAY] = "MainRelay",
    [OUTPUT_HEATER_RELAY] = "HeaterRelay",
    [OUTPUT_AC_CLUTCH_RELAY] = "AcClutchRelay",
    [OUTPUT_FAN1_SPEED] = "Fan1Speed",
    [OUTPUT_FAN2_SPEED] = "Fan2Speed",
    [OUTPUT_REASON_COOLANT] = "ReasonCoolant",
    [OUTPUT_REASON_AC] = "ReasonAc",
    [OUTPUT_REASON_DTC] = "ReasonDtc",
    [OUTPUT_REASON_MIN_ON] = "ReasonMinOn",
    [OUTPUT_REASON_AFTER_RUN] = "ReasonAfterRun",
    [OUTPUT_REASON_SERVICE] = "ReasonService",
    [OUTPUT_FAILSAFE] = "Failsafe",
    [OUTPUT_MIL] = "Mil",
    [OUTPUT_DTC_COUNT] = "DtcCount",
    [OUTPUT_DTC_CODE] = "DtcCode",
};
