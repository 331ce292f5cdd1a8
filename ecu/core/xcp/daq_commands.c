/* XCP's data acquisition commands, for dynamic lists with absolute ODT numbers. */
#include "core/xcp/command.h"

enum {
    PROPERTIES_DYNAMIC_WITH_PRESCALER = 0x03,
    EVENT_FOR_DAQ = 0x04,
    EVENT_ANY_NUMBER_OF_LISTS = 0xFF,
    TIME_UNIT_1_MS = 6,
    WHOLE_BYTES = 0xFF, /* in place of a bit offset */
    LIST_SELECTED = 0x01,
    LIST_RUNNING = 0x40,
    LIST_UNSUPPORTED_MODES = 0x33, /* alternating, stimulation, timestamps, no ODT number */
};

enum list_action {
    LIST_STOP,
    LIST_START,
    LIST_SELECT,
};

enum synch_action {
    SYNCH_STOP_ALL,
    SYNCH_START_SELECTED,
    SYNCH_STOP_SELECTED,
};

/* Every command that names a list has it in the same place. NULL if there is no such list. */
static struct daq_list *list_of(const struct xcp_exchange *exchange)
{
    struct daq *daq = &exchange->session->daq;
    uint32_t number = xcp_number(exchange->request + 2, 2);

    return number < daq->list_count ? &daq->lists[number] : NULL;
}

static enum xcp_result check_changeable(const struct daq_list *list)
{
    if (list == NULL) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    return list->running ? XCP_ERR_DAQ_ACTIVE : XCP_OK;
}

static enum xcp_result get_daq_processor_info(struct xcp_exchange *exchange)
{
    xcp_put(exchange->reply, PROPERTIES_DYNAMIC_WITH_PRESCALER, 1);
    xcp_put(exchange->reply, DAQ_LISTS_MAX, 2);
    xcp_put(exchange->reply, DAQ_EVENT_COUNT, 2);
    xcp_put(exchange->reply, 0, 2); /* no predefined list; absolute ODT numbers */
    return XCP_OK;
}

static enum xcp_result get_daq_resolution_info(struct xcp_exchange *exchange)
{
    xcp_put(exchange->reply, 1, 1); /* an entry may have any size */
    xcp_put(exchange->reply, XCP_DATA_BYTES_MAX, 1);
    xcp_put(exchange->reply, 1, 2); /* no stimulation */
    xcp_put(exchange->reply, 0, 3); /* no timestamps */
    return XCP_OK;
}

static enum xcp_result get_daq_event_info(struct xcp_exchange *exchange)
{
    uint32_t event = xcp_number(exchange->request + 2, 2);

    if (event >= DAQ_EVENT_COUNT) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    xcp_put(exchange->reply, EVENT_FOR_DAQ, 1);
    xcp_put(exchange->reply, EVENT_ANY_NUMBER_OF_LISTS, 1);
    xcp_put(exchange->reply, xcp_offer_text(exchange->session, daq_events[event].name), 1);
    xcp_put(exchange->reply, daq_events[event].period_ms, 1);
    xcp_put(exchange->reply, TIME_UNIT_1_MS, 1);
    xcp_put(exchange->reply, 0, 1); /* its priority */
    return XCP_OK;
}

static enum xcp_result free_daq(struct xcp_exchange *exchange)
{
    exchange->session->daq = (struct daq){0};
    return XCP_OK;
}

/* The order is fixed: all lists, then all ODTs, then all entries. */
static enum xcp_result alloc_daq(struct xcp_exchange *exchange)
{
    struct daq *daq = &exchange->session->daq;
    uint32_t count = xcp_number(exchange->request + 2, 2);

    if (daq->odt_count > 0) {
        return XCP_ERR_SEQUENCE;
    }
    if (count > DAQ_LISTS_MAX) {
        return XCP_ERR_MEMORY_OVERFLOW;
    }
    daq->list_count = (uint8_t)count;
    return XCP_OK;
}

static enum xcp_result alloc_odt(struct xcp_exchange *exchange)
{
    struct daq *daq = &exchange->session->daq;
    struct daq_list *list = list_of(exchange);
    uint8_t count = exchange->request[4];

