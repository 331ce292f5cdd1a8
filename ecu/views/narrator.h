/* Tells the story of the demo's drive, between the timeline's lines. */
#pragma once

#include <stdio.h>

#include "bench/drive.h"
#include "setup/profile/vehicle.h"

struct narrator {
    const struct vehicle *vehicle;
    const struct car *car;
    const struct drive *drive;
    bool json; /* then it names the phases and no more */

    /* These start from zero. */
    const char *told_phase;
    int64_t gauges_due_us;
};

/* Prints what is news: the vehicle at first, each phase as it begins, and the gauges at times. */
void narrate(struct narrator *narrator, FILE *stream, int64_t time_us);
