#include "bench/scan_tool/code_list.h"

#include "core/diag/obd.h"

enum {
    UDS_HEADER_BYTES = 3, /* 59 02, and the status bits that the ECU supports */
    UDS_RECORD_BYTES = 4, /* the code, its failure type, its status */
    OBD_HEADER_BYTES = 2, /* the mode, and the count */
    OBD_RECORD_BYTES = 2,
};

bool code_list_read(struct payload reply, struct code_list *list)
{
    if (reply.length < OBD_HEADER_BYTES) {
        return false;
    }
    unsigned service = reply.bytes[0] ^ POSITIVE_RESPONSE;

    if (service == MODE_CONFIRMED_CODES || service == MODE_PENDING_CODES) {
        *list = (struct code_list){
            {reply.bytes + OBD_HEADER_BYTES, (size_t)reply.bytes[1] * OBD_RECORD_BYTES},
            .supported_status = service == MODE_PENDING_CODES ? DTC_PENDING : DTC_CONFIRMED};
        return OBD_HEADER_BYTES + list->records.length <= reply.length;
    }
    if (service != READ_DTC_INFORMATION || reply.bytes[1] != REPORT_BY_STATUS ||
        reply.length % UDS_RECORD_BYTES != UDS_HEADER_BYTES) {
        return false;
    }
    *list = (struct code_list){
        {reply.bytes + UDS_HEADER_BYTES, reply.length - UDS_HEADER_BYTES}, true, reply.bytes[2]};
    return true;
}

bool code_list_next(struct code_list *list, struct listed_code *code)
{
    size_t record_bytes = list->by_uds ? UDS_RECORD_BYTES : OBD_RECORD_BYTES;

    while (list->records.length > 0) {
        const uint8_t *record = list->records.bytes;

        list->records =
            (struct payload){record + record_bytes, list->records.length - record_bytes};
        *code = (struct listed_code){(uint16_t)read_big_endian(record, 2),
                                     list->by_uds ? record[2] : FAILURE_UNSPECIFIED,
                                     list->by_uds ? record[3] : list->supported_status};
        if (code->obd_code != 0 || code->failure_type != 0) {
            return true;
        }
    }
    return false;
}
