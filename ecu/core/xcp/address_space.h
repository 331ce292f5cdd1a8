/* All that an XCP master can reach. The addresses are virtual: each area is a row of values in
 * thousandths, made from the ECU's state as they are read, and no address is a pointer. */
#pragma once

#include "core/control/control.h"
#include "core/xcp/packet.h"

enum xcp_area {
    XCP_CALIBRATIONS = 0x1000, /* by key */
    XCP_INPUTS = 0x2000,
    XCP_OUTPUTS = 0x3000,
    XCP_TIMERS = 0x4000,
    XCP_TEXT = 0x10000, /* the bytes of the text that the master asked for last */
};

enum {
    XCP_VALUE_BYTES = 4,
};

enum xcp_timer {
    TIMER_MIN_ON_LEFT,
    TIMER_STAGGER_LEFT,
    TIMER_AFTER_RUN_LEFT,
    TIMER_MONITOR_PAUSE_LEFT,
    TIMER_FAN_ON,
    TIMER_ENGINE_RUN,
    TIMER_COUNT,
};

/* The ECU at one moment, through one page of calibrations. */
struct xcp_view {
    const struct control *control;
    int64_t now_us;
    const double *page;
    const char *text;
    size_t text_bytes;
};

/* Whether all of these bytes exist. They need not start or end with a value. */
bool xcp_can_read(const struct xcp_view *view, uint32_t address, uint32_t bytes);

/* For a range that passed xcp_can_read. */
void xcp_read(const struct xcp_view *view, uint32_t address, size_t bytes, struct frame *packet);
uint32_t xcp_checksum(const struct xcp_view *view, uint32_t address, uint32_t bytes);

/* Writes one or two whole values to the working page, both or neither. Returns whether they passed
 * the profile's checks. */
bool xcp_write(struct calibration_pages *pages, uint32_t address, const uint8_t *values,
               size_t count);
