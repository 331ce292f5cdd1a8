#include "core/xcp/address_space.h"

#include "core/can/crc32.h"
#include "core/control/thousandths.h"

enum {
    AREA_BYTES = 0x1000,
};

static enum xcp_area area_of(uint32_t address)
{
    return address >= XCP_TEXT ? XCP_TEXT : (enum xcp_area)(address - address % AREA_BYTES);
}

static size_t area_bytes(const struct xcp_view *view, enum xcp_area area)
{
    const struct profile *profile = view->control->setup.profile;

    switch (area) {
    case XCP_CALIBRATIONS:
        return (size_t)profile->key_count * XCP_VALUE_BYTES;
    case XCP_INPUTS:
        return (size_t)profile->input_count * XCP_VALUE_BYTES;
    case XCP_OUTPUTS:
        return output_count * XCP_VALUE_BYTES;
    case XCP_TIMERS:
        return (size_t)TIMER_COUNT * XCP_VALUE_BYTES;
    case XCP_TEXT:
        return view->text_bytes;
    default:
        return 0;
    }
}

bool xcp_can_read(const struct xcp_view *view, uint32_t address, uint32_t bytes)
{
    enum xcp_area area = area_of(address);

    return (uint64_t)(address - area) + bytes <= area_bytes(view, area);
}

static int64_t left_us(const struct xcp_view *view, int64_t since_us, calibration_index time)
{
    int64_t until_us = since_us + calibrated_us(view->control->setup.pages->in_use, time);

    return since_us == NEVER_US ? 0 : later_us(until_us - view->now_us, 0);
}

static int64_t timer_us(const struct xcp_view *view, enum xcp_timer timer)
{
    const struct fan *fan = &view->control->fan;

    switch (timer) {
    case TIMER_MIN_ON_LEFT:
        return fan->key_was_on ? left_us(view, fan->on_since_us, CAL_MIN_ON_TIME) : 0;
    case TIMER_STAGGER_LEFT:
        return left_us(view, fan->on_since_us, CAL_STAGGER_TIME);
    case TIMER_AFTER_RUN_LEFT:
        return left_us(view, fan->after_run_since_us, CAL_AFTER_RUN_TIME);
    case TIMER_MONITOR_PAUSE_LEFT:
        return left_us(view, view->control->monitors.paused_since_us, CAL_MONITOR_PAUSE_TIME);
    case TIMER_FAN_ON:
        return later_us(view->now_us - fan->on_since_us, 0);
    default:
        return stopwatch_us(&fan->engine_time, view->now_us);
    }
}

static double value_at(const struct xcp_view *view, enum xcp_area area, size_t index)
{
    switch (area) {
    case XCP_CALIBRATIONS:
        return view->page[index];
    case XCP_INPUTS:
        return view->control->readings[index].value;
    case XCP_OUTPUTS:
        return view->control->status.outputs[index];
    default:
        return (double)timer_us(view, (enum xcp_timer)index) / US_PER_S;
    }
}

static uint8_t byte_at(const struct xcp_view *view, uint32_t address)
{
    enum xcp_area area = area_of(address);
    uint32_t offset = address - area;

    if (area == XCP_TEXT) {
        return (uint8_t)view->text[offset];
    }
    uint32_t value = (uint32_t)to_thousandths(value_at(view, area, offset / XCP_VALUE_BYTES));

    return (uint8_t)(value >> (8 * (offset % XCP_VALUE_BYTES)));
}

void xcp_read(const struct xcp_view *view, uint32_t address, size_t bytes, struct frame *packet)
{
    for (uint32_t i = 0; i < bytes; i++) {
        xcp_put(packet, byte_at(view, address + i), 1);
    }
}

uint32_t xcp_checksum(const struct xcp_view *view, uint32_t address, uint32_t bytes)
{
    uint32_t crc = 0;

    for (uint32_t i = 0; i < bytes; i++) {
        crc = crc32_add(crc, byte_at(view, address + i));
    }
    return crc;
}

/* 225 psi is no whole number of thousandths of a kPa. So a value that is written as it reads stays
 * as it is, and one that is written as the profile's reads becomes the profile's. */
bool xcp_write(struct calibration_pages *pages, uint32_t address, const uint8_t *values,
               size_t count)
{
    struct calibration_change changes[XCP_PACKET_BYTES_MAX / XCP_VALUE_BYTES];
    size_t change_count = 0;

    for (size_t i = 0; i < count; i++) {
        calibration_index key =
            (calibration_index)((address - XCP_CALIBRATIONS) / XCP_VALUE_BYTES + i);
        int32_t written = (int32_t)xcp_number(values + i * XCP_VALUE_BYTES, XCP_VALUE_BYTES);
        double reference = pages->profile->calibration[key];

        if (written != to_thousandths(pages->working[key])) {
            changes[change_count++] = (struct calibration_change){
                key, written == to_thousandths(reference) ? reference : from_thousandths(written)};
        }
    }
    return calibration_pages_change(pages, changes, change_count).kind == CALIBRATION_OK;
}
