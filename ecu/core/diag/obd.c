#include "core/diag/obd.h"

enum mode {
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

enum info_type {
    INFO_VIN = 0x02,
    INFO_CALIBRATION_ID = 0x04,
    INFO_ECU_NAME = 0x0A,
};

enum {
    REQUEST_BYTES_MAX = 7, /* six PIDs, or three with their frame numbers */
    BITMAP_PIDS = 32,
    MIL_ON = 0x80,
    COMPONENT_MONITOR_READY = 0x040000,
    STANDARD_OBD_II = 0x01,
    ECU_ACRONYM_BYTES = 4,
    ECU_TEXT_BYTES = 16,
};

/* The PID's place in the bitmap that PID 00 returns. */
static uint32_t pid_bit(unsigned pid)
{
    return UINT32_C(1) << (BITMAP_PIDS - pid);
}

/* Every reply is gated by the bitmap, so the two cannot disagree. */
static bool is_offered(uint32_t bitmap, unsigned pid)
{
    return pid == PID_SUPPORTED || (pid <= BITMAP_PIDS && (bitmap & pid_bit(pid)) != 0);
}

static uint32_t reading_pids(const struct control *control)
{
    const bool *bound = control->setup.bound;

    return pid_bit(PID_COOLANT) | pid_bit(PID_RUN_TIME) |
           (bound[INPUT_ENGINE_SPEED] ? pid_bit(PID_ENGINE_SPEED) : 0) |
           (bound[INPUT_VEHICLE_SPEED] ? pid_bit(PID_VEHICLE_SPEED) : 0) |
           (bound[INPUT_INTAKE_AIR_TEMP] ? pid_bit(PID_INTAKE_AIR) : 0);
}

static void put_reading(struct message *reply, unsigned pid, const struct freeze_frame *car)
{
    switch (pid) {
    case PID_COOLANT:
        message_put_rounded(reply, car->coolant_degc + 40, UINT8_MAX, 1);
        break;
    case PID_ENGINE_SPEED:
        message_put_rounded(reply, car->engine_rpm * 4, UINT16_MAX, 2);
        break;
    case PID_VEHICLE_SPEED:
        message_put_rounded(reply, car->speed_kmh, UINT8_MAX, 1);
        break;
    case PID_INTAKE_AIR:
        message_put_rounded(reply, car->intake_degc + 40, UINT8_MAX, 1);
        break;
    default:
        message_put_rounded(reply, car->run_time_s, UINT16_MAX, 2);
    }
}

static void put_live_pid(struct exchange *exchange, uint8_t pid)
{
    const struct fault_memory *memory = &exchange->control->memory;
    struct message *reply = exchange->reply;
    uint32_t bitmap =
        reading_pids(exchange->control) | pid_bit(PID_MONITOR_STATUS) | pid_bit(PID_OBD_STANDARD);

    if (!is_offered(bitmap, pid)) {
        return;
    }
    message_put(reply, pid, 1);
    if (pid == PID_SUPPORTED) {
        message_put(reply, bitmap, 4);
    } else if (pid == PID_MONITOR_STATUS) {
        uint32_t confirmed = dtc_count(fault_memory_matching(memory, DTC_CONFIRMED));

        message_put(reply, (fault_memory_lights_mil(memory) ? MIL_ON : 0) | confirmed, 1);
        message_put(reply, COMPONENT_MONITOR_READY, 3);
    } else if (pid == PID_OBD_STANDARD) {
        message_put(reply, STANDARD_OBD_II, 1);
    } else {
        struct freeze_frame car = control_snapshot(exchange->control, exchange->instant.now_us);

        put_reading(reply, pid, &car);
    }
}

static void put_frozen_pid(struct exchange *exchange, uint8_t pid, uint8_t frame_number)
{
    const struct fault_memory *memory = &exchange->control->memory;
    struct message *reply = exchange->reply;
    enum dtc cause = fault_memory_foremost(memory);
    uint32_t bitmap =
        pid_bit(PID_FREEZE_CODE) | (cause != DTCS_MAX ? reading_pids(exchange->control) : 0);

    if (frame_number != 0 || !is_offered(bitmap, pid)) {
        return;
    }
    message_put(reply, pid, 1);
    message_put(reply, frame_number, 1);
    if (pid == PID_SUPPORTED) {
        message_put(reply, bitmap, 4);
    } else if (pid == PID_FREEZE_CODE) {
        message_put(reply,
                    cause != DTCS_MAX ? exchange->control->setup.profile->dtcs[cause].obd_code : 0,
                    2);
    } else {
        put_reading(reply, pid, &memory->records[cause].freeze_frame);
    }
}

static void put_vehicle_info(struct exchange *exchange, uint8_t type)
{
    struct message *reply = exchange->reply;
    uint32_t bitmap = pid_bit(INFO_VIN) | pid_bit(INFO_CALIBRATION_ID) | pid_bit(INFO_ECU_NAME);

    if (!is_offered(bitmap, type)) {
        return;
    }
    message_put(reply, type, 1);
    if (type == PID_SUPPORTED) {
        message_put(reply, bitmap, 4);
        return;
    }
    message_put(reply, 1, 1); /* how many items follow */
    if (type == INFO_VIN) {
        message_put_text(reply, exchange->vin, VIN_LENGTH);
    } else if (type == INFO_CALIBRATION_ID) {
        message_put_text(reply, exchange->calibration_id, CALIBRATION_ID_LENGTH);
    } else {
        message_put_text(reply, "FAN", ECU_ACRONYM_BYTES);
        message_put_text(reply, "-FanControl", ECU_TEXT_BYTES);
    }
}

/* Returns whether any of the PIDs is supported. */
static bool answer_pids(struct exchange *exchange, enum mode mode)
{
    const uint8_t *request = exchange->request;
    size_t stride = mode == MODE_FREEZE_FRAME ? 2 : 1;

    if (exchange->request_bytes > REQUEST_BYTES_MAX) {
        return false;
    }
    for (size_t at = 1; at + stride <= exchange->request_bytes; at += stride) {
        if (mode == MODE_LIVE_DATA) {
            put_live_pid(exchange, request[at]);
        } else if (mode == MODE_FREEZE_FRAME) {
            put_frozen_pid(exchange, request[at], request[at + 1]);
        } else {
            put_vehicle_info(exchange, request[at]);
        }
    }
    return exchange->reply->length > 1;
}

static void put_codes(struct exchange *exchange, dtc_set codes)
{
    struct message *reply = exchange->reply;

    message_put(reply, dtc_count(codes), 1);
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            message_put(reply, exchange->control->setup.profile->dtcs[dtc].obd_code, 2);
        }
    }
}

