/* All that a node is built from. It never changes while one runs. */
#pragma once

#include "core/control/profile.h"
#include "core/diag/server.h"
#include "core/j1939/controller.h"
#include "core/node/fault.h"
#include "core/node/slots.h"
#include "core/xcp/slave.h"

enum input_source {
    SOURCE_NONE,
    SOURCE_SIGNAL, /* it has a row in the message table */
    SOURCE_CONSTANT,
    SOURCE_TRAFFIC, /* Ignition only: on while any other node sends */
};

/* What gives an input its values. */
struct feed {
    enum input_source source;
    double constant;
    int64_t timeout_us;      /* of a signal; NEVER_US for none */
    bool is_own_sensor;      /* its signal is in a message that the node sends */
    uint16_t sensor_message; /* the place of that one in the table */
    uint16_t sensor_slot;    /* of its row there, which carries what the sensor reads */
};

struct node_setup {
    struct profile profile;
    struct message_table table;
    struct feed feeds[INPUTS_MAX];
    struct diag_setup diag;
    struct xcp_setup xcp;
    struct j1939_setup j1939;
    bool sleeps;
    int64_t sleep_after_us; /* with the key off and the fan stopped */
};

/* What may differ between two runs of one setup. All zeroes is a sound car with no stored code. */
struct node_launch {
    const struct fault_memory *memory;
    struct fault_list faults;
    const double *calibration; /* a block that check_calibration passes; NULL for the profile's */
};

static inline bool node_hears_all_traffic(const struct node_setup *setup)
{
    return setup->feeds[INPUT_IGNITION].source == SOURCE_TRAFFIC;
}
