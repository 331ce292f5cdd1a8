#include "core/diag/uds.h"

#include "core/diag/uds_codes.h"
#include "core/diag/uds_data.h"

enum {
    P2_MS = 50,
    P2_EXTENDED_10_MS = 500,
    RESET_HARD = 0x01,
    RESET_SOFT = 0x03,
    DTC_SETTING_ON = 0x01,
    DTC_SETTING_OFF = 0x02,
};

/* The bits of CommunicationControl's sub-function, and of its communicationType (annex B.1). */
enum {
    DISABLES_TX = 0x01,
    DISABLES_RX = 0x02,
    NORMAL_MESSAGES = 0x01,
    NETWORK_MANAGEMENT = 0x02,
    THIS_SUBNET = 0xF0, /* and 0 is all of them */
};

void uds_end_session(struct uds_state *uds, struct control *control)
{
    uds->session = SESSION_DEFAULT;
    control_release_fan(control);
    control_store_codes(control, true);
    control->suspended.receiving = false;
    control->suspended.sending = false;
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

static enum nrc control_communication(struct exchange *exchange)
{
    uint8_t disables = sub_function_of(exchange);

    if (disables > (DISABLES_TX | DISABLES_RX)) {
        return SUB_FUNCTION_NOT_SUPPORTED;
    }
    if (exchange->request_bytes != 3) {
        return INCORRECT_LENGTH;
    }
    uint8_t type = exchange->request[2];
    unsigned kinds = type >= THIS_SUBNET ? type - THIS_SUBNET : type;

    if (kinds == 0 || kinds > (NORMAL_MESSAGES | NETWORK_MANAGEMENT)) {
        return REQUEST_OUT_OF_RANGE;
    }
    if ((kinds & NORMAL_MESSAGES) != 0) {
        exchange->control->suspended.sending = (disables & DISABLES_TX) != 0;
        exchange->control->suspended.receiving = (disables & DISABLES_RX) != 0;
    }
    return ACCEPTED;
}

/* It is for all codes, whatever option record follows. */
static enum nrc control_dtc_setting(struct exchange *exchange)
{
    uint8_t setting = sub_function_of(exchange);

    if (setting != DTC_SETTING_ON && setting != DTC_SETTING_OFF) {
        return SUB_FUNCTION_NOT_SUPPORTED;
    }
    control_store_codes(exchange->control, setting == DTC_SETTING_ON);
    return ACCEPTED;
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
    case COMMUNICATION_CONTROL:
        return control_communication(exchange);
    case CONTROL_DTC_SETTING:
        return control_dtc_setting(exchange);
    default:
        return check_bare_request(exchange, sub_function_of(exchange) == 0);
    }
}

static bool needs_extended_session(enum uds_service service)
{
    return service == COMMUNICATION_CONTROL || service == IO_CONTROL_BY_IDENTIFIER ||
           service == CONTROL_DTC_SETTING;
}

static enum nrc serve(struct exchange *exchange, enum uds_service service)
{
    if (needs_extended_session(service) && exchange->uds->session != SESSION_EXTENDED) {
        return SERVICE_NOT_SUPPORTED_IN_SESSION;
    }
    switch (service) {
    case DIAGNOSTIC_SESSION_CONTROL:
    case ECU_RESET:
    case READ_DTC_INFORMATION:
    case COMMUNICATION_CONTROL:
    case CONTROL_DTC_SETTING:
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
        return uds_control_fan(exchange);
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
