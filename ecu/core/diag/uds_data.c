#include "core/diag/uds_data.h"

#include <math.h>
#include <string.h>

#include "core/control/thousandths.h"

#define DID_FAN_LEVEL (output_infos[OUTPUT_FAN_LEVEL].did)

/* Each input and output has its own in its row. */
enum did {
    DID_RUN_TIME = 0x0300,
    DID_SESSION = 0xF186,
    DID_VIN = 0xF190,
};

/* ISO 14229-1, annex C. */
static const uint16_t identity_dids[IDENTITY_COUNT] = {
    [IDENTITY_PART_NUMBER] = 0xF187,      [IDENTITY_SOFTWARE_NUMBER] = 0xF188,
    [IDENTITY_SOFTWARE_VERSION] = 0xF189, [IDENTITY_SERIAL_NUMBER] = 0xF18C,
    [IDENTITY_SUPPLIER_VERSION] = 0xF195, [IDENTITY_SYSTEM_NAME] = 0xF197,
};

enum control_option {
    RETURN_CONTROL = 0x00,
    RESET_TO_DEFAULT = 0x01,
    FREEZE_STATE = 0x02,
    ADJUST = 0x03,
};

enum {
    DID_BYTES = 2,
    CONTROL_REQUEST_BYTES = 4, /* before any state */
};

static struct scaling scaling_of(const struct input_info *input)
{
    static const struct scaling scalings[QUANTITY_COUNT] = {
        [QUANTITY_STATE] = {0, 1, 0, 1}, [QUANTITY_DEGC] = {0, 2, 40, 10},
        [QUANTITY_KMH] = {0, 2, 0, 10},  [QUANTITY_KPA] = {0, 2, 0, 1},
        [QUANTITY_RPM] = {0, 2, 0, 1},   [QUANTITY_VOLTS] = {0, 2, 0, 1000},
    };
    struct scaling scaling = scalings[input->quantity];

    scaling.id = input->did;
    return scaling;
}

/* One that was never seen reads as all ones. */
static void put_reading(struct message *reply, struct scaling scaling, double value)
{
    message_put(reply, scaling.id, DID_BYTES);
    message_put_scaled(reply, &scaling, isnan(value) ? INFINITY : value);
}

static void put_number(struct message *reply, uint32_t did, uint32_t number, size_t width)
{
    message_put(reply, did, DID_BYTES);
    message_put(reply, number, width);
}

/* A profile's own input may have any range. */
static void put_own_input(struct message *reply, const struct reading *reading)
{
    put_number(reply, reading->info->did, (uint32_t)to_thousandths(reading->value),
               sizeof(int32_t));
}

struct scaling uds_frozen_did(enum frozen_value which)
{
    static const enum input inputs[] = {
        [FROZEN_COOLANT] = INPUT_COOLANT_TEMP,
        [FROZEN_VEHICLE_SPEED] = INPUT_VEHICLE_SPEED,
        [FROZEN_ENGINE_SPEED] = INPUT_ENGINE_SPEED,
        [FROZEN_INTAKE_AIR] = INPUT_INTAKE_AIR_TEMP,
    };

    switch (which) {
    case FROZEN_FAN_LEVEL:
        return (struct scaling){DID_FAN_LEVEL, 1, 0, 1};
    case FROZEN_RUN_TIME:
        return (struct scaling){DID_RUN_TIME, 4, 0, 1};
    default:
        return scaling_of(&builtin_inputs[inputs[which]]);
    }
}

void uds_put_freeze_frame(struct message *reply, const struct freeze_frame *car)
{
    message_put(reply, FROZEN_VALUE_COUNT, 1);
    for (enum frozen_value which = 0; which < FROZEN_VALUE_COUNT; which++) {
        put_reading(reply, uds_frozen_did(which), frozen_value_of(car, which));
    }
}

