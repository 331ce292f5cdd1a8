/* What one frame said about one value. */
#pragma once

#include "core/can/signal.h"

enum sample_quality {
    SAMPLE_VALID,
    SAMPLE_TOO_HIGH,
    SAMPLE_TOO_LOW,
    SAMPLE_INVALID,
};

/* Why a sample is not valid. */
enum sample_cause {
    CAUSE_NONE, /* it is valid, or only the input's own valid range speaks against it */
    CAUSE_DBC_RANGE,
    CAUSE_SHORT_FRAME,
    CAUSE_MARKED,      /* by a value table, a map or J1939; or a float that is no number */
    CAUSE_NOT_VOUCHED, /* by its validity signal */
    CAUSE_UNTRANSLATED,
    CAUSE_CHECKSUM,
    CAUSE_COUNTER, /* it repeated */
    CAUSE_COUNT,
};

struct sample {
    enum sample_quality quality;
    double value; /* NAN if the frame held none */
    enum sample_cause cause;
    uint64_t raw;
    const struct signal_layout *layout; /* of `raw`; NULL if the frame is too short for it */
    bool counter_jumped; /* frames before this one were lost, which is no fault of its own */
};
