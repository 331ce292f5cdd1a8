#include "bench/scan_tool/reply_match.h"

#include <string.h>

#include "core/diag/obd.h"
#include "core/diag/uds.h"
#include "core/diag/uds_codes.h"

/* Services of ISO 14229-1 that other ECUs have, and ours lacks. */
enum {
    SECURITY_ACCESS = 0x27,
    WRITE_DATA_BY_IDENTIFIER = 0x2E,
    ROUTINE_CONTROL = 0x31,
};

/* One that is too short to tell is let through, to be found malformed. */
static bool echoes(struct payload request, size_t at, struct payload start, size_t start_at,
                   size_t count)
{
    return request.length < at + count || start.length < start_at + count ||
           memcmp(request.bytes + at, start.bytes + start_at, count) == 0;
}

/* The reply to a list leaves out what the ECU lacks, so it may start with any item. */
static bool echoes_an_item(struct payload request, struct payload start, size_t item_bytes)
{
    bool found = echoes(request, 1, start, 1, item_bytes);

    for (size_t at = 1 + item_bytes; !found && at + item_bytes <= request.length;
         at += item_bytes) {
        found = echoes(request, at, start, 1, item_bytes);
    }
    return found;
}

static bool echoes_sub_function(struct payload request, struct payload start)
{
    return request.length < 2 || start.length < 2 ||
           ((request.bytes[1] ^ start.bytes[1]) & 0x7F) == 0;
}

static bool names_a_code(struct payload request)
{
    return request.length > 1 &&
           (request.bytes[1] == REPORT_SNAPSHOT || request.bytes[1] == REPORT_EXTENDED_DATA);
}

bool reply_answers(struct payload request, struct payload start)
{
    if (start.bytes[0] == NEGATIVE_RESPONSE) {
        return echoes(request, 0, start, 1, 1);
    }
    if (start.bytes[0] != (request.bytes[0] | POSITIVE_RESPONSE)) {
        return false;
    }
    switch (request.bytes[0]) {
    case MODE_LIVE_DATA:
    case MODE_VEHICLE_INFO:
        return echoes_an_item(request, start, 1);
    case MODE_FREEZE_FRAME:
    case READ_DATA_BY_IDENTIFIER:
        return echoes_an_item(request, start, 2);
    case WRITE_DATA_BY_IDENTIFIER:
    case IO_CONTROL_BY_IDENTIFIER:
        return echoes(request, 1, start, 1, 2);
    case READ_DTC_INFORMATION:
        return echoes_sub_function(request, start) &&
               (!names_a_code(request) || echoes(request, 2, start, 2, 3));
    case DIAGNOSTIC_SESSION_CONTROL:
    case ECU_RESET:
    case SECURITY_ACCESS:
    case COMMUNICATION_CONTROL:
    case ROUTINE_CONTROL:
    case TESTER_PRESENT:
    case CONTROL_DTC_SETTING:
        return echoes_sub_function(request, start);
    default:
        return true;
    }
}
