/* The last few things that happened in a scenario, to show beside a failure. */
#pragma once

#include "host/scenario/scenario.h"

enum {
    JOURNAL_LENGTH = 8,
};

/* What a scenario knows of the ECU. */
struct sighting {
    int32_t outputs[OUTPUT_COUNT];
    dtc_set active_codes;
    dtc_set stored_codes;
};

/* A step that acted on the ECU, or else a change in the ECU. */
struct happening {
    int64_t time_us;
    const struct step *step;
    struct sighting before;
    struct sighting after;
};

/* Starts from all zeroes. */
struct journal {
    struct happening ring[JOURNAL_LENGTH];
    size_t total;
};

void journal_add_step(struct journal *journal, int64_t time_us, const struct step *step);

/* Leaves out what is no news, such as DtcCode showing the stored codes in turn. */
void journal_add_change(struct journal *journal, int64_t time_us, const struct sighting *before,
                        const struct sighting *after);

/* Oldest first, from index 0. Returns NULL past the last. */
const struct happening *journal_at(const struct journal *journal, size_t index);

struct description {
    char text[1600];
};

/* "line 4: set CoolantTemp = 108", or "FanLevel = 2, Relay1 = 1" */
struct description describe_happening(const struct happening *happening);

/* "FanLevel = 2", or "DtcCode = P0118" */
struct description describe_output(enum output output, int32_t value);

/* "P0118, U0100", or "none" */
struct description describe_codes(dtc_set codes);

/* Adds to the text, as far as it fits. */
void describe_more(struct description *description, const char *format, ...) PRINTF_LIKE(2);
