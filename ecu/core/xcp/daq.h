/* XCP's dynamic DAQ lists: the values that a master wants sent at an event. A list is a run of
 * ODTs, each of which is one frame, and an ODT is a run of entries, each a range of addresses. */
#pragma once

#include "core/xcp/address_space.h"

enum {
    DAQ_LISTS_MAX = 16,
    DAQ_ODTS_MAX = 64, /* of all lists: one for each measurement, and some to spare */
    DAQ_ENTRIES_MAX = 128,
    DAQ_EVENT_COUNT = 2,
};

struct daq_event {
    char name[8];
    uint8_t period_ms;
};

extern const struct daq_event daq_events[DAQ_EVENT_COUNT];

struct daq_list {
    int64_t due_us;
    uint8_t first_odt;
    uint8_t odt_count;
    uint8_t sent_odts; /* of those that are due */
    uint8_t event;
    uint8_t skipped_events; /* between two samples: the prescaler less one */
    uint8_t priority;
    bool selected;
    bool running;
};

struct daq_odt {
    uint8_t first_entry;
    uint8_t entry_count;
};

struct daq_entry {
    uint32_t address;
    uint8_t bytes; /* 0 until it is written */
};

/* All zeroes has no lists. */
struct daq {
    struct daq_list lists[DAQ_LISTS_MAX];
    struct daq_odt odts[DAQ_ODTS_MAX];
    struct daq_entry entries[DAQ_ENTRIES_MAX];
    uint8_t list_count;
    uint8_t odt_count;
    uint8_t entry_count;

    struct {
        uint8_t list;
        uint8_t odt;   /* counted across lists */
        uint8_t entry; /* in that ODT */
        bool is_set;
    } pointer;
};

int64_t daq_period_us(const struct daq_list *list);
size_t daq_odt_bytes(const struct daq *daq, size_t odt);

bool daq_is_running(const struct daq *daq);
void daq_stop(struct daq *daq);

/* Returns whether *packet is an ODT to send. Call it until it returns false. */
bool daq_poll(struct daq *daq, const struct xcp_view *view, struct instant *instant,
              struct frame *packet);
