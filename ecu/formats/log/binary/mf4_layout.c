#include "formats/log/binary/mf4_layout.h"

#include <math.h>
#include <unistd.h>

#include "formats/log/binary/binary.h"

enum {
    HEADER_AT = 64,
    BLOCKS_MAX = 200000,
    CHANNEL_GROUPS_MAX = 4096,
    UNFINALISED_LAST_DT = 0x04,
    UNFINALISED_OFFSETS = 0x40,
    GROUP_IS_VARIABLE = 0x01,
    CHANNEL_IS_ALL_INVALID = 0x01,
    CHANNEL_HAS_INVALID_BIT = 0x02,
};

/* Which link of a block is which. In a chain, the first always leads to the next. */
enum {
    NEXT = 0,
    HD_FIRST_GROUP = 0,
    DG_FIRST_GROUP = 1,
    DG_DATA = 2,
    CG_FIRST_CHANNEL = 1,
    CN_MEMBERS = 1,
    CN_NAME = 2,
    CN_CONVERSION = 4,
    CN_DATA = 5,
};

enum {
    CHANNEL_VARIABLE = 1,
    CHANNEL_MASTER = 2,
    CHANNEL_VIRTUAL_MASTER = 3,
    CHANNEL_VIRTUAL = 6
};
enum {
    DATA_UNSIGNED = 0,
    DATA_SIGNED = 2,
    DATA_FLOAT = 4
}; /* all little-endian */
enum {
    CONVERSION_NONE = 0,
    CONVERSION_LINEAR = 1,
    CONVERSION_RATIONAL = 2,
    CONVERSION_VALUE_TO_TEXT = 7,
    CONVERSION_RANGE_TO_TEXT = 8
};

struct walk {
    struct mf4_file *file;
    long blocks;
    size_t groups;
    struct problem *problem;
};

struct conversion {
    bool is_linear;
    bool is_to_text; /* it only names the values */
    double offset;
    double factor;
};

static bool visit(struct walk *walk, uint64_t address, const char *kinds, struct mf4_block *block)
{
    return mf4_read_block(walk->file, address, kinds, block, walk->problem) &&
           (++walk->blocks <= BLOCKS_MAX ||
            mf4_fail_at(walk->problem, address,
                        "its description is linked in a loop, or over the limit of 200000 blocks"));
}

