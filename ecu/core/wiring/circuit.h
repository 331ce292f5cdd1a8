/* Works a circuit: sets its faults and its commands, and brings it to rest. */
#pragma once

#include "core/wiring/parts.h"

size_t circuit_storage_bytes(const struct circuit *circuit);

/* `storage` has that many bytes, aligned for a double. It and the circuit must outlive the state.
 */
void circuit_start(struct circuit_state *state, const struct circuit *circuit, void *storage);

/* It takes its ohms from this block. Call it again after the block has changed. */
void circuit_calibrate(struct circuit_state *state, const double *calibration);

/* These take effect at the next circuit_settle. Unplugging a coil pulls its whole relay. */
void circuit_set_fault(struct circuit_state *state, uint8_t part, enum fault_kind kind);
void circuit_set_unplugged(struct circuit_state *state, uint8_t part, bool unplugged);
void circuit_set_duty(struct circuit_state *state, uint8_t duty_percent);
void circuit_set_drivers_dead(struct circuit_state *state, bool dead);

/* Fits a new lead, or takes it off. Returns false if all JUMPERS_MAX are in use. */
bool circuit_set_jumper(struct circuit_state *state, uint8_t from_net, uint8_t to_net, bool fitted);

/* Solves until the relays stand still. It costs nothing unless something that matters changed. */
void circuit_settle(struct circuit_state *state, flag_set flags);
