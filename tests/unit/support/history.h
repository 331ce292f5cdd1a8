/* Seeded random histories for the bench: inputs that change, go bad and fall silent, a key that
 * turns, and a scan tool that commands the fan and clears codes. */
#pragma once

#include "support/fixture.h"

/* Each call moves the seed on. */
uint64_t random_bits(uint64_t *seed);
int64_t random_between(uint64_t *seed, int64_t lowest, int64_t highest);

/* Does one random thing, and lets no time pass. */
void act_at_random(struct fixture *fixture, uint64_t *seed);

/* The same, but it leaves alone the built-in inputs whose bits are set in `spared`. */
void act_at_random_sparing(struct fixture *fixture, uint64_t *seed, unsigned spared);

/* From a microsecond to a few seconds. */
int64_t random_pause_us(uint64_t *seed);
