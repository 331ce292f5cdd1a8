#include "core/xcp/daq.h"

const struct daq_event daq_events[DAQ_EVENT_COUNT] = {{"10ms", 10}, {"100ms", 100}};

int64_t daq_period_us(const struct daq_list *list)
{
    return US_PER_MS * daq_events[list->event].period_ms * (list->skipped_events + 1);
}

size_t daq_odt_bytes(const struct daq *daq, size_t odt)
{
    size_t bytes = 0;

    for (size_t i = 0; i < daq->odts[odt].entry_count; i++) {
        bytes += daq->entries[daq->odts[odt].first_entry + i].bytes;
    }
    return bytes;
}

bool daq_is_running(const struct daq *daq)
{
    bool running = false;

    for (size_t i = 0; i < daq->list_count; i++) {
        running |= daq->lists[i].running;
    }
    return running;
}

void daq_stop(struct daq *daq)
{
    for (size_t i = 0; i < daq->list_count; i++) {
        daq->lists[i].running = false;
    }
}

static void sample(const struct daq *daq, uint8_t odt, const struct xcp_view *view,
                   struct frame *packet)
{
    packet->length = 0;
    xcp_put(packet, odt, 1);
    for (size_t i = 0; i < daq->odts[odt].entry_count; i++) {
        const struct daq_entry *entry = &daq->entries[daq->odts[odt].first_entry + i];

        xcp_read(view, entry->address, entry->bytes, packet);
    }
}

bool daq_poll(struct daq *daq, const struct xcp_view *view, struct instant *instant,
              struct frame *packet)
{
    for (struct daq_list *list = daq->lists; list < daq->lists + daq->list_count; list++) {
        if (list->running && has_come(instant, list->due_us)) {
            sample(daq, (uint8_t)(list->first_odt + list->sent_odts++), view, packet);
            if (list->sent_odts == list->odt_count) {
                list->sent_odts = 0;
                /* From now, so that a node that has slept sends no backlog. */
                list->due_us = instant->now_us + daq_period_us(list);
            }
            return true;
        }
    }
    return false;
}