    if (daq->list_count == 0 || daq->entry_count > 0 || (list != NULL && list->odt_count > 0)) {
        return XCP_ERR_SEQUENCE;
    }
    if (list == NULL) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    if (daq->odt_count + count > DAQ_ODTS_MAX) {
        return XCP_ERR_MEMORY_OVERFLOW;
    }
    list->first_odt = daq->odt_count;
    list->odt_count = count;
    daq->odt_count += count;
    return XCP_OK;
}

/* For the commands that name an ODT after its list. NULL if there is no such ODT. */
static struct daq_odt *odt_of(const struct xcp_exchange *exchange)
{
    const struct daq_list *list = list_of(exchange);
    uint8_t number = exchange->request[4];

    return list != NULL && number < list->odt_count
               ? &exchange->session->daq.odts[list->first_odt + number]
               : NULL;
}

static enum xcp_result alloc_odt_entry(struct xcp_exchange *exchange)
{
    struct daq *daq = &exchange->session->daq;
    struct daq_odt *odt = odt_of(exchange);
    uint8_t count = exchange->request[5];

    if (daq->odt_count == 0 || (odt != NULL && odt->entry_count > 0)) {
        return XCP_ERR_SEQUENCE;
    }
    if (odt == NULL) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    if (daq->entry_count + count > DAQ_ENTRIES_MAX) {
        return XCP_ERR_MEMORY_OVERFLOW;
    }
    *odt = (struct daq_odt){daq->entry_count, count};
    daq->entry_count += count;
    return XCP_OK;
}

static enum xcp_result set_daq_ptr(struct xcp_exchange *exchange)
{
    struct daq *daq = &exchange->session->daq;
    const struct daq_odt *odt = odt_of(exchange);

    daq->pointer.is_set = odt != NULL && exchange->request[5] < odt->entry_count;
    if (!daq->pointer.is_set) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    daq->pointer.list = exchange->request[2];
    daq->pointer.odt = (uint8_t)(odt - daq->odts);
    daq->pointer.entry = exchange->request[5];
    return check_changeable(list_of(exchange));
}

static enum xcp_result write_daq(struct xcp_exchange *exchange)
{
    struct daq *daq = &exchange->session->daq;
    const struct daq_odt *odt = &daq->odts[daq->pointer.odt];
    struct daq_entry entry = {xcp_number(exchange->request + 4, 4), exchange->request[2]};

    if (!daq->pointer.is_set || daq->pointer.entry == odt->entry_count ||
        exchange->request[1] != WHOLE_BYTES || entry.bytes > XCP_DATA_BYTES_MAX ||
        exchange->request[3] != 0) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    struct daq_entry *place = &daq->entries[odt->first_entry + daq->pointer.entry];

    if (daq->lists[daq->pointer.list].running) {
        return XCP_ERR_DAQ_ACTIVE;
    }
    if (entry.address >= XCP_TEXT || !xcp_can_read(&exchange->view, entry.address, entry.bytes)) {
        return XCP_ERR_ACCESS_DENIED;
    }
    if (daq_odt_bytes(daq, daq->pointer.odt) - place->bytes + entry.bytes > XCP_DATA_BYTES_MAX) {
        return XCP_ERR_DAQ_CONFIG;
    }
    *place = entry;
    daq->pointer.entry++;
    return XCP_OK;
}

static enum xcp_result clear_daq_list(struct xcp_exchange *exchange)
{
    struct daq *daq = &exchange->session->daq;
    struct daq_list *list = list_of(exchange);

    if (list == NULL) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    *list = (struct daq_list){.first_odt = list->first_odt, .odt_count = list->odt_count};
    for (size_t odt = list->first_odt; odt < (size_t)list->first_odt + list->odt_count; odt++) {
        for (size_t i = 0; i < daq->odts[odt].entry_count; i++) {
            daq->entries[daq->odts[odt].first_entry + i].bytes = 0;
        }
    }
    return XCP_OK;
}

static enum xcp_result set_daq_list_mode(struct xcp_exchange *exchange)
{
    struct daq_list *list = list_of(exchange);
    uint32_t event = xcp_number(exchange->request + 4, 2);
    uint8_t prescaler = exchange->request[6];
    enum xcp_result result = check_changeable(list);

