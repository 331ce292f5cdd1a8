/* OBD-II (SAE J1979). What is malformed or not supported gets silence, never an NRC. */
#pragma once

#include "core/diag/exchange.h"
#include "core/diag/frozen.h"

enum {
    OBD_MODE_MAX = 0x0F,
};

enum obd_mode {
    MODE_LIVE_DATA = 0x01,
    MODE_FREEZE_FRAME = 0x02,
    MODE_CONFIRMED_CODES = 0x03,
    MODE_CLEAR = 0x04,
    MODE_PENDING_CODES = 0x07,
    MODE_VEHICLE_INFO = 0x09,
    MODE_PERMANENT_CODES = 0x0A,
};

enum pid {
    PID_SUPPORTED = 0x00,
    PID_MONITOR_STATUS = 0x01,
    PID_FREEZE_CODE = 0x02,
    PID_COOLANT = 0x05,
    PID_ENGINE_SPEED = 0x0C,
    PID_VEHICLE_SPEED = 0x0D,
    PID_INTAKE_AIR = 0x0F,
    PID_OBD_STANDARD = 0x1C,
    PID_RUN_TIME = 0x1F,
};

/* The ID is 0 for a value that has no PID. */
extern const struct scaling obd_frozen_pids[FROZEN_VALUE_COUNT];

void obd_answer(struct exchange *exchange);
