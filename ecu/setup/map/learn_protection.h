/* Finds a message's counter and checksum by trying each signal and scheme on its frames. */
#pragma once

#include "core/com/protection.h"
#include "formats/dbc/dbc.h"

/* A bounded part of a message's frames. For J1939 they are those of one source. */
struct frame_sample {
    const struct dbc_message *message;
    struct id_filter filter;
    GArray *first;    /* in their order */
    GArray *distinct; /* no two alike */
};

struct frame_sample *frame_sample_new(const struct dbc_message *message, struct id_filter filter);
void frame_sample_add(struct frame_sample *sample, const struct frame *frame);
void frame_sample_free(struct frame_sample *sample);

struct learnt_protection {
    struct protection protection;
    const struct dbc_signal *counter;  /* NULL if none was found */
    const struct dbc_signal *checksum; /* likewise */
    const struct dbc_signal *covered[COVERED_SIGNALS_MAX];
    bool counts_from_zero;
    bool in_doubt;                        /* the frames do not tell this checksum from others */
    const struct dbc_signal *unexplained; /* named as a checksum, yet no scheme fits */
};

struct learnt_protection learn_protection(const struct frame_sample *sample);
