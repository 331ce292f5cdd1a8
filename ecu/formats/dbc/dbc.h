/* A DBC file in memory. Real files have flaws, so reading notes each one on the signal or message
 * that it spoils and goes on: whoever uses that signal decides whether it matters. */
#pragma once

#include <glib.h>

#include "base/exact_number.h"
#include "base/problem.h"
#include "core/can/frame.h"
#include "core/can/signal.h"

enum {
    DBC_FILE_BYTES_MAX = 32 * 1024 * 1024,
    DBC_LINE_BYTES_MAX = 256 * 1024,
    DBC_MESSAGE_SIGNALS_MAX = 4096,
    DBC_MULTIPLEX_DEPTH_MAX = 16,
};

struct dbc_flaw {
    const char *text; /* NULL for none */
    long line;
};

struct dbc_value {
    struct exact_number raw;
    const char *description;
};

struct dbc_range {
    double low;
    double high;
};

struct dbc_signal {
    const char *name;
    const char *short_name; /* on its SG_ line; an attribute may give a longer one */
    const char *unit;
    const char *receivers;
    long line;
    struct dbc_flaw flaw;

    struct signal_layout layout;   /* of 0 bits if a flaw leaves no way to read it */
    struct dbc_range range;        /* physical; equal ends mean none */
    struct exact_number start_raw; /* GenSigStartValue */
    long start_line;               /* where the file gives it one of its own; else 0 */
    struct dbc_value *values;
    size_t value_count;

    bool is_multiplexor;
    const struct dbc_signal *multiplexor; /* NULL if every frame holds the signal */
    struct number_range *selectors;       /* the multiplexor's values that bring it */
    size_t selector_count;
};

struct dbc_message {
    const char *name;
    const char *short_name;
    const char *sender;
    const char *more_senders; /* from BO_TX_BU_; NULL for none */
    const char *file_name;
    long line;
    struct dbc_flaw flaw;

    uint32_t id; /* above FRAME_EXTENDED_ID_MAX if no frame can have it */
    bool extended;
    bool fd;           /* by its frame format, or by its length */
    bool is_marked_fd; /* by its frame format */
    bool brs;          /* CANFD_BRS */
    bool j1939;
    bool gmlan; /* with a 29-bit ID */
    uint32_t length;
    int64_t cycle_us; /* 0 where the file gives none */

    struct dbc_signal *signals;
    size_t signal_count;
};

struct dbc {
    const char *file_name;
    const char *nodes;
    struct dbc_message *messages;
    size_t message_count;
    struct dbc_signal *signals; /* of all the messages, in their order */
    size_t signal_count;

    struct dbc_flaw first_skipped; /* of the lines that belong to no message or signal */
    size_t skipped_count;
    struct dbc_flaw lost; /* the first of them that is, or may have been, a signal or message */

    GStringChunk *texts; /* owns every text above */
};

void dbc_free(struct dbc *dbc);

/* Whether a list of nodes, such as `nodes` or `receivers`, has this one. */
bool dbc_lists_node(const char *list, const char *node);

/* Fails, with file and line, on a flaw in the signal, its multiplexors or its message. */
bool dbc_check_signal(const struct dbc_message *message, const struct dbc_signal *signal,
                      struct problem *problem);

/* The frame is long enough for the signal, and its multiplexors select it. */
bool dbc_frame_holds(const struct dbc_signal *signal, const struct frame *frame);

/* What the value table calls a raw value, or NULL. */
const char *dbc_describe(const struct dbc_signal *signal, uint64_t raw);

/* Both have the same multiplexor, and come with the same values of it. */
bool dbc_selected_alike(const struct dbc_signal *one, const struct dbc_signal *other);

/* The message's next signal of the same name, on another page of a multiplexor; or NULL. */
const struct dbc_signal *dbc_next_page(const struct dbc_message *message,
                                       const struct dbc_signal *signal);

/* One value that a message sends on two pages. */
bool dbc_are_pages(const struct dbc_signal *one, const struct dbc_signal *other);
