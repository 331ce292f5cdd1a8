/* What the restbus will be sending when a step comes, as far as the lines above it tell. */
#pragma once

#include "bench/restbus.h"
#include "setup/map/any_signal.h"

struct being_sent {
    const struct setup *setup;
    GHashTable *messages; /* each that a step has touched, by its filter */
    GHashTable *values;   /* each input or signal that a step has named, by that name */
    size_t added_messages;
    size_t added_signals;
};

/* `restbus` is NULL before a run. Clearing takes all zeroes too. */
void being_sent_start(struct being_sent *sent, const struct setup *setup,
                      const struct restbus *restbus);
void being_sent_clear(struct being_sent *sent);

/* Checks that the restbus can send MESSAGE.SIGNAL, and gives the stimulus its path as the DBC has
 * it. The calls below take such a stimulus, or one of an input that has a signal. */
bool being_sent_name_signal(struct being_sent *sent, const char *path, struct stimulus *stimulus,
                            struct problem *problem);

void being_sent_set(struct being_sent *sent, const struct stimulus *stimulus);
void being_sent_stop(struct being_sent *sent, const struct stimulus *stimulus);
bool is_being_set(struct being_sent *sent, const struct stimulus *stimulus);

/* At most: it counts each value that is multiplexed as a page, and all as being set. */
double being_sent_frames_per_s(const struct being_sent *sent);

/* Whether its message is one that the ECU sends. */
bool stays_inside(struct being_sent *sent, const struct stimulus *stimulus);

/* Once a line has set it: fails if its frame would be misread, since a multiplexor that is set
 * names another page than a signal's, or since a start value does not fit. */
bool being_sent_check_frame(struct being_sent *sent, const struct stimulus *stimulus,
                            struct problem *problem);

/* "CoolantTemp", or "EMS2.TEMP_ENG". */
const char *stimulus_name(const struct setup *setup, const struct stimulus *stimulus);

/* The name of another value that would keep this one's frame going, where this one has no way to
 * say "not available"; else NULL. */
const char *being_sent_companion(struct being_sent *sent, const struct stimulus *stimulus);

/* A message that the restbus sends only because a step has named one of its signals; or NULL. */
const struct com_message *being_sent_added_message(const struct being_sent *sent, const char *name);
