/* A multimeter for a settled circuit. Voltages are in circuit_state.volts. */
#pragma once

#include "core/wiring/circuit.h"

/* Whether any path of conducting parts joins the nets, through coils and motors too. */
bool meter_continuity(const struct circuit_state *state, uint8_t from_net, uint8_t to_net);

/* Whether the part conducts between its own terminals, plugged in or not. */
bool meter_continuity_across(const struct circuit_state *state, uint8_t part);

/* The parts that current flows through, be it a pull-up's trickle or only during PWM pulses. */
part_set circuit_carrying(const struct circuit_state *state);
