/* The auxiliary cooling fan of a GM truck with the L29 engine. Its frames are in fan_ecu.dbc.
 * Usage: fan_ecu [INTERFACE] */
#include <stdio.h>

#include "board.h"

#define TASK_PERIOD_MS 10
#define STATUS_CYCLE_MS 100
_Static_assert(TASK_PERIOD_MS <= STATUS_CYCLE_MS, "the task sends the status");

/* Readings are whole numbers of a small unit: thousandths of a degree, pascals, metres an hour. */
#define DEGC 1000
#define KPA 1000
#define PSI 6895
#define KMH 1000

/* From the service manual. */
#define COOLANT_ON (107 * DEGC)
#define COOLANT_OFF (103 * DEGC)
#define PRESSURE_ON (225 * PSI)
#define PRESSURE_OFF (180 * PSI)
#define MIN_ON_MS 50000

/* The manual gives no number for these. */
#define RAM_AIR_ON (56 * KMH)
#define RAM_AIR_OFF (48 * KMH)
#define OVERHEAT_ON (125 * DEGC)
#define OVERHEAT_OFF (120 * DEGC)
#define OVERHEAT_MS 5000
#define TIMEOUT_MS 1000
#define INVALID_MS 1000
#define HEAL_MS 5000
#define KEY_ON_PAUSE_MS 3000

/* What a working sensor can read. */
#define COOLANT_MIN (-39 * DEGC)
#define COOLANT_MAX (149 * DEGC)
#define PRESSURE_MAX (4000 * KPA)
#define SPEED_MAX (300 * KMH)

/* As in the DBC file. */
#define COOLANT_STEP 500
#define COOLANT_OFFSET (-50 * DEGC)
#define PRESSURE_STEP 5000
#define SPEED_STEP 100

enum {
    ID_ENGINE_STATUS = 0x120,
    ID_WHEEL_STATUS = 0x140,
    ID_BODY_STATUS = 0x210,
    ID_CLIMATE_STATUS = 0x230,
    ID_REFRIGERANT = 0x238,
    ID_FAN_STATUS = 0x320,
};

enum {
    KEY_OFF,
    KEY_ACCESSORY,
    KEY_RUN,
    KEY_START,
};

struct input {
    int32_t value;   /* the last valid one */
    uint32_t age_ms; /* of that value */
    uint32_t silent_ms;
    bool invalid; /* in the last frame */
};

struct monitor {
    bool active;
    uint32_t faulty_ms;
    uint32_t good_ms;
};

static struct input coolant, pressure, speed, ac_request;
static bool key_on = true;

/* A timer stops at its top, so it never wraps. */
static void count_time(uint32_t *timer_ms)
{
    if (*timer_ms <= UINT32_MAX - TASK_PERIOD_MS) {
        *timer_ms += TASK_PERIOD_MS;
    }
}

static void take_reading(struct input *input, int32_t value, bool valid)
{
    input->silent_ms = 0;
    input->invalid = !valid;
    if (valid) {
        input->value = value;
        input->age_ms = 0;
    }
}

static void age_input(struct input *input)
{
    count_time(&input->age_ms);
    count_time(&input->silent_ms);
}

static bool is_fresh(const struct input *input)
{
    return input->age_ms < TIMEOUT_MS;
}

static bool engine_status_is_intact(const struct can_frame *frame)
{
    static int last_counter = -1;
    int counter = frame->data[2] & 0x0F;

    if (frame->len < 4 || frame->data[3] != board_crc8(frame->data, 3)) {
        return false;
    }
    bool has_counted = counter != last_counter;

    last_counter = counter;
    return has_counted;
}

static void receive(const struct can_frame *frame)
{
    const uint8_t *data = frame->data;
    int32_t value;

    switch (frame->can_id) {
    case ID_ENGINE_STATUS:
        value = (data[0] | data[1] << 8) * COOLANT_STEP + COOLANT_OFFSET;
        take_reading(&coolant, value,
                     engine_status_is_intact(frame) && value >= COOLANT_MIN &&
                         value <= COOLANT_MAX);
        break;
    case ID_WHEEL_STATUS:
        value = (data[0] << 8 | data[1]) * SPEED_STEP;
        take_reading(&speed, value, frame->len >= 2 && value <= SPEED_MAX);
        break;
    case ID_REFRIGERANT:
        value = (data[0] | data[1] << 8) * PRESSURE_STEP;
        take_reading(&pressure, value, frame->len >= 2 && value <= PRESSURE_MAX);
        break;
    case ID_CLIMATE_STATUS:
        take_reading(&ac_request, data[0] >> 4 & 1, frame->len >= 1);
        break;
    case ID_BODY_STATUS:
        key_on = frame->len >= 1 ? (data[0] & 3) >= KEY_RUN : key_on;
        break;
    default:
        break;
    }
}

