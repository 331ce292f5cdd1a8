/* The diagnostic messages of J1939-73: written from the fault memory, and read from any ECU. */
#pragma once

#include "core/control/control.h"
#include "core/j1939/group.h"

enum {
    DM_LAMP_BYTES = 2,
    DM_DTC_BYTES = 4,
    DM_FREEZE_FRAME_BYTES = 13,
    DM_BYTES_MAX = DTCS_MAX * DM_FREEZE_FRAME_BYTES,
    OCCURRENCES_UNKNOWN = 0x7F,
};

/* Each is the place of its two bits in the first byte of DM1 and DM2. */
enum lamp {
    LAMP_PROTECT = 0,
    LAMP_AMBER = 2,
    LAMP_RED = 4,
    LAMP_MIL = 6,
};

bool lamp_is_on(uint8_t lamps, enum lamp lamp);

/* The codes that fail now, and the other stored ones. */
dtc_set dm_active_codes(const struct control *control);
dtc_set dm_earlier_codes(const struct control *control);

uint8_t dm_lamps(const struct control *control);

/* DM1 and DM2; DM4; DM5. Each is filled up to a whole frame. */
void dm_put_list(struct message *message, const struct control *control, dtc_set codes);
void dm_put_freeze_frames(struct message *message, const struct control *control);
void dm_put_readiness(struct message *message, const struct control *control);

void fill_to_frame(struct message *message);

struct dm_code {
    struct spn_fmi fault;
    uint8_t occurrences;
    bool has_old_layout; /* one of three from before 1996, so the SPN may be another */
};

/* A DM1 or a DM2. It lies in the group's data. */
struct dm_list {
    uint8_t lamps;
    struct payload records;
};

/* Returns false if it is too short to be one. */
bool dm_list_read(struct payload data, struct dm_list *list);

/* Takes the next code off the list, and passes over the zeroes and ones that stand for none. */
bool dm_list_next(struct dm_list *list, struct dm_code *code);

/* The profile's code for it, or DTCS_MAX. */
enum dtc dtc_with_fault(const struct profile *profile, struct spn_fmi fault);
