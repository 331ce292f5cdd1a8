#include "core/control/pins.h"

const struct driver_info driver_infos[DRIVER_COUNT] = {
    {"Driver1", INPUT_CONTROL1_VOLTAGE, DTC_P0480},
    {"Driver2", INPUT_CONTROL2_VOLTAGE, DTC_P0481},
};
