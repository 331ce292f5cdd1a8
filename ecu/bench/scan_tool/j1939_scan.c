#include "bench/scan_tool/j1939_scan.h"

/* The longest broadcast, at the slowest rate that is allowed. */
#define LONGEST_LIST_US (256 * J1939_ANSWER_US)
#define LOOK_AGAIN_US (10 * US_PER_MS)

static const uint32_t list_pgns[FAULT_AGE_COUNT] = {PGN_DM1, PGN_DM2};

bool scanned_list(const struct scanned_ecu *ecu, enum fault_age age, struct dm_list *list)
{
    struct payload data = {0};

    if (ecu->lists[age] != NULL) {
        data.bytes = g_bytes_get_data(ecu->lists[age], &data.length);
    }
    return dm_list_read(data, list);
}

static void take_group(void *context, const struct group *group)
{
    struct j1939_scan *scan = context;
    const uint8_t *data = group->data.bytes;
    struct dm_list list;

    if (group->source >= J1939_NULL_ADDRESS) {
        return;
    }
    struct scanned_ecu *ecu = &scan->ecus[group->source];

    ecu->is_there |= group->pgn == PGN_ADDRESS_CLAIM;
    for (enum fault_age age = 0; age < FAULT_AGE_COUNT; age++) {
        if (group->pgn == list_pgns[age] && dm_list_read(group->data, &list)) {
            g_bytes_unref(ecu->lists[age]);
            ecu->lists[age] = g_bytes_new(data, group->data.length);
            ecu->is_there = true;
            ecu->has_answered |= group->pgn == scan->asked_pgn;
        }
    }
    /* Before 2006 an acknowledgment did not name its requester. */
    if (group->pgn == PGN_ACKNOWLEDGMENT && group->data.length >= FRAME_CLASSIC_BYTES &&
        read_little_endian(data + PGN_AT, PGN_BYTES) == scan->asked_pgn &&
        (data[REQUESTER_AT] == scan->bench->j1939_tester.claim.address ||
         data[REQUESTER_AT] == J1939_GLOBAL_ADDRESS)) {
        ecu->has_answered = true;
        ecu->has_agreed = data[0] == ACK_DONE;
    }
}

static bool awaits_list(const struct j1939_scan *scan)
{
    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        if (j1939_tester_awaits_list(&scan->bench->j1939_tester, (uint8_t)address) &&
            !scan->ecus[address].has_answered) {
            return true;
        }
    }
    return false;
}

static bool all_have_answered(const struct j1939_scan *scan)
{
    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        if (!scan->ecus[address].has_answered) {
            return false;
        }
    }
    return true;
}

/* Until all have answered, or that time after the requests went out, and no list is under way. */
static void listen(struct j1939_scan *scan, int64_t patience_us)
{
    struct bench *bench = scan->bench;
    int64_t limit_us = bench->now_us + LONGEST_LIST_US;
    int64_t until_us = bench->now_us + patience_us;

    bench->group_listener = (struct group_listener){scan, take_group};
    while (!all_have_answered(scan) && bench->now_us < limit_us && !bench_is_halted(bench) &&
           (bench->now_us < until_us || awaits_list(scan))) {
        bench_run_until(bench, bench->now_us + LOOK_AGAIN_US);
        if (bench->j1939_tester.requests != NULL && bench->j1939_tester.requests->len > 0) {
            until_us = bench->now_us + patience_us;
        }
    }
    bench->group_listener = (struct group_listener){0};
}

static void ask_all(struct j1939_scan *scan, uint32_t pgn, int64_t patience_us)
{
    scan->asked_pgn = pgn;
    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        scan->ecus[address].has_answered = false;
    }
    j1939_tester_request(&scan->bench->j1939_tester, pgn, J1939_GLOBAL_ADDRESS,
                         scan->bench->now_us);
    listen(scan, patience_us);
}

typedef bool ecu_choice(const struct scanned_ecu *ecu);

static void ask_each(struct j1939_scan *scan, uint32_t pgn, ecu_choice *is_asked)
{
    scan->asked_pgn = pgn;
    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        struct scanned_ecu *ecu = &scan->ecus[address];

        ecu->has_answered = ecu->has_agreed = !is_asked(ecu);
        if (!ecu->has_answered) {
            j1939_tester_request(&scan->bench->j1939_tester, pgn, (uint8_t)address,
                                 scan->bench->now_us);
        }
    }
    listen(scan, J1939_PATIENCE_US);
}

static bool is_there(const struct scanned_ecu *ecu)
{
    return ecu->is_there;
}

static bool lacks_active_list(const struct scanned_ecu *ecu)
{
    return ecu->is_there && ecu->lists[FAULTS_ACTIVE] == NULL;
}

static bool lacks_earlier_list(const struct scanned_ecu *ecu)
{
    return ecu->is_there && ecu->lists[FAULTS_EARLIER] == NULL;
}

static bool has_faults(const struct scanned_ecu *ecu, enum fault_age age)
{
    struct dm_list list;
    struct dm_code code;

    return scanned_list(ecu, age, &list) && dm_list_next(&list, &code);
}

static bool has_active_faults(const struct scanned_ecu *ecu)
{
    return has_faults(ecu, FAULTS_ACTIVE);
}

