/* The bench around the ECU under test. While time passes it keeps the inputs going, runs the car
 * and the scan tool, and notes what the ECU says. It judges nothing. */
#pragma once

#include "host/scenario/onlooker.h"
#include "host/scenario/tester.h"
#include "host/scenario/tether.h"
#include "host/sim/car_feed.h"

/* Where news of the ECU comes from: each output message, and on a bus the reading of codes. */
enum {
    CODES_CHANNEL = OUTPUT_MESSAGES_MAX,
    CHANNEL_COUNT,
};

struct ramp {
    const struct step *step; /* NULL while there is none */
    int64_t start_us;
    double start_values[INPUT_COUNT];
};

struct rig {
    const struct node_setup *setup;
    struct tether *tether;
    struct sender sender;
    struct tester tester;
    struct ramp ramp;
    struct car_feed feed;
    bool driving;

    struct sighting seen;
    int64_t heard_us[CHANNEL_COUNT]; /* -1 before the first time */
    struct journal journal;
    struct onlooker onlooker;

    int64_t codes_due_us; /* when to ask for them on a bus; NEVER_US while nobody wants them */
    bool asking_for_codes;
};

void rig_start(struct rig *rig, const struct node_setup *setup, struct tether *tether);

void rig_send(struct rig *rig, const struct frame *frame, enum delivery delivery);

/* Lets one thing happen. Returns false once nothing more can up to and including `until_us`. */
bool rig_step(struct rig *rig, int64_t until_us);
void rig_run_until(struct rig *rig, int64_t until_us);

/* Runs one whole exchange, and leaves its result in rig->tester. */
void rig_ask(struct rig *rig, enum addressing addressing, bool functional,
             const struct message *request);
