#include "core/diag/uds.h"

#include "core/diag/uds_codes.h"
#include "core/diag/uds_data.h"

enum {
    P2_MS = 50,
    P2_EXTENDED_10_MS = 500,
    RESET_HARD = 0x01,
    RESET_SOFT = 0x03,
};

void uds_end_session(struct uds_state *uds, struct control *control)
{
    uds->session = SESSION_DEFAULT;
    control_release_fan(control);
}

/* For a service whose request is its sub-function and nothing more. */
static enum nrc check_bare_request(const struct exchange *exchange, bool supported)
{
    if (!supported) {
        return SUB_FUNCTION_NOT_SUPPORTED;
    }
    return exchange->request_bytes == 2 ? ACCEPTED : INCORRECT_LENGTH;
}

static enum nrc control_session(struct exchange *exchange)
{
    uint8_t session = sub_function_of(exchange);
    enum nrc nrc =
        check_bare_request(exchange, session == SESSION_DEFAULT || session == SESSION_EXTENDED);

    if (nrc != ACCEPTED) {
        return nrc;
    }
    if (session == SESSION_DEFAULT) {
        uds_end_session(exchange->uds, exchange->control);
    } else {
        exchange->uds->session = SESSION_EXTENDED;
    }
    message_put(exchange->reply, P2_MS, 2);
    message_put(exchange->reply, P2_EXTENDED_10_MS, 2);
    return ACCEPTED;
}

static enum nrc reset_ecu(struct exchange *exchange)
{
    uint8_t kind = sub_function_of(exchange);
    enum nrc nrc = check_bare_request(exchange, kind >= RESET_HARD && kind <= RESET_SOFT);

    exchange->uds->reset_due = nrc == ACCEPTED;
    return nrc;
}

static enum nrc serve_sub_function(struct exchange *exchange, enum uds_service service)
{
    if (exchange->request_bytes < 2) {
        return INCORRECT_LENGTH;
    }
    message_put(exchange->reply, sub_function_of(exchange), 1);
    switch (service) {
    case DIAGNOSTIC_SESSION_CONTROL:
        return control_session(exchange);
    case ECU_RESET:
        return reset_ecu(exchange);
    case READ_DTC_INFORMATION:
        return uds_read_dtc_information(exchange);
    default:
        return check_bare_request(exchange, sub_function_of(exchange) == 0);
    }
}

static enum nrc serve(struct exchange *exchange, enum uds_service service)
{
    switch (service) {
    case DIAGNOSTIC_SESSION_CONTROL:
    case ECU_RESET:
    case READ_DTC_INFORMATION:
    case TESTER_PRESENT: {
        enum nrc nrc = serve_sub_function(exchange, service);

        if (nrc == ACCEPTED && exchange->request[1] != sub_function_of(exchange)) {
            exchange->reply->length = 0;
        }
        return nrc;
    }
    case CLEAR_DIAGNOSTIC_INFORMATION:
        return uds_clear_codes(exchange);
    case READ_DATA_BY_IDENTIFIER:
        return uds_read_data(exchange);
    case IO_CONTROL_BY_IDENTIFIER:
        return exchange->uds->session == SESSION_EXTENDED ? uds_control_fan(exchange)
                                                          : SERVICE_NOT_SUPPORTED_IN_SESSION;
    default:
        return SERVICE_NOT_SUPPORTED;
    }
}

/* A functional request reaches every ECU, and those that it does not concern keep quiet. */
static bool means_not_for_us(enum nrc nrc)
{
    return nrc == SERVICE_NOT_SUPPORTED || nrc == SUB_FUNCTION_NOT_SUPPORTED ||
           nrc == REQUEST_OUT_OF_RANGE || nrc == SERVICE_NOT_SUPPORTED_IN_SESSION;
}

void uds_answer(struct exchange *exchange)
{
    struct message *reply = exchange->reply;
    enum uds_service service = exchange->request[0];

    message_put(reply, service | POSITIVE_RESPONSE, 1);
    enum nrc nrc = serve(exchange, service);

    if (nrc == ACCEPTED) {
        return;
    }
    reply->length = 0;
    if (!exchange->functional || !means_not_for_us(nrc)) {
        message_put(reply, NEGATIVE_RESPONSE, 1);
        message_put(reply, service, 1);
        message_put(reply, nrc, 1);
    }
}
