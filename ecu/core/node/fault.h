/* What can be made to go wrong in a node. Each target has one fault at a time. */
#pragma once

#include "core/com/tx_scheduler.h"
#include "core/wiring/circuit.h"

enum fault_target {
    TARGET_PART,
    TARGET_MESSAGE,
    TARGET_ECU,
};

/* With no more than its target named, it is a repair. */
struct fault {
    enum fault_target target;
    uint8_t part;
    uint16_t message;     /* its place in the table */
    enum fault_kind kind; /* of a part; any but FAULT_NONE takes the ECU's power */
    double skew_degc;
    struct misbehaviour misbehaviour; /* of a message */
};

/* At most one for each target. */
struct fault_list {
    const struct fault *items;
    size_t count;
};

bool same_target(const struct fault *one, const struct fault *other);
