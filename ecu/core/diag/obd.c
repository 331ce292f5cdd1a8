#include "core/diag/obd.h"

#include "core/can/crc32.h"
#include "core/control/thousandths.h"

enum info_type {
    INFO_VIN = 0x02,
    INFO_CALIBRATION_ID = 0x04,
    INFO_CVN = 0x06,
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

const struct scaling obd_frozen_pids[FROZEN_VALUE_COUNT] = {
    [FROZEN_COOLANT] = {PID_COOLANT, 1, 40, 1},
    [FROZEN_VEHICLE_SPEED] = {PID_VEHICLE_SPEED, 1, 0, 1},
    [FROZEN_ENGINE_SPEED] = {PID_ENGINE_SPEED, 2, 0, 4},
    [FROZEN_INTAKE_AIR] = {PID_INTAKE_AIR, 1, 40, 1},
    [FROZEN_RUN_TIME] = {PID_RUN_TIME, 2, 0, 1},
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
    for (enum frozen_value which = 0; which < FROZEN_VALUE_COUNT; which++) {
        if (obd_frozen_pids[which].id == pid) {
            message_put_scaled(reply, &obd_frozen_pids[which], frozen_value_of(car, which));
        }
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
    enum dtc cause = fault_memory_freeze_frame_dtc(memory);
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

/* Of the page in use, with the numbers that have no key. */
static uint32_t calibration_verification_number(const struct calibration_pages *pages)
{
    uint32_t crc = 0;

    for (size_t i = 0; i < pages->profile->calibration_count; i++) {
        uint32_t value = (uint32_t)to_thousandths(pages->in_use[i]);

        for (unsigned shift = 0; shift < 32; shift += 8) {
            crc = crc32_add(crc, (uint8_t)(value >> shift));
        }
    }
    return crc;
}

static void put_vehicle_info(struct exchange *exchange, uint8_t type)
{
    struct message *reply = exchange->reply;
    uint32_t bitmap = pid_bit(INFO_VIN) | pid_bit(INFO_CALIBRATION_ID) | pid_bit(INFO_CVN) |
                      pid_bit(INFO_ECU_NAME);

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
    } else if (type == INFO_CVN) {
        message_put(reply, calibration_verification_number(exchange->control->setup.pages), 4);
    } else {
        message_put_text(reply, "FAN", ECU_ACRONYM_BYTES);
        message_put_text(reply, "-FanControl", ECU_TEXT_BYTES);
    }
}

/* Returns whether any of the PIDs is supported. */
static bool answer_pids(struct exchange *exchange, enum obd_mode mode)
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
static bool answer_codes(struct exchange *exchange, enum obd_mode mode)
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
    enum obd_mode mode = exchange->request[0];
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