/* A short break does not restart a fault's time, so a loose contact sets its code too. */
static void run_monitor(struct monitor *monitor, bool faulty, uint32_t sets_after_ms)
{
    if (faulty) {
        monitor->active |= monitor->faulty_ms >= sets_after_ms;
        monitor->good_ms = 0;
        count_time(&monitor->faulty_ms);
        return;
    }
    if (monitor->good_ms >= INVALID_MS) {
        monitor->faulty_ms = 0;
    }
    if (monitor->good_ms >= HEAL_MS) {
        monitor->active = false;
    }
    count_time(&monitor->good_ms);
}

/* Whether a trouble code asks for the fan. */
static bool run_failsafe(void)
{
    static struct monitor lost, invalid, overheat;
    static uint32_t key_on_ms;
    static bool overheated;

    overheated = coolant.value > (overheated ? OVERHEAT_OFF : OVERHEAT_ON);
    if (!key_on) {
        lost = invalid = overheat = (struct monitor){0};
        key_on_ms = 0;
        return false;
    }
    /* The other modules are still starting. */
    if (key_on_ms < KEY_ON_PAUSE_MS) {
        count_time(&key_on_ms);
        return false;
    }
    bool silent = coolant.silent_ms >= TIMEOUT_MS;

    run_monitor(&lost, silent, 0);
    run_monitor(&invalid, coolant.invalid && !silent, INVALID_MS);
    run_monitor(&overheat, overheated && is_fresh(&coolant), OVERHEAT_MS);
    return lost.active || invalid.active || overheat.active;
}

static bool run_coolant_demand(void)
{
    static bool hot;

    hot = coolant.value > (hot ? COOLANT_OFF : COOLANT_ON);
    return hot;
}

/* At speed, the air cools the condenser without the fan. */
static bool run_ram_air(void)
{
    static bool ram_air;
    int32_t known_speed = is_fresh(&speed) ? speed.value : 0;

    ram_air = ram_air ? known_speed >= RAM_AIR_OFF : known_speed > RAM_AIR_ON;
    return ram_air;
}

static bool run_pressure_demand(void)
{
    static bool high;

    if (is_fresh(&pressure)) {
        high = pressure.value > (high ? PRESSURE_OFF : PRESSURE_ON);
    } else {
        high = is_fresh(&ac_request) && ac_request.value != 0; /* the compressor may be running */
    }
    return high;
}

static bool run_fan(void)
{
    static bool fan_on;
    static uint32_t on_ms;
    bool failsafe = run_failsafe();
    bool hot = run_coolant_demand();
    bool ram_air = run_ram_air();
    bool high_pressure = run_pressure_demand();
    bool demand = failsafe || hot || (high_pressure && !ram_air);
    bool was_on = fan_on;

    fan_on = key_on && (demand || (fan_on && on_ms < MIN_ON_MS));
    if (fan_on) {
        count_time(&on_ms);
    } else {
        on_ms = 0;
    }
    if (fan_on != was_on) {
        fprintf(stderr, "fan %s\n", fan_on ? "on" : "off");
    }
    return fan_on;
}

static void send_status(bool fan_on)
{
    static uint8_t counter;
    struct can_frame frame = {.can_id = ID_FAN_STATUS, .len = 3};

    frame.data[0] = fan_on;
    frame.data[1] = counter;
    frame.data[2] = board_crc8(frame.data, 2);
    board_send(&frame);
    counter = (counter + 1) & 0x0F;
}

static void run_task(void)
{
    static int32_t status_due_ms;
    struct can_frame frame;

    while (board_receive(&frame)) {
        receive(&frame);
    }
    bool fan_on = run_fan();

    if (status_due_ms <= 0) {
        send_status(fan_on);
        status_due_ms += STATUS_CYCLE_MS;
    }
    status_due_ms -= TASK_PERIOD_MS;
    age_input(&coolant);
    age_input(&pressure);
    age_input(&speed);
    age_input(&ac_request);
}

int main(int argc, char **argv)
{
    board_start(argc > 1 ? argv[1] : "can0");
    for (;;) {
        run_task();
        board_wait_period(TASK_PERIOD_MS);
    }
}