static bool has_earlier_faults(const struct scanned_ecu *ecu)
{
    return has_faults(ecu, FAULTS_EARLIER);
}

bool j1939_scan_read(struct j1939_scan *scan, struct bench *bench, struct problem *problem)
{
    *scan = (struct j1939_scan){.bench = bench};
    ask_all(scan, PGN_ADDRESS_CLAIM, J1939_ANSWER_US);
    /* Long enough for the DM1 of an ECU that takes no requests. */
    ask_all(scan, PGN_DM1, J1939_PATIENCE_US);
    ask_each(scan, PGN_DM1, lacks_active_list);
    ask_all(scan, PGN_DM2, J1939_ANSWER_US);
    ask_each(scan, PGN_DM2, lacks_earlier_list);
    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        if (scan->ecus[address].lists[FAULTS_ACTIVE] != NULL ||
            scan->ecus[address].lists[FAULTS_EARLIER] != NULL) {
            return true;
        }
    }
    return fail_outside(problem,
                        "no ECU has sent a DM1 or a DM2. Check that it is powered and on this bus "
                        "at its bit rate (most trucks have 250000), and that a fanecu node has a "
                        "map with j1939 = on");
}

void j1939_scan_free(struct j1939_scan *scan)
{
    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        for (enum fault_age age = 0; age < FAULT_AGE_COUNT; age++) {
            g_clear_pointer(&scan->ecus[address].lists[age], g_bytes_unref);
        }
    }
}

/* The addresses, or "" if there are none. */
static char *list_refusers(const struct j1939_scan *scan, ecu_choice *among)
{
    GString *text = g_string_new("");

    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        if (!scan->ecus[address].has_agreed && among(&scan->ecus[address])) {
            g_string_append_printf(text, "%s%02X", text->len > 0 ? ", " : "", address);
        }
    }
    return g_string_free(text, false);
}

/* An OBD unit takes a clear only as a broadcast, and need not acknowledge that. */
static bool clear_list(struct j1939_scan *scan, enum fault_age age)
{
    uint32_t pgn = age == FAULTS_ACTIVE ? PGN_DM11 : PGN_DM3;

    ask_each(scan, pgn, age == FAULTS_ACTIVE ? has_active_faults : has_earlier_faults);
    g_autofree char *refusers = list_refusers(scan, is_there);

    if (refusers[0] == '\0') {
        return true;
    }
    tell_user("%s did not take %s alone, so it goes to all ECUs", refusers,
              age == FAULTS_ACTIVE ? "DM11" : "DM3");
    ask_all(scan, pgn, J1939_PATIENCE_US);
    return false;
}

static bool has_any_faults(const struct scanned_ecu *ecu)
{
    return has_active_faults(ecu) || has_earlier_faults(ecu);
}

bool j1939_scan_clear(struct j1939_scan *scan, struct problem *problem)
{
    bool in_doubt[J1939_NULL_ADDRESS] = {0};

    for (enum fault_age age = 0; age < FAULT_AGE_COUNT; age++) {
        bool agreed = clear_list(scan, age);

        for (unsigned address = 0; !agreed && address < J1939_NULL_ADDRESS; address++) {
            in_doubt[address] |= !scan->ecus[address].has_agreed;
        }
    }
    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        scan->ecus[address].is_there = in_doubt[address];
    }
    for (enum fault_age age = 0; age < FAULT_AGE_COUNT; age++) {
        ask_each(scan, list_pgns[age], is_there);
    }
    for (unsigned address = 0; address < J1939_NULL_ADDRESS; address++) {
        scan->ecus[address].has_agreed = !in_doubt[address];
    }
    g_autofree char *refusers = list_refusers(scan, has_any_faults);

    return refusers[0] == '\0' ||
           fail_outside(problem,
                        "%s did not acknowledge the clear, and still lists faults; try with the "
                        "key on and the engine off",
                        refusers);
}

static void keep_only(struct j1939_scan *scan, uint8_t address)
{
    for (unsigned other = 0; other < J1939_NULL_ADDRESS; other++) {
        scan->ecus[other].is_there = other == address;
    }
}

static bool ask_one(struct j1939_scan *scan, uint32_t pgn, uint8_t address)
{
    keep_only(scan, address);
    ask_each(scan, pgn, is_there);
    keep_only(scan, address);
    return scan->ecus[address].has_agreed;
}

bool j1939_scan_read_one(struct j1939_scan *scan, struct bench *bench, uint8_t address)
{
    *scan = (struct j1939_scan){.bench = bench};
    for (enum fault_age age = 0; age < FAULT_AGE_COUNT; age++) {
        ask_one(scan, list_pgns[age], address);
        if (scan->ecus[address].lists[age] == NULL) {
            return false;
        }
    }
    return true;
}

bool j1939_clear_ecu(struct bench *bench, uint8_t address)
{
    g_autofree struct j1939_scan *scan = g_new0(struct j1939_scan, 1);

    scan->bench = bench;
    bool agreed = ask_one(scan, PGN_DM11, address) && ask_one(scan, PGN_DM3, address);

    j1939_scan_free(scan);
    return agreed;
}
