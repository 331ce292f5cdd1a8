/* What one frame said about one value. */
#pragma once

enum sample_quality {
    SAMPLE_VALID,
    SAMPLE_TOO_HIGH,
    SAMPLE_TOO_LOW,
    SAMPLE_INVALID, /* marked as bad, or missing from a short frame */
};

struct sample {
    enum sample_quality quality;
    double value; /* NAN if the frame held none */
};
