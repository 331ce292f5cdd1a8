/* The CAN frames among the objects of a Vector BLF file. */
#include "formats/log/binary/binary.h"
#include "formats/log/binary/blf_objects.h"

#define EXTENDED_FLAG UINT32_C(0x80000000)

enum object_type {
    CAN_MESSAGE = 1,
    CAN_ERROR = 2,
    CAN_ERROR_EXT = 73,
    CAN_MESSAGE_2 = 86,
    CAN_FD_MESSAGE = 100,
    CAN_FD_MESSAGE_64 = 101,
    CAN_FD_ERROR_64 = 104,
};

enum {
    TIMED_HEADER_BYTES = 32,
    TIME_IN_10_US = 1,
    REMOTE_FLAG = 0x80,
    FD_FLAG = 0x01,
    REMOTE_FLAG_64 = 0x10,
    FD_FLAG_64 = 0x1000,
};

struct blf {
    struct log_reading *reading;
    struct blf_objects objects;
    long filled_count;
};

/* Where a kind of frame has its data, after the object's header; 0 for any other object. */
static size_t fixed_bytes_of(uint32_t type)
{
    switch (type) {
    case CAN_ERROR:
    case CAN_ERROR_EXT:
    case CAN_FD_ERROR_64:
        return 2;
    case CAN_MESSAGE:
    case CAN_MESSAGE_2:
        return 8;
    case CAN_FD_MESSAGE:
        return 20;
    case CAN_FD_MESSAGE_64:
        return 40;
    default:
        return 0;
    }
}

/* TSMaster's objects can hold fewer bytes than they count. CANoe reads the rest as zeroes. */
static const char *fill_up(struct blf *blf, struct frame *frame, size_t length,
                           const uint8_t *bytes, size_t held_bytes)
{
    uint8_t filled[FRAME_FD_BYTES] = {0};

    memcpy(filled, bytes, MIN(held_bytes, sizeof filled));
    blf->filled_count++;
    return set_frame_data(frame, length, filled, sizeof filled);
}

static const char *read_frame(struct blf *blf, uint32_t type, const uint8_t *body, size_t size,
                              struct log_entry *entry)
{
    struct frame *frame = &entry->frame;
    size_t fixed_bytes = fixed_bytes_of(type);

    if (type == CAN_ERROR || type == CAN_ERROR_EXT || type == CAN_FD_ERROR_64) {
        *frame = bus_error_frame();
        return NULL;
    }
    uint32_t id = le32_at(body + 4);
    bool remote = (body[2] & REMOTE_FLAG) != 0;
    size_t length = MIN(body[3], FRAME_CLASSIC_BYTES);

    frame->fd = false;
    if (type == CAN_FD_MESSAGE) {
        frame->fd = (body[13] & FD_FLAG) != 0;
        entry->fd_flags = body[13] >> 1 & (FD_BRS | FD_ESI);
        length = remote ? length : body[14];
    } else if (type == CAN_FD_MESSAGE_64) {
        remote = (le32_at(body + 12) & REMOTE_FLAG_64) != 0;
        frame->fd = (le32_at(body + 12) & FD_FLAG_64) != 0;
        entry->fd_flags = le32_at(body + 12) >> 13 & (FD_BRS | FD_ESI);
        length = remote ? body[1] : body[2];
    }
    frame->type = remote ? FRAME_REMOTE : FRAME_DATA;

    const char *flaw = set_frame_id(frame, id & FRAME_EXTENDED_ID_MAX, (id & EXTENDED_FLAG) != 0);

    if (flaw == NULL && type == CAN_FD_MESSAGE_64 && !remote && length > size - fixed_bytes) {
        return fill_up(blf, frame, length, body + fixed_bytes, size - fixed_bytes);
    }
    return flaw ? flaw : set_frame_data(frame, length, body + fixed_bytes, size - fixed_bytes);
}

static const char *read_entry(struct blf *blf, uint32_t type, struct blf_object object,
                              struct log_entry *entry)
{
    size_t header_bytes = le16_at(object.bytes + 4);

    if (header_bytes < TIMED_HEADER_BYTES || header_bytes + fixed_bytes_of(type) > object.size) {
        return "its object is too short for a frame";
    }
    const uint8_t *body = object.bytes + header_bytes;
    int64_t stamp = (int64_t)le64_at(object.bytes + 24); /* negative before a trigger */
    bool in_10_us = le32_at(object.bytes + 16) == TIME_IN_10_US;

    if (in_10_us && (stamp > LOG_TIME_US_MAX / 10 || stamp < -LOG_TIME_US_MAX / 10)) {
        return "its time is out of range";
    }
    entry->time_us =
        blf->objects.start_us + (in_10_us ? stamp * 10 : stamp / 1000 + stamp % 1000 / 500);
    if (entry->time_us < 0 && !blf->reading->has_frames) {
        blf->objects.start_us -= entry->time_us;
        entry->time_us = 0;
    }
    /* Further fields may follow the data. */
    if (type == CAN_FD_MESSAGE_64 && body[35] >= header_bytes + fixed_bytes_of(type)) {
        object.size = MIN(object.size, body[35]);
    }
    name_channel(entry->iface,
                 type == CAN_FD_MESSAGE_64 || type == CAN_FD_ERROR_64 ? body[0] : le16_at(body));
    return read_frame(blf, type, body, object.size - header_bytes, entry);
}

static enum log_step end_blf(const struct blf *blf, struct problem *problem)
{
    if (blf->filled_count > 0) {
        log_warn(blf->reading,
                 "%ld of its CAN FD frames hold fewer bytes than they count, and are "
                 "filled up with zeroes",
                 blf->filled_count);
    }
    return end_binary_log(blf->reading, blf->objects.cut_off ? CUT_OFF : NULL, problem);
}

static enum log_step read_blf(void *state, struct log_entry *entry, struct problem *problem)
{
    struct blf *blf = state;
    struct blf_object object;

    while (blf_next_object(&blf->objects, &object, problem)) {
        if (object.size == 0) {
            return end_blf(blf, problem);
        }
        uint32_t type = le32_at(object.bytes + 12);

        if (fixed_bytes_of(type) == 0) {
            continue;
        }
        const char *flaw = read_entry(blf, type, object, entry);

        blf->reading->position.line++;
        if (flaw == NULL) {
            return LOG_FRAME;
        }
        if (!log_skip(blf->reading, flaw, problem)) {
            return LOG_FAILED;
        }
    }
    fail_in(problem, blf->reading->position.name, 0);
    return LOG_FAILED;
}

/* The header's size follows, so a title such as "LOGGED ON MONDAY" is not taken. */
static bool starts_as_blf(const uint8_t *bytes)
{
    return memcmp(bytes, "LOGG", 4) == 0 && (bytes[5] == 0 || bytes[7] == 0 || bytes[7] == 0xFF);
}

static bool open_blf(void *state, struct log_reading *reading, struct problem *problem)
{
    struct blf *blf = state;

    blf->reading = reading;
    return blf_objects_open(&blf->objects, reading->source, problem);
}

static void close_blf(void *state)
{
    blf_objects_close(&((struct blf *)state)->objects);
}

const struct log_format blf_format = {
    .piece = "frame",
    .starts = starts_as_blf,
    .state_bytes = sizeof(struct blf),
    .open = open_blf,
    .read = read_blf,
    .close = close_blf,
};
