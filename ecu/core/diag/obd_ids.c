#include "core/diag/obd_ids.h"

#define ADDRESS_BITS UINT32_C(0x07)
#define ADDRESS_BITS_29 UINT32_C(0xFF)

struct id_filter obd_replies(bool extended)
{
    return extended ? (struct id_filter){OBD_ENGINE_ID_29, ~ADDRESS_BITS_29 & FRAME_EXTENDED_ID_MAX,
                                         .extended = true}
                    : (struct id_filter){OBD_ENGINE_ID, ~ADDRESS_BITS & FRAME_EXTENDED_ID_MAX,
                                         .extended = false};
}

bool is_obd_reply_id(uint32_t id, bool extended)
{
    struct id_filter replies = obd_replies(extended);

    return ((id ^ replies.id) & replies.mask) == 0;
}

uint32_t obd_request_id(uint32_t reply_id, bool extended)
{
    /* A 29-bit ID ends in its target and its source, which swap. */
    return extended ? (reply_id & 0xFFFF0000) | (reply_id & 0xFF) << 8 | (reply_id >> 8 & 0xFF)
                    : reply_id - 8;
}