static double double_at(const uint8_t *at)
{
    uint64_t bits = le64_at(at);
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool read_conversion(struct walk *walk, uint64_t address, struct conversion *conversion)
{
    struct mf4_block block = {0};

    if (address != 0 && !visit(walk, address, "CC", &block)) {
        return false;
    }
    unsigned kind = block.fields[0];
    double p[6];

    for (size_t i = 0; i < G_N_ELEMENTS(p); i++) {
        p[i] = double_at(block.fields + 24 + 8 * i);
    }
    *conversion = (struct conversion){.is_linear = kind == CONVERSION_NONE,
                                      .is_to_text = kind == CONVERSION_VALUE_TO_TEXT ||
                                                    kind == CONVERSION_RANGE_TO_TEXT,
                                      .factor = 1};
    if (kind == CONVERSION_LINEAR) {
        *conversion = (struct conversion){true, .offset = p[0], .factor = p[1]};
    } else if (kind == CONVERSION_RATIONAL && p[0] == 0 && p[3] == 0 && p[4] == 0 && p[5] != 0) {
        *conversion = (struct conversion){true, .offset = p[2] / p[5], .factor = p[1] / p[5]};
    }
    return true;
}

static bool is_whole(double number)
{
    return fabs(number) <= UINT32_MAX && number == rint(number);
}

/* Returns a flaw, or NULL. */
static const char *take_conversion(struct mf4_group *group, enum mf4_member member,
                                   struct conversion conversion)
{
    struct mf4_field *field = &group->fields[member];

    *field = (struct mf4_field){true, .factor = 1};
    if (member == MF4_TIME) {
        group->time_factor_us = conversion.factor * 1e6;
        group->time_offset_us = conversion.offset * 1e6;
        return conversion.is_linear ? NULL : "the time's conversion is not linear";
    }
    /* A DLC's table gives the length, which we know. */
    if (conversion.is_to_text || member == MF4_DATA_BYTES ||
        (member == MF4_DLC && !conversion.is_linear)) {
        return NULL;
    }
    if (!conversion.is_linear || !is_whole(conversion.factor) || !is_whole(conversion.offset)) {
        return "a frame's member has a conversion that is not linear in whole numbers";
    }
    field->factor = (uint64_t)(int64_t)conversion.factor;
    field->constant = (uint64_t)(int64_t)conversion.offset;
    return NULL;
}

/* Returns a flaw, or NULL. */
static const char *place_member(struct mf4_group *group, enum mf4_member member,
                                const struct mf4_block *channel, struct conversion conversion)
{
    struct mf4_field *field = &group->fields[member];
    unsigned data_type = channel->fields[2];
    uint32_t bits = le32_at(channel->fields + 8);

    if (member == MF4_DATA_LENGTH && !conversion.is_linear) {
        return NULL; /* it is the DLC again, through a table */
    }
    const char *flaw = take_conversion(group, member, conversion);

    if (flaw != NULL || (member == MF4_TIME && channel->fields[0] == CHANNEL_VIRTUAL_MASTER)) {
        group->time_is_index = flaw == NULL;
        return flaw;
    }
    if (channel->fields[0] == CHANNEL_VIRTUAL) {
        return conversion.factor == 0 ? NULL : "a frame's virtual member is not a constant";
    }
    field->shift = channel->fields[3];
    field->byte = le32_at(channel->fields + 4);
    field->mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    if (field->byte + (field->shift + (uint64_t)bits + 7) / 8 > group->record_bytes) {
        return "a channel lies outside its record";
    }
    if (member == MF4_DATA_BYTES && channel->fields[0] != CHANNEL_VARIABLE) {
        group->inline_bytes = bits / 8;
        return NULL;
    }
    if (bits == 0 || field->shift + (uint64_t)bits > 64) {
        return "a frame's member has no bits, or more than 64";
    }
    if (member == MF4_DATA_BYTES) {
        group->payloads_at = channel->links[CN_DATA];
        return NULL;
    }
    if (member == MF4_TIME) {
        group->time_float_bits = data_type == DATA_FLOAT ? bits : 0;
    }
    return data_type == DATA_UNSIGNED || data_type == DATA_SIGNED ||
                   (member == MF4_TIME && data_type == DATA_FLOAT && (bits == 32 || bits == 64)) ||
                   field->shift + bits <= 8
               ? NULL
               : "a frame's member is not a little-endian number";
}

static enum mf4_member member_named(const char *name)
{
    static const char *const names[MF4_MEMBER_COUNT] = {
        [MF4_BUS_CHANNEL] = "BusChannel",
        [MF4_ID] = "ID",
        [MF4_IDE] = "IDE",
        [MF4_EDL] = "EDL",
        [MF4_BRS] = "BRS",
        [MF4_ESI] = "ESI",
        [MF4_DLC] = "DLC",
        [MF4_DATA_LENGTH] = "DataLength",
        [MF4_DATA_BYTES] = "DataBytes",
    };
    const char *dot = strrchr(name, '.');
    enum mf4_member member = MF4_BUS_CHANNEL;

    while (member < MF4_MEMBER_COUNT && strcmp(dot ? dot + 1 : name, names[member]) != 0) {
        member++;
    }
    return member;
}

static bool names_a_frame(const char *name, struct mf4_group *group)
{
    static const char *const names[] = {[FRAME_DATA] = "CAN_DataFrame",
                                        [FRAME_REMOTE] = "CAN_RemoteFrame",
                                        [FRAME_ERROR] = "CAN_ErrorFrame"};

    for (enum frame_type type = 0; type < G_N_ELEMENTS(names); type++) {
        if (g_str_has_prefix(name, names[type])) {
            group->is_can = true;
            group->type = type;
            return true;
        }
    }
    return false;
}

/* For a channel without which a record is no frame. */
static bool read_validity(struct walk *walk, const struct mf4_block *channel,
                          struct mf4_group *group)
{
    uint32_t flags = le32_at(channel->fields + 12);
    uint64_t bit = 8 * (uint64_t)group->value_bytes + le32_at(channel->fields + 16);

    group->is_all_invalid |= (flags & CHANNEL_IS_ALL_INVALID) != 0;
    /* Some writers set the flag in a group that has no such bits. */
    if ((flags & CHANNEL_HAS_INVALID_BIT) == 0 || group->value_bytes == group->record_bytes) {
        return true;
    }
    if (bit / 8 >= group->record_bytes || group->invalid_bit_count == MF4_INVALID_BITS_MAX) {
        return mf4_fail_at(walk->problem, channel->address,
                           "an invalidation bit lies outside its record, or a member comes twice");
    }
    group->invalid_bits[group->invalid_bit_count++] = (uint32_t)bit;
    return true;
}

static bool is_needed(enum frame_type type, enum mf4_member member)
{
    return member == MF4_TIME || (member == MF4_ID && type != FRAME_ERROR) ||
           (member == MF4_DATA_BYTES && type == FRAME_DATA);
}

static bool read_member(struct walk *walk, const struct mf4_block *channel, enum mf4_member member,
                        struct mf4_group *group)
{
    struct conversion conversion;

    if (member == MF4_MEMBER_COUNT) {
        return true;
    }
    if (!read_conversion(walk, channel->links[CN_CONVERSION], &conversion) ||
        (is_needed(group->type, member) && !read_validity(walk, channel, group))) {
        return false;
    }
    const char *flaw = place_member(group, member, channel, conversion);

    return flaw == NULL || mf4_fail_at(walk->problem, channel->address, flaw);
}

static bool read_members(struct walk *walk, uint64_t address, struct mf4_group *group)
{
    for (struct mf4_block channel, name; address != 0; address = channel.links[NEXT]) {
        if (!visit(walk, address, "CN", &channel) ||
            !visit(walk, channel.links[CN_NAME], "TX", &name) ||
            !read_member(walk, &channel, member_named((const char *)name.fields), group)) {
            return false;
        }
    }
    return true;
}

/* A frame's members hang below its channel, or stand beside the time under their full names. */
static bool read_channels(struct walk *walk, uint64_t address, struct mf4_group *group)
{
    struct mf4_block master = {0};

    for (struct mf4_block channel, name; address != 0; address = channel.links[NEXT]) {
        if (!visit(walk, address, "CN", &channel) ||
            !visit(walk, channel.links[CN_NAME], "TX", &name)) {
            return false;
        }
        const char *text = (const char *)name.fields;

        if (channel.fields[0] == CHANNEL_MASTER || channel.fields[0] == CHANNEL_VIRTUAL_MASTER) {
            master = channel;
        } else if (names_a_frame(text, group) &&
                   !(strchr(text, '.')
                         ? read_member(walk, &channel, member_named(text), group)
                         : read_validity(walk, &channel, group) &&
                               read_members(walk, channel.links[CN_MEMBERS], group))) {
            return false;
        }
    }
    if (!group->is_can) {
        return true;
    }
    const struct mf4_field *fields = group->fields;
    bool has_length = fields[MF4_DLC].present || fields[MF4_DATA_LENGTH].present;

    if (master.address == 0 || (group->type != FRAME_ERROR && !fields[MF4_ID].present) ||
        (group->type == FRAME_DATA && !(has_length && fields[MF4_DATA_BYTES].present))) {
        return mf4_fail_at(walk->problem, group->address, "frames lack a time, ID, length or data");
    }
    if (group->record_bytes > MF4_PEEK_BYTES_MAX || group->record_bytes == 0) {
        return mf4_fail_at(walk->problem, group->address,
                           "a frame's record is empty, or over the limit of 16384 bytes");
    }
    return read_member(walk, &master, MF4_TIME, group);
}

static int by_record_id(const void *one, const void *other)
{
    uint64_t ids[] = {*(const uint64_t *)one, *(const uint64_t *)other};

    return (ids[0] > ids[1]) - (ids[0] < ids[1]);
}

const struct mf4_group *mf4_group_with_id(const GArray *groups, uint64_t record_id)
{
    return bsearch(&record_id, groups->data, groups->len, sizeof(struct mf4_group), by_record_id);
}

static bool read_groups(struct walk *walk, uint64_t address, GArray *groups, bool *has_can)
{
    for (struct mf4_block block; address != 0; address = block.links[NEXT]) {
        if (!visit(walk, address, "CG", &block)) {
            return false;
        }
        struct mf4_group group = {
            .address = address,
            .record_id = le64_at(block.fields),
            .value_bytes = le32_at(block.fields + 24),
            .record_bytes = (uint64_t)le32_at(block.fields + 24) + le32_at(block.fields + 28),
        };

        if ((le16_at(block.fields + 16) & GROUP_IS_VARIABLE) != 0) {
            group.record_bytes = MF4_VARIABLE_SIZE;
        } else if (!read_channels(walk, block.links[CG_FIRST_CHANNEL], &group)) {
            return false;
        }
        if (walk->groups + groups->len >= CHANNEL_GROUPS_MAX) {
            return mf4_fail_at(
                walk->problem, address,
                "its channel groups are linked in a loop, or over the limit of 4096");
        }
        *has_can = *has_can || group.is_can;
        g_array_append_val(groups, group);
    }
    g_array_sort(groups, by_record_id);
    return true;
}

/* Version 4.2 can keep the values in DV blocks, and their invalidation bits in others. */
static bool keeps_values_apart(const struct mf4_file *file, uint64_t address)
{
    struct mf4_block block;
    struct problem ignored;

    if (mf4_read_block(file, address, "HL", &block, &ignored)) {
        address = block.links[NEXT];
    }
    return mf4_read_block(file, address, "LD DV DZ", &block, &ignored) &&
           (strcmp(block.kind, "DZ") != 0 || memcmp(block.fields, "DV", 2) == 0);
}

static bool read_data_group(struct walk *walk, const struct mf4_block *block, GArray *data_groups)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(struct mf4_group));
    unsigned id_bytes = block->fields[0];
    bool has_can = false;

    if (!read_groups(walk, block->links[DG_FIRST_GROUP], groups, &has_can)) {
        return false;
    }
    if (!has_can) {
        return true;
    }
    if (id_bytes > 8 || (id_bytes == 0 && groups->len > 1)) {
        return mf4_fail_at(walk->problem, block->address, "record IDs have an impossible size");
    }
    struct mf4_group *first = &g_array_index(groups, struct mf4_group, 0);

    if (first->value_bytes < first->record_bytes &&
        keeps_values_apart(walk->file, block->links[DG_DATA])) {
        return mf4_fail_at(
            walk->problem, block->address,
            "its invalidation bits are in blocks of their own; save it as version 4.1");
    }
    struct mf4_data_group data_group = {block->links[DG_DATA], id_bytes, g_array_ref(groups)};

    walk->groups += groups->len;
    g_array_append_val(data_groups, data_group);
    return true;
}

