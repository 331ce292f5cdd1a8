/* The bench's one door: whatever is done to the ECU, its inputs, its car or its wiring. */
#pragma once

#include "bench/bench.h"

/* For a bench that has caught up. A key cycle and a request take their time; a ramp only begins.
 * What has changed goes out with the bench's next turn. Waits and expectations do nothing here. */
void bench_act(struct bench *bench, const struct step *step);
void bench_end_ramp(struct bench *bench);

/* Starts the car, with `script` at its controls. The script must outlive the bench. */
void bench_start_script(struct bench *bench, struct drive *script, bool loops);