/* An identifier that we lack adds nothing. */
static void put_did(struct exchange *exchange, uint32_t did)
{
    const struct control *control = exchange->control;
    struct message *reply = exchange->reply;

    for (size_t i = 0; i < control->setup.profile->input_count; i++) {
        const struct reading *reading = &control->readings[i];

        if (reading->info->did != did) {
            continue;
        }
        if (i < builtin_input_count || reading->info->quantity == QUANTITY_STATE) {
            put_reading(reply, scaling_of(reading->info), reading->value);
        } else {
            put_own_input(reply, reading);
        }
    }
    for (size_t i = 0; i < output_count; i++) {
        if (output_infos[i].did == did) {
            put_number(reply, did, (uint32_t)control->status.outputs[i],
                       output_infos[i].max > UINT8_MAX ? 2 : 1);
        }
    }
    for (size_t i = 0; i < IDENTITY_COUNT; i++) {
        if (identity_dids[i] == did) {
            message_put(reply, did, DID_BYTES);
            message_put_text(reply, exchange->identities[i], strlen(exchange->identities[i]));
        }
    }
    if (did == DID_RUN_TIME) {
        put_number(reply, did, control_snapshot(control, exchange->instant.now_us).run_time_s, 4);
    } else if (did == DID_SESSION) {
        put_number(reply, did, exchange->uds->session, 1);
    } else if (did == DID_VIN) {
        message_put(reply, did, DID_BYTES);
        message_put_text(reply, exchange->vin, VIN_LENGTH);
    }
}

enum nrc uds_read_data(struct exchange *exchange)
{
    if (exchange->request_bytes == 1 || exchange->request_bytes % DID_BYTES == 0) {
        return INCORRECT_LENGTH;
    }
    for (size_t at = 1; at < exchange->request_bytes; at += DID_BYTES) {
        put_did(exchange, read_big_endian(exchange->request + at, DID_BYTES));
    }
    if (exchange->reply->overflowed) {
        return RESPONSE_TOO_LONG;
    }
    return exchange->reply->length > 1 ? ACCEPTED : REQUEST_OUT_OF_RANGE;
}

static enum nrc command_fan(struct control *control, int32_t level)
{
    if (level > FAN_HIGH || !control_can_command(control, (enum fan_level)level)) {
        return REQUEST_OUT_OF_RANGE;
    }
    if ((control->status.flags & flag_bit(FLAG_KEY_ON)) == 0) {
        return CONDITIONS_NOT_CORRECT;
    }
    control_command_fan(control, (enum fan_level)level);
    return ACCEPTED;
}

static enum nrc apply_option(struct exchange *exchange, enum control_option option)
{
    struct control *control = exchange->control;

    if (exchange->request_bytes != CONTROL_REQUEST_BYTES + (option == ADJUST ? 1U : 0U)) {
        return INCORRECT_LENGTH;
    }
    if (option == RETURN_CONTROL || option == RESET_TO_DEFAULT) {
        control_release_fan(control);
        return ACCEPTED;
    }
    return command_fan(control, option == FREEZE_STATE ? control->status.outputs[OUTPUT_FAN_LEVEL]
                                                       : exchange->request[CONTROL_REQUEST_BYTES]);
}

enum nrc uds_control_fan(struct exchange *exchange)
{
    if (exchange->request_bytes < CONTROL_REQUEST_BYTES) {
        return INCORRECT_LENGTH;
    }
    enum control_option option = exchange->request[1 + DID_BYTES];

    if (read_big_endian(exchange->request + 1, DID_BYTES) != DID_FAN_LEVEL || option > ADJUST) {
        return REQUEST_OUT_OF_RANGE;
    }
    enum nrc nrc = apply_option(exchange, option);

    /* The reply holds the level that came of the command, which heat may have raised. */
    control_step(exchange->control, &exchange->instant);
    put_number(exchange->reply, DID_FAN_LEVEL, option, 1);
    message_put(exchange->reply, (uint32_t)exchange->control->status.outputs[OUTPUT_FAN_LEVEL], 1);
    return nrc;
}