/* Returns whether the mode is supported. */
static bool answer_codes(struct exchange *exchange, enum mode mode)
{
    const struct fault_memory *memory = &exchange->control->memory;

    switch (mode) {
    case MODE_CONFIRMED_CODES:
        put_codes(exchange, fault_memory_matching(memory, DTC_CONFIRMED));
        return true;
    case MODE_PENDING_CODES:
        put_codes(exchange, fault_memory_matching(memory, DTC_PENDING));
        return true;
    case MODE_PERMANENT_CODES:
        put_codes(exchange, fault_memory_permanent(memory));
        return true;
    case MODE_CLEAR:
        control_clear_codes(exchange->control, ALL_CODES);
        return true;
    default:
        return false;
    }
}

void obd_answer(struct exchange *exchange)
{
    enum mode mode = exchange->request[0];
    bool answered;

    message_put(exchange->reply, mode | POSITIVE_RESPONSE, 1);
    if (mode == MODE_LIVE_DATA || mode == MODE_FREEZE_FRAME || mode == MODE_VEHICLE_INFO) {
        answered = answer_pids(exchange, mode);
    } else {
        answered = exchange->request_bytes == 1 && answer_codes(exchange, mode);
    }
    if (!answered) {
        exchange->reply->length = 0;
    }
}
