/* Gives each run a fresh bench for one lineup: a new node, programs that have just started, or a
 * DUT that has been reset and cleared of its codes. Several rigs may be open at once. */
#pragma once

#include "bench/bench.h"
#include "scenario/dut_reset.h"
#include "scenario/transcript.h"

struct rig;

/* Refuses programs that cannot run here, and opens the bus. Returns NULL after a problem. */
struct rig *rig_open(const struct lineup *lineup, struct problem *problem);

/* Returns false if the bus failed on the way. */
bool rig_close(struct rig *rig, struct problem *problem);

/* A DUT's codes are shown before they are cleared: on standard error, unless this names a stream.
 */
void rig_show_codes_on(struct rig *rig, FILE *stream);

/* Those that the last rig_begin found. The caller frees them. */
struct cleared_codes rig_take_cleared_codes(struct rig *rig);

/* A bench at time zero, or NULL after a problem. It watches the messages that `steps` name.
 * `observer` sees our node, or what a DUT's frames show. Either may be NULL. */
struct bench *rig_begin(struct rig *rig, const struct setup *setup, const GPtrArray *steps,
                        const struct node_observer *observer, struct problem *problem);

/* Ends that bench, and hands over what its programs printed, unless `printed` is NULL. Returns
 * false if the run has proved nothing, as a program could not work on the bench. */
bool rig_end(struct rig *rig, struct transcript *printed, struct problem *problem);
