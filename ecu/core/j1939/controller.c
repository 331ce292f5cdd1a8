#include "core/j1939/controller.h"

#include "core/j1939/long_messages.h"

enum {
    REPLIES_AT_ONCE = 8,
    RECEPTIONS_AT_ONCE = 4,
    FIELD_END = '*',
};

_Static_assert((int)DM_BYTES_MAX <= (int)MESSAGE_BYTES_MAX, "a message holds every freeze frame");

void j1939_lay_out(struct arena *arena, const struct message_table *table)
{
    struct j1939_controller *controller = arena_take(arena, 1, sizeof *controller);
    /* Of each page, one is on its way while the next waits. */
    struct tp_sender sender = tp_sender_in(
        arena, REPLIES_AT_ONCE + 2 * count_long_pages(table, SENT_BY_NODE), DM_BYTES_MAX);
    /* It only answers: the long listener keeps the bytes. */
    struct tp_receiver receiver = tp_receiver_in(arena, RECEPTIONS_AT_ONCE, 0);

    if (controller != NULL) {
        controller->table = table;
        controller->sender = sender;
        controller->receiver = receiver;
    }
}

static void drop_what_is_under_way(struct j1939_controller *controller)
{
    tp_sender_clear(&controller->sender);
    tp_receiver_start(&controller->receiver, controller->claim.address);
    controller->request.is_open = false;
    controller->repeated_us = NEVER_US;
    controller->dm1_due_us = controller->claim.held_from_us;
}

void j1939_start(void *storage, const struct j1939_setup *setup, const struct diag_setup *identity,
                 const struct message_table *table, int64_t now_us)
{
    struct j1939_controller *controller = storage;

    j1939_lay_out(&(struct arena){.storage = storage}, table);
    controller->setup = setup;
    controller->identity = identity;
    controller->shown_codes = 0;
    controller->shown_lamps = 0;
    claim_start(&controller->claim, setup->name, setup->address, now_us);
    drop_what_is_under_way(controller);
}

static bool holds_address(const struct j1939_controller *controller, int64_t now_us)
{
    return now_us >= controller->claim.held_from_us;
}

static void take_request(struct j1939_controller *controller, struct control *control,
                         const struct frame *frame)
{
    uint32_t pgn = (uint32_t)read_little_endian(frame->data, PGN_BYTES);
    /* Nothing can be sent to a requester that has no address. */
    bool is_global = j1939_destination(frame->id) == J1939_GLOBAL_ADDRESS ||
                     j1939_source(frame->id) == J1939_NULL_ADDRESS;

    controller->request = (struct j1939_request){
        pgn, is_global ? J1939_GLOBAL_ADDRESS : j1939_source(frame->id), true};
    controller->repeated_us = NEVER_US;
    if (pgn == PGN_DM3 || pgn == PGN_DM11) {
        control_clear_codes(control,
                            pgn == PGN_DM3 ? dm_earlier_codes(control) : dm_active_codes(control));
    }
}

bool j1939_receive(struct j1939_controller *controller, struct control *control,
                   const struct frame *frame, int64_t now_us)
{
    uint8_t address = controller->claim.address;
    struct group unused;

    if (is_transport_frame(frame) && tp_sender_receive(&controller->sender, frame, now_us)) {
        return true;
    }
    if (!controller->setup->enabled) {
        return false;
    }
    if (claim_receive(&controller->claim, frame, now_us)) {
        if (controller->claim.address != address) {
            drop_what_is_under_way(controller);
        }
        return true;
    }
    if (!holds_address(controller, now_us) || !j1939_reaches(frame->id, address)) {
        return false;
    }
    if (frame_has_pgn(frame, PGN_REQUEST) && frame->length >= PGN_BYTES) {
        take_request(controller, control, frame);
        return true;
    }
    if (!is_transport_frame(frame) || j1939_destination(frame->id) != address) {
        return false;
    }
    tp_receive(&controller->receiver, frame, now_us, &unused);
    return true;
}

/* The mark that ends a field cannot stand in one. */
static void put_field(struct message *message, const char *text)
{
    for (; *text != '\0'; text++) {
        message_put(message, *text == FIELD_END ? '?' : (uint8_t)*text, 1);
    }
    message_put(message, FIELD_END, 1);
}

