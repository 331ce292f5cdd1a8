#include "bench/drive.h"

enum {
    FAN_CYCLES_SHOWN = 2,
    IDLE_WITHOUT_FAN_S = 120,
    IDLE_WITH_PWM_S = 300, /* such a fan settles, and does not cycle */
};

/* The stories tell only what the car does. What the fan does is for the node to show. */
static const struct {
    struct phase_words words;
    double speed_kmh;
    double load_percent;
    int longest_s;
    bool ac;
    bool sensor_open;
} script[] = {
    [DRIVE_WARM_UP] = {.words = {"warm-up", "Warm-up",
                                 "a cold start, then uphill through town at 40 km/h"},
                       .longest_s = 360,
                       .speed_kmh = 40,
                       .load_percent = 100},
    [DRIVE_HOT_IDLE] = {.words = {"hot-idle", "Hot idle",
                                  "stuck in traffic, with no wind in the radiator"},
                        .longest_s = 720},
    [DRIVE_AC] = {.words = {"ac", "A/C", "still standing, and the compressor builds head pressure"},
                  .longest_s = 120,
                  .ac = true},
    [DRIVE_HIGHWAY] = {.words = {"highway", "Highway",
                                 "A/C off, 100 km/h, and ram air cools the radiator"},
                       .longest_s = 100,
                       .speed_kmh = 100},
    [DRIVE_SENSOR_FAILURE] =
        {.words = {"sensor-failure", "Sensor failure",
                   "the coolant sensor's plug falls off, so it reads -40 degC"},
         .longest_s = 60,
         .speed_kmh = 100,
         .sensor_open = true},
    [DRIVE_RECOVERY] = {.words = {"recovery", "Recovery",
                                  "the plug is back on, and the readings are good"},
                        .longest_s = 40,
                        .speed_kmh = 100},
    [DRIVE_OVER] = {.words = {"over", "The end",
                              "add --http 8080 to work the car yourself, in a browser"}},
    [DRIVE_BY_HAND] = {.words = {"by-hand", "By hand", "the script rests while you work the car"}},
};

struct phase_words drive_words(const struct drive *drive)
{
    return script[drive->phase].words;
}

static void begin(struct drive *drive, struct car *car, enum drive_phase phase)
{
    *drive = (struct drive){.phase = phase, .loops = drive->loops};
    car->controls[CAR_KEY] = 1;
    car->controls[CAR_SPEED] = script[phase].speed_kmh;
    car->controls[CAR_LOAD] = script[phase].load_percent;
    car->controls[CAR_AC] = script[phase].ac;
    car->coolant_sensor_open = script[phase].sensor_open;
}

static bool is_warm(const struct car *car)
{
    return car->coolant_degc >= car->design.fan_off_degc - 8;
}

void drive_resume(struct drive *drive, struct car *car)
{
    begin(drive, car, is_warm(car) ? DRIVE_HOT_IDLE : DRIVE_WARM_UP);
}

void drive_start(struct drive *drive, struct car *car, bool loops)
{
    drive->loops = loops;
    drive_resume(drive, car);
}

void drive_hand_over(struct drive *drive, struct car *car)
{
    drive->phase = DRIVE_BY_HAND;
    car->coolant_sensor_open = false;
}

static bool has_shown_enough(const struct drive *drive, const struct car *car)
{
    if (drive->phase == DRIVE_WARM_UP) {
        return is_warm(car);
    }
    if (drive->phase == DRIVE_HOT_IDLE && has_pwm(car->design.profile)) {
        return drive->phase_us >= IDLE_WITH_PWM_S * US_PER_S;
    }
    if (drive->phase == DRIVE_HOT_IDLE) {
        return car->design.engine_drives_fan ? drive->phase_us >= IDLE_WITHOUT_FAN_S * US_PER_S
                                             : drive->fan_stops >= FAN_CYCLES_SHOWN;
    }
    return false;
}

void drive_step(struct drive *drive, struct car *car, const int32_t outputs[OUTPUTS_MAX])
{
    bool fan_on = outputs[OUTPUT_FAN_LEVEL] != FAN_OFF;

    if (drive->phase >= DRIVE_OVER) {
        return;
    }
    drive->phase_us += CAR_STEP_US;
    drive->fan_stops += drive->fan_was_on && !fan_on;
    drive->fan_was_on = fan_on;
    if (drive->phase_us < script[drive->phase].longest_s * US_PER_S &&
        !has_shown_enough(drive, car)) {
        return;
    }
    if (drive->phase == DRIVE_RECOVERY && drive->loops) {
        begin(drive, car, DRIVE_HOT_IDLE);
    } else {
        begin(drive, car, drive->phase + 1);
    }
}
