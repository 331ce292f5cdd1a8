/* The ECU: samples, pins and time in, drivers, outputs and DTCs out.
 * After any call that changes something, control_step brings the status up to date. */
#pragma once

#include "core/control/calibration_pages.h"
#include "core/control/fan.h"
#include "core/control/mil.h"
#include "core/control/monitor.h"
#include "core/control/profile.h"
#include "core/control/switches.h"
#include "core/dtc/memory.h"

struct control_setup {
    const struct profile *profile;
    struct calibration_pages *pages; /* step the control after each change to them */
    struct connector connector;
    int64_t timeouts_us[INPUTS_MAX]; /* NEVER_US for none */
    bool bound[INPUTS_MAX];          /* something feeds it, so it can be watched */
};

/* All that an observer can see change. It has no padding, so two compare as bytes. */
struct status {
    int64_t hold_until_us; /* a timer keeps the fan on until then; else 0 */
    int32_t outputs[OUTPUTS_MAX];
    dtc_set active_codes;
    dtc_set stored_codes;
    flag_set flags;
};

_Static_assert(sizeof(struct status) == sizeof(int64_t) + (OUTPUTS_MAX + 3) * sizeof(int32_t),
               "no padding");

/* What a scan tool has turned off, until its session ends. */
struct suspension {
    bool sending;   /* of cyclic frames */
    bool receiving; /* of inputs from the bus */
    bool storing_codes;
    dtc_set unstored_verdicts;
};

struct control {
    struct control_setup setup;
    struct reading readings[INPUTS_MAX];
    struct switches switches;
    struct fan fan;
    struct monitors monitors;
    struct fault_memory memory;
    struct mil mil;
    struct suspension suspended;
    struct status status;
};

/* Starts an operation cycle with nothing heard yet. It copies `memory`, which may be its own. */
void control_start(struct control *control, const struct control_setup *setup,
                   const struct fault_memory *memory, int64_t now_us);

/* Holds the sample against the input's range. Returns whether a step is needed. For most samples
 * it is not, and replay's speed rests on that. */
bool control_take_sample(struct control *control, enum input input, struct sample *sample,
                         int64_t now_us);

/* Lowers instant->wake_us to the next moment at which time alone could change something. The
 * outputs that show relays and motors are left for the wiring to fill in. */
void control_step(struct control *control, struct instant *instant);

/* In place of control_step while the ECU has no power, until the next control_start. The car's own
 * switches still follow their inputs, and work the wiring. */
void control_step_unpowered(struct control *control, struct instant *instant);

/* The rest is what a scan tool can ask. */

/* The codes that this vehicle, with these inputs, can set. */
dtc_set control_watched_codes(const struct control *control);

/* The actual readings now, in range or not, in the form that a freeze frame keeps. */
struct freeze_frame control_snapshot(const struct control *control, int64_t now_us);

/* A code whose fault is present sets again at the next step. */
void control_clear_codes(struct control *control, dtc_set codes);

/* While it is off, verdicts do not reach the fault memory, but codes still become active and force
 * the fan. Afterwards those codes are judged again. */
void control_store_codes(struct control *control, bool on);

/* What the code's control wire shows now; FAILURE_UNSPECIFIED for any other code. */
enum failure_type control_failure_type(const struct control *control, enum dtc dtc, int64_t now_us);

/* Whether the wiring lets the node command this level. */
bool control_can_command(const struct control *control, enum fan_level level);

/* Holds the fan at a level until released or key-off. Heat, the failsafe and the timers still
 * raise it, and so does any switch that is wired straight to the relay. */
void control_command_fan(struct control *control, enum fan_level level);
void control_release_fan(struct control *control);