static void clear_data_group(void *data_group)
{
    g_array_unref(((struct mf4_data_group *)data_group)->groups);
}

static bool read_identification(struct mf4_file *file, struct problem *problem)
{
    uint8_t bytes[HEADER_AT];

    if (pread(file->descriptor, bytes, sizeof bytes, 0) != sizeof bytes) {
        return fail(problem, "this MDF file is cut off in its header");
    }
    file->lacks_data_length = (bytes[60] & UNFINALISED_LAST_DT) != 0;
    file->lacks_data_offsets = (bytes[60] & UNFINALISED_OFFSETS) != 0;
    return bytes[8] == '4' ||
           fail(problem,
                "it is MDF %.4s, and only version 4 has a standard for CAN frames; export "
                "the frames as MF4, BLF or ASC",
                (const char *)bytes + 8);
}

GArray *mf4_read_layout(struct mf4_file *file, struct problem *problem)
{
    g_autoptr(GArray) data_groups = g_array_new(false, false, sizeof(struct mf4_data_group));
    struct walk walk = {.file = file, .problem = problem};
    struct mf4_block block;

    g_array_set_clear_func(data_groups, clear_data_group);
    if (!read_identification(file, problem) || !visit(&walk, HEADER_AT, "HD", &block)) {
        return NULL;
    }
    file->start_us = (int64_t)(le64_at(block.fields) / NS_PER_US);
    for (uint64_t at = block.links[HD_FIRST_GROUP]; at != 0; at = block.links[NEXT]) {
        if (!visit(&walk, at, "DG", &block) || !read_data_group(&walk, &block, data_groups)) {
            return NULL;
        }
    }
    if (data_groups->len == 0) {
        fail(problem, "this MF4 file has no CAN_DataFrame channel, so it is no CAN bus log; if it "
                      "holds decoded signals, export them as CSV");
        return NULL;
    }
    return g_steal_pointer(&data_groups);
}