/* Leaves the reply empty for a PGN that is not the controller's own. */
static void write_reply(struct j1939_controller *controller, const struct control *control,
                        uint32_t pgn)
{
    const struct diag_setup *identity = controller->identity;
    struct message *reply = &controller->reply;

    reply->length = 0;
    switch (pgn) {
    case PGN_DM1:
        dm_put_list(reply, control, dm_active_codes(control));
        break;
    case PGN_DM2:
        dm_put_list(reply, control, dm_earlier_codes(control));
        break;
    case PGN_DM4:
        dm_put_freeze_frames(reply, control);
        break;
    case PGN_DM5:
        dm_put_readiness(reply, control);
        break;
    case PGN_VIN:
        put_field(reply, identity->vin);
        break;
    case PGN_COMPONENT_ID: /* make, model, serial number, unit number */
        put_field(reply, "FANEC");
        put_field(reply, identity->identities[IDENTITY_PART_NUMBER]);
        put_field(reply, identity->identities[IDENTITY_SERIAL_NUMBER]);
        put_field(reply, "");
        break;
    case PGN_SOFTWARE_ID:
        message_put(reply, 3, 1); /* the count of fields */
        put_field(reply, identity->identities[IDENTITY_SOFTWARE_NUMBER]);
        put_field(reply, identity->identities[IDENTITY_SOFTWARE_VERSION]);
        put_field(reply, identity->calibration_id);
        fill_to_frame(reply);
        break;
    default:
        break;
    }
}

static struct group reply_group(const struct j1939_controller *controller, uint32_t pgn,
                                uint8_t destination)
{
    return (struct group){pgn,
                          J1939_USUAL_PRIORITY,
                          controller->claim.address,
                          destination,
                          {controller->reply.bytes, controller->reply.length}};
}

/* Only a request to us alone gets one. It goes to all, and names the requester. */
static enum j1939_event acknowledge(const struct j1939_controller *controller,
                                    enum acknowledgment answer, struct frame *frame)
{
    const struct j1939_request *request = &controller->request;
    uint8_t data[FRAME_CLASSIC_BYTES] = {(uint8_t)answer, 0xFF, 0xFF, 0xFF, request->requester};

    write_little_endian(data + PGN_AT, request->pgn, PGN_BYTES);
    *frame = frame_of_group(&(struct group){PGN_ACKNOWLEDGMENT,
                                            J1939_USUAL_PRIORITY,
                                            controller->claim.address,
                                            J1939_GLOBAL_ADDRESS,
                                            {data, sizeof data}});
    return request->requester != J1939_GLOBAL_ADDRESS ? J1939_FRAME : J1939_IDLE;
}

static bool find_message(const struct message_table *table, uint32_t pgn, size_t *place)
{
    for (*place = 0; *place < table->message_count; ++*place) {
        const struct com_message *message = &table->messages[*place];

        if (message->transmitter == SENT_BY_NODE && message->j1939 &&
            j1939_pgn(message->start.id) == pgn) {
            return true;
        }
    }
    return false;
}

static enum j1939_event answer(struct j1939_controller *controller, const struct control *control,
                               int64_t now_us, struct frame *frame, size_t *message)
{
    struct j1939_request *request = &controller->request;

    request->is_open = false;
    if (request->pgn == PGN_DM3 || request->pgn == PGN_DM11) {
        return acknowledge(controller, ACK_DONE, frame);
    }
    write_reply(controller, control, request->pgn);
    struct group reply = reply_group(controller, request->pgn, request->requester);

    if (reply.data.length > FRAME_CLASSIC_BYTES) {
        return tp_send(&controller->sender, &reply, 0) ? J1939_IDLE
                                                       : acknowledge(controller, ACK_BUSY, frame);
    }
    if (reply.data.length > 0) {
        *frame = frame_of_group(&reply);
        return J1939_FRAME;
    }
    if (!find_message(controller->table, request->pgn, message)) {
        return acknowledge(controller, ACK_NOT_SUPPORTED, frame);
    }
    controller->repeated_us = now_us;
    return J1939_REPEAT;
}

