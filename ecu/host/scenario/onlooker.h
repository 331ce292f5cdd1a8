/* On a bus there is no node to observe. This tells an observer as much as the frames show. */
#pragma once

#include "host/scenario/journal.h"

/* Set the first two fields; with no observer it does nothing. */
struct onlooker {
    const struct node_observer *observer;
    const struct frame_plan *plan;
    bool key_off;
    bool ac_requested;
};

void onlooker_see_sent_frame(struct onlooker *onlooker, int64_t time_us, const struct frame *frame,
                             const struct sighting *seen);
void onlooker_see_change(const struct onlooker *onlooker, int64_t time_us,
                         const struct sighting *seen);
