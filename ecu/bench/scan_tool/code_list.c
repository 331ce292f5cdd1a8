#include "bench/scan_tool/code_list.h"

/* ISO 14229-1, reportDTCByStatusMask. */
enum {
    HEADER_BYTES = 3, /* 59 02, and the status bits that the ECU supports */
    RECORD_BYTES = 4, /* the code, its failure type, its status */
};

bool code_list_from_uds(struct payload reply, struct code_list *list)
{
    if (reply.length % RECORD_BYTES != HEADER_BYTES ||
        reply.bytes[0] != (READ_DTC_INFORMATION | POSITIVE_RESPONSE) ||
        reply.bytes[1] != UDS_LIST_BY_STATUS) {
        return false;
    }
    *list = (struct code_list){.records = reply.bytes + HEADER_BYTES,
                               .count = reply.length / RECORD_BYTES,
                               .supported_status = reply.bytes[2]};
    return true;
}

struct listed_code code_list_at(const struct code_list *list, size_t index)
{
    const uint8_t *record = list->records + index * RECORD_BYTES;

    return (struct listed_code){(uint16_t)read_big_endian(record, 2), record[2], record[3]};
}
