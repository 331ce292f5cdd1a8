/* The car's side of the ECU's connector: the wiring and the coolant sensor, with their faults.
 * Nothing that happens to the ECU changes them. */
#pragma once

#include "core/control/profile.h"
#include "core/node/fault.h"

struct harness {
    const struct profile *profile;
    void *storage;
    struct circuit_state circuit;
    double coolant_skew_degc;
};

/* The profile must outlive it. `storage` is as for circuit_start. */
void harness_start(struct harness *harness, const struct profile *profile, void *storage);
struct connector harness_connector(struct harness *harness);

/* It takes effect when the ECU next works the wiring. */
void harness_set_fault(struct harness *harness, const struct fault *fault);

/* What the input's sensor makes of a true value. */
double harness_sense(const struct harness *harness, enum input input, double value);

/* Fills in the outputs that show relays and motors. */
void harness_show(const struct harness *harness, int32_t outputs[OUTPUTS_MAX]);
