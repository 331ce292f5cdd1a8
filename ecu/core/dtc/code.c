#include "core/dtc/code.h"

const struct dtc_info builtin_dtcs[] = {
    [DTC_P0115] = {"P0115", 0x0115, "coolant signal invalid"},
    [DTC_P0117] = {"P0117", 0x0117, "coolant reading above its range"},
    [DTC_P0118] = {"P0118", 0x0118, "coolant reading below its range"},
    [DTC_U0100] = {"U0100", 0xC100, "coolant signal lost"},
    [DTC_P0217] = {"P0217", 0x0217, "engine overheating"},
    [DTC_P0480] = {"P0480", 0x0480, "fan control circuit 1"},
    [DTC_P0481] = {"P0481", 0x0481, "fan control circuit 2"},
    [DTC_U0121] = {"U0121", 0xC121, "vehicle speed signal lost"},
    [DTC_P0500] = {"P0500", 0x0500, "vehicle speed signal invalid"},
    [DTC_U0164] = {"U0164", 0xC164, "A/C request signal lost"},
    [DTC_U0424] = {"U0424", 0xC424, "A/C request signal invalid"},
    [DTC_P0530] = {"P0530", 0x0530, "A/C pressure signal lost or invalid"},
};

const size_t builtin_dtc_count = sizeof builtin_dtcs / sizeof builtin_dtcs[0];