    if (result != XCP_OK) {
        return result;
    }
    if ((exchange->request[1] & LIST_UNSUPPORTED_MODES) != 0) {
        return XCP_ERR_MODE_NOT_VALID;
    }
    if (event >= DAQ_EVENT_COUNT) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    list->event = (uint8_t)event;
    list->skipped_events = prescaler > 0 ? prescaler - 1 : 0;
    list->priority = exchange->request[7];
    return XCP_OK;
}

static enum xcp_result get_daq_list_mode(struct xcp_exchange *exchange)
{
    const struct daq_list *list = list_of(exchange);

    if (list == NULL) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    xcp_put(exchange->reply,
            (list->selected ? LIST_SELECTED : 0U) | (list->running ? LIST_RUNNING : 0U), 3);
    xcp_put(exchange->reply, list->event, 2);
    xcp_put(exchange->reply, list->skipped_events + 1U, 1);
    xcp_put(exchange->reply, list->priority, 1);
    return XCP_OK;
}

static bool has_data(const struct daq *daq, const struct daq_list *list)
{
    size_t bytes = 0;

    for (size_t i = 0; i < list->odt_count; i++) {
        bytes += daq_odt_bytes(daq, list->first_odt + i);
    }
    return bytes > 0;
}

static void run(struct daq_list *list, bool running, int64_t now_us)
{
    if (!list->running) {
        list->due_us = now_us + daq_period_us(list);
    }
    list->running = running;
    list->selected = false;
}

static enum xcp_result start_stop_daq_list(struct xcp_exchange *exchange)
{
    struct daq_list *list = list_of(exchange);
    uint8_t action = exchange->request[1];

    if (list == NULL) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    if (action > LIST_SELECT) {
        return XCP_ERR_MODE_NOT_VALID;
    }
    if (action != LIST_STOP && !has_data(&exchange->session->daq, list)) {
        return XCP_ERR_DAQ_CONFIG;
    }
    if (action == LIST_SELECT) {
        list->selected = true;
    } else {
        run(list, action == LIST_START, exchange->view.now_us);
    }
    xcp_put(exchange->reply, list->first_odt, 1);
    return XCP_OK;
}

static enum xcp_result start_stop_synch(struct xcp_exchange *exchange)
{
    struct daq *daq = &exchange->session->daq;
    uint8_t action = exchange->request[1];

    if (action > SYNCH_STOP_SELECTED) {
        return XCP_ERR_MODE_NOT_VALID;
    }
    for (struct daq_list *list = daq->lists; list < daq->lists + daq->list_count; list++) {
        if (list->selected || action == SYNCH_STOP_ALL) {
            run(list, action == SYNCH_START_SELECTED, exchange->view.now_us);
        }
    }
    return XCP_OK;
}

const struct xcp_command xcp_daq_commands[] = {
    {0xE3, 4, clear_daq_list, "CLEAR_DAQ_LIST"},
    {0xE2, 6, set_daq_ptr, "SET_DAQ_PTR"},
    {0xE1, 8, write_daq, "WRITE_DAQ"},
    {0xE0, 8, set_daq_list_mode, "SET_DAQ_LIST_MODE"},
    {0xDF, 4, get_daq_list_mode, "GET_DAQ_LIST_MODE"},
    {0xDE, 4, start_stop_daq_list, "START_STOP_DAQ_LIST"},
    {0xDD, 2, start_stop_synch, "START_STOP_SYNCH"},
    {0xDA, 1, get_daq_processor_info, "GET_DAQ_PROCESSOR_INFO"},
    {0xD9, 1, get_daq_resolution_info, "GET_DAQ_RESOLUTION_INFO"},
    {0xD7, 4, get_daq_event_info, "GET_DAQ_EVENT_INFO"},
    {0xD6, 1, free_daq, "FREE_DAQ"},
    {0xD5, 4, alloc_daq, "ALLOC_DAQ"},
    {0xD4, 5, alloc_odt, "ALLOC_ODT"},
    {0xD3, 6, alloc_odt_entry, "ALLOC_ODT_ENTRY"},
    {0},
};
