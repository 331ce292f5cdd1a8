/* The IDs on which ECUs reply to a scan tool, from ISO 15765-4. */
#pragma once

#include "core/can/frame.h"

#define OBD_ENGINE_ID UINT32_C(0x7E8)
#define OBD_ENGINE_ID_29 UINT32_C(0x18DAF110)

/* Those of any ECU. Its `id` is the engine's. */
struct id_filter obd_replies(bool extended);
bool is_obd_reply_id(uint32_t id, bool extended);

/* The ID on which the ECU with that reply ID takes physical requests. */
uint32_t obd_request_id(uint32_t reply_id, bool extended);