static enum j1939_event show_codes(struct j1939_controller *controller,
                                   const struct control *control, struct instant *instant,
                                   struct frame *frame)
{
    /* A short list would overtake a long one, and the older would then stand. */
    if (tp_is_sending(&controller->sender, J1939_GLOBAL_ADDRESS, PGN_DM1) ||
        control->suspended.sending) {
        return J1939_IDLE;
    }
    bool is_due = has_come(instant, controller->dm1_due_us);
    dtc_set codes = dm_active_codes(control);
    uint8_t lamps = dm_lamps(control);

    if (!is_due && codes == controller->shown_codes && lamps == controller->shown_lamps) {
        return J1939_IDLE;
    }
    if (is_due) {
        controller->dm1_due_us = instant->now_us + DM1_PERIOD_US -
                                 (instant->now_us - controller->dm1_due_us) % DM1_PERIOD_US;
        has_come(instant, controller->dm1_due_us);
    }
    controller->shown_codes = codes;
    controller->shown_lamps = lamps;
    write_reply(controller, control, PGN_DM1);
    struct group dm1 = reply_group(controller, PGN_DM1, J1939_GLOBAL_ADDRESS);

    if (dm1.data.length > FRAME_CLASSIC_BYTES) {
        tp_send(&controller->sender, &dm1, 0);
        return J1939_IDLE;
    }
    *frame = frame_of_group(&dm1);
    return J1939_FRAME;
}

enum j1939_event j1939_poll(struct j1939_controller *controller, const struct control *control,
                            struct instant *instant, struct frame *frame, size_t *message)
{
    enum j1939_event event = J1939_IDLE;

    if (controller->setup->enabled) {
        if (claim_poll(&controller->claim, instant, frame)) {
            return J1939_FRAME;
        }
        if (!claim_is_held(&controller->claim, instant)) {
            return J1939_IDLE;
        }
        if (controller->request.is_open) {
            event = answer(controller, control, instant->now_us, frame, message);
        }
        event = event != J1939_IDLE ? event : show_codes(controller, control, instant, frame);
    }
    if (event == J1939_IDLE && (tp_receiver_poll(&controller->receiver, instant, frame) ||
                                tp_sender_poll(&controller->sender, instant, frame))) {
        return J1939_FRAME;
    }
    return event;
}

bool j1939_let_out(struct j1939_controller *controller, struct frame *frame, int64_t now_us)
{
    const struct message_table *table = controller->table;
    const struct com_message *message =
        &table->messages[table_match(table, SENT_BY_NODE, frame, 0)];
    struct group group = group_in(frame);

    if (!message->j1939) {
        return true;
    }
    if (controller->setup->enabled) {
        /* A DBC's own would contradict ours. */
        if (!holds_address(controller, now_us) || group.pgn == PGN_DM1 ||
            group.pgn == PGN_ADDRESS_CLAIM) {
            return false;
        }
        group.source = controller->claim.address;
    }
    if (controller->repeated_us == now_us && controller->request.pgn == group.pgn) {
        group.destination = controller->request.requester;
    }
    if (frame_needs_transport(frame)) {
        tp_send(&controller->sender, &group, page_in(message, frame));
        return false;
    }
    frame->id = j1939_to(j1939_from(frame->id, group.source), group.destination);
    return true;
}

size_t j1939_list_sent_ids(const struct j1939_setup *setup, struct id_filter *ids)
{
    static const uint32_t pgns[] = {
        PGN_TP_CONTROL, PGN_TP_DATA, PGN_ACKNOWLEDGMENT, PGN_ADDRESS_CLAIM, PGN_DM1, PGN_DM2,
        PGN_DM4,        PGN_DM5,     PGN_SOFTWARE_ID,    PGN_COMPONENT_ID,  PGN_VIN};
    size_t count = setup->enabled ? sizeof pgns / sizeof pgns[0] : 2;

    for (size_t i = 0; i < count; i++) {
        ids[i] = pgn_filter(pgns[i]);
        ids[i].id |= setup->address;
        ids[i].mask |= J1939_SOURCE_MASK;
    }
    return count;
}

size_t j1939_list_received_ids(const struct j1939_setup *setup, struct id_filter *ids)
{
    size_t count = list_transport_ids(ids);

    if (setup->enabled) {
        ids[count++] = pgn_filter(PGN_REQUEST);
        ids[count++] = pgn_filter(PGN_ADDRESS_CLAIM);
    }
    return count;
}
