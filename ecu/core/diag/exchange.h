/* One request being answered: all that a service may read, change and write. */
#pragma once

#include "core/control/control.h"
#include "core/diag/message.h"

enum {
    VIN_LENGTH = 17,
    CALIBRATION_ID_LENGTH = 16,
    IDENTITY_LENGTH_MAX = 32,
    POSITIVE_RESPONSE = 0x40, /* added to the service's number */
};

/* The texts that a workshop tester reads first. */
enum identity {
    IDENTITY_PART_NUMBER,
    IDENTITY_SOFTWARE_NUMBER,
    IDENTITY_SOFTWARE_VERSION,
    IDENTITY_SERIAL_NUMBER,
    IDENTITY_SUPPLIER_VERSION,
    IDENTITY_SYSTEM_NAME,
    IDENTITY_COUNT,
};

enum session {
    SESSION_DEFAULT = 0x01,
    SESSION_EXTENDED = 0x03,
};

struct uds_state {
    enum session session;
    bool reset_due; /* once the reply is out */
};

/* UDS negative response codes. */
enum nrc {
    ACCEPTED = 0x00,
    SERVICE_NOT_SUPPORTED = 0x11,
    SUB_FUNCTION_NOT_SUPPORTED = 0x12,
    INCORRECT_LENGTH = 0x13,
    RESPONSE_TOO_LONG = 0x14,
    BUSY_REPEAT_REQUEST = 0x21,
    CONDITIONS_NOT_CORRECT = 0x22,
    REQUEST_OUT_OF_RANGE = 0x31,
    RESPONSE_PENDING = 0x78,
    SERVICE_NOT_SUPPORTED_IN_SESSION = 0x7F,
};

struct exchange {
    const uint8_t *request; /* starts with the service's number */
    size_t request_bytes;
    bool functional;
    struct message *reply; /* starts empty, and stays so for silence */

    struct control *control;
    struct uds_state *uds;
    const char *vin;
    const char *calibration_id;
    const char (*identities)[IDENTITY_LENGTH_MAX + 1];
    struct instant instant;
};

/* The top bit only suppresses the positive reply. */
static inline uint8_t sub_function_of(const struct exchange *exchange)
{
    return exchange->request[1] & 0x7F;
}
