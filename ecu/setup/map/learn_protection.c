#include "setup/map/learn_protection.h"

#include <string.h>

#include "formats/dbc/meaning.h"
#include "setup/map/message_rules.h"

enum {
    SAMPLE_FRAMES_MAX = 512,
    COUNTED_FRAMES_MIN = 8,
    UNNAMED_FRAMES_MIN = 32, /* for a signal whose name does not say what it is */
    CONVINCING_FRAMES = 4,   /* distinct ones, beyond those that the data IDs were learnt from */
    COUNTER_BITS_MAX = 8,
    SIGNALS_TRIED_MAX = 128,
    COVERED_TRIED_MAX = 4,
    COVERABLE_MAX = 24,
};

static const char counter_words[] =
    "counter cnt count ctr cntr alive alv rolling rc arc sqc seq bz zaehler mc";
static const char tally_words[] = "odo odometer dist distance pulse pulses fuel flow tick ticks";
static const char data_id_words[] = "id dataid did nibble";
static const char checksum_words[] = "checksum chksum chksm cksum chk cks cs crc sum checksumme";

struct frame_sample *frame_sample_new(const struct dbc_message *message, struct id_filter filter)
{
    struct frame_sample sample = {message, filter, g_array_new(false, false, sizeof(struct frame)),
                                  g_array_new(false, false, sizeof(struct frame))};

    return g_memdup2(&sample, sizeof sample);
}

void frame_sample_free(struct frame_sample *sample)
{
    g_array_unref(sample->first);
    g_array_unref(sample->distinct);
    g_free(sample);
}

static const struct frame *frame_at(const GArray *frames, size_t index)
{
    return &g_array_index(frames, struct frame, index);
}

void frame_sample_add(struct frame_sample *sample, const struct frame *frame)
{
    const struct frame *model = sample->first->len > 0 ? frame_at(sample->first, 0) : frame;
    size_t known = sample->distinct->len;

    if (frame->id != model->id || frame->length != model->length || known == SAMPLE_FRAMES_MAX) {
        return;
    }
    if (sample->first->len < SAMPLE_FRAMES_MAX) {
        g_array_append_val(sample->first, *frame);
    }
    while (known > 0 &&
           memcmp(frame_at(sample->distinct, known - 1)->data, frame->data, frame->length) != 0) {
        known--;
    }
    if (known == 0) {
        g_array_append_val(sample->distinct, *frame);
    }
}

static bool is_named(const struct dbc_signal *signal, const char *list)
{
    struct words words = words_of(signal->name);

    return words_count_in(&words, list) > 0;
}

static bool is_in_every_frame(const struct frame_sample *sample, const struct dbc_signal *signal)
{
    return signal->multiplexor == NULL && signal->flaw.text == NULL &&
           dbc_frame_holds(signal, frame_at(sample->first, 0));
}

/* The share of frames in which it takes its commonest step. A logger drops frames, so the rest may
 * jump, and now and then by a whole turn; but a counter does not rest. */
static double try_counter(const GArray *frames, struct protection *trial)
{
    size_t steps[1 << COUNTER_BITS_MAX] = {0};
    uint64_t count = trial->counter_last + 1;

    for (size_t i = 1; i < frames->len; i++) {
        uint64_t before = signal_read_bits(&trial->counter, frame_at(frames, i - 1)->data);
        uint64_t after = signal_read_bits(&trial->counter, frame_at(frames, i)->data);

        if (after >= count) {
            return 0;
        }
        steps[(after + count - before) % count]++;
    }
    trial->counter_step = 1;
    /* A step of 1 is no logger's doing, even if it is not the commonest. */
    for (uint64_t step = 2; step < count && steps[1] * 10 < frames->len; step++) {
        trial->counter_step = steps[step] > steps[trial->counter_step] ? step : trial->counter_step;
    }
    return steps[0] * 10 > frames->len ? 0 : (double)steps[trial->counter_step] / (frames->len - 1);
}

static void learn_counter(const struct frame_sample *sample, struct learnt_protection *learnt)
{
    double best = 0;

    for (size_t i = 0; i < sample->message->signal_count; i++) {
        const struct dbc_signal *signal = &sample->message->signals[i];
        unsigned bits = signal->layout.length_bits;
        bool named = is_named(signal, counter_words);

        if (bits < 2 || bits > (named ? COUNTER_BITS_MAX : 4) ||
            !is_in_every_frame(sample, signal) || signal->is_multiplexor ||
            is_named(signal, checksum_words) || is_named(signal, tally_words) ||
            (!named && sample->first->len < UNNAMED_FRAMES_MIN)) {
            continue;
        }
        for (uint64_t unused = 1; unused <= 2; unused++) {
            struct protection trial = {signal->layout, .counter_last = (1U << bits) - unused};
            double share = try_counter(sample->first, &trial);

            if (share + named > best && share >= (named ? 0.1 : 0.9)) {
                best = share + named;
                learnt->protection = trial;
                learnt->counter = signal;
            }
        }
    }
}

static bool verifies(const struct protection *trial, const struct frame *frame)
{
    return protection_checksum(trial, frame) == signal_read_bits(&trial->checksum, frame->data);
}

/* A capture may hold a damaged frame or two. */
static bool verifies_all(const struct protection *trial, const GArray *frames)
{
    size_t failures = 0;

    for (size_t i = 0; i < frames->len && failures * 100 <= frames->len; i++) {
        failures += !verifies(trial, frame_at(frames, i));
    }
    return failures * 100 <= frames->len;
}

/* Of the IDs that give one checksum, the lowest. */
static bool learn_data_id(struct protection *trial, uint16_t *id, const struct frame *frame)
{
    uint16_t last = (uint16_t)((1U << trial->scheme->width_bits) - 1);

    for (*id = 0; *id < last && !verifies(trial, frame); ++*id) {
    }
    return verifies(trial, frame);
}

/* A byte for each half of the counter's values. */
static bool learn_alternating_id(struct protection *trial, const GArray *frames)
{
    unsigned known = 0;

    trial->data_id_mode = DATA_ID_ALT;
    trial->data_ids[0] = 0;
    for (size_t i = 0; trial->counter.length_bits > 0 && i < frames->len && known != 3; i++) {
        unsigned is_odd = signal_read_bits(&trial->counter, frame_at(frames, i)->data) % 2;

        for (unsigned byte = 0; byte < UINT8_MAX && (known >> is_odd & 1) == 0 &&
                                !verifies(trial, frame_at(frames, i));
             byte++) {
            trial->data_ids[0] = (uint16_t)(trial->data_ids[0] + (is_odd ? 0x100 : 1));
        }
        known |= 1U << is_odd;
    }
    return known == 3;
}

/* The mode's CRC is that of BOTH with a high byte of 0, so only the frame's nibble tells it. Bits
 * that the DBC gives to data may merely rest. */
static void learn_nibble(const struct frame_sample *sample, struct protection *protection)
{
    struct protection trial = *protection;

    trial.data_id_mode = DATA_ID_NIBBLE;
    struct signal_layout nibble = protection_nibble(&trial);
    uint64_t high = signal_read_bits(&nibble, frame_at(sample->distinct, 0)->data);
    bool fits = is_nibble(&trial.counter) && high != 0;

    for (size_t i = 0; fits && i < sample->distinct->len; i++) {
        fits = signal_read_bits(&nibble, frame_at(sample->distinct, i)->data) == high;
    }
    for (size_t i = 0; fits && i < sample->message->signal_count; i++) {
        const struct dbc_signal *signal = &sample->message->signals[i];

        fits = signal->flaw.text != NULL || !layouts_overlap(&signal->layout, &nibble) ||
               is_named(signal, data_id_words);
    }
    trial.data_ids[0] |= (uint16_t)(high << 8);
    *protection = fits ? trial : *protection;
}

static bool learn_data_id_list(struct protection *trial, const GArray *frames)
{
    uint32_t known = 0;

    for (size_t i = 0; trial->counter.length_bits > 0 && i < frames->len; i++) {
        uint64_t place =
            signal_read_bits(&trial->counter, frame_at(frames, i)->data) % DATA_IDS_MAX;

        if ((known >> place & 1) == 0 &&
            learn_data_id(trial, &trial->data_ids[place], frame_at(frames, i))) {
            known |= 1U << place;
        }
    }
    return known == (1U << DATA_IDS_MAX) - 1;
}

static size_t shared_start(const char *one, const char *other)
{
    size_t length = 0;

    while (one[length] != '\0' && one[length] == other[length]) {
        length++;
    }
    return length;
}

static int compare_kinship(const void *a, const void *b, void *name)
{
    return (int)shared_start((*(const struct dbc_signal *const *)b)->name, name) -
           (int)shared_start((*(const struct dbc_signal *const *)a)->name, name);
}

/* The next set of as many members, as a bit mask. */
static uint32_t next_subset(uint32_t set)
{
    uint32_t carried = set + (set & -set);

    return carried | ((carried ^ set) >> 2) / (set & -set);
}

/* Signals that rest at one value are alike to a sum, so those named like the checksum go first. */
static bool learn_covered(const struct frame_sample *sample, struct learnt_protection *learnt)
{
    g_autoptr(GPtrArray) signals = g_ptr_array_new();
    struct protection *trial = &learnt->protection;

    for (size_t i = 0; i < sample->message->signal_count; i++) {
        struct dbc_signal *signal = &sample->message->signals[i];

        if (signal != learnt->checksum && is_in_every_frame(sample, signal)) {
            g_ptr_array_add(signals, signal);
        }
    }
    g_ptr_array_sort_with_data(signals, compare_kinship, (char *)learnt->checksum->name);
    for (size_t size = 1; size <= COVERED_TRIED_MAX; size++) {
        for (uint32_t set = (1U << size) - 1; set >> MIN(signals->len, COVERABLE_MAX) == 0;
             set = next_subset(set)) {
            trial->covered_count = 0;
            for (size_t i = 0; set >> i != 0; i++) {
                if ((set >> i & 1) != 0) {
                    learnt->covered[trial->covered_count] = signals->pdata[i];
                    trial->covered[trial->covered_count] =
                        learnt->covered[trial->covered_count]->layout;
                    trial->covered_count++;
                }
            }
            if (verifies_all(trial, sample->distinct)) {
                return true;
            }
        }
    }
    return false;
}

/* Whether anything that the checksum covers changes, besides the counter. */
static bool data_moves(const struct protection *trial, const GArray *frames)
{
    struct frame first = *frame_at(frames, 0);

    protection_fill(trial, 0, &first);
    for (size_t i = 1; i < frames->len; i++) {
        struct frame other = *frame_at(frames, i);

        protection_fill(trial, 0, &other);
        if (signal_read_bits(&trial->checksum, other.data) !=
            signal_read_bits(&trial->checksum, first.data)) {
            return true;
        }
    }
    return false;
}

static bool try_scheme(const struct frame_sample *sample, struct learnt_protection *learnt)
{
    struct protection *trial = &learnt->protection;
    const GArray *frames = sample->distinct;
    size_t learnt_from = 0;
    bool learnable = true;

    switch (trial->scheme->extra) {
    case WITH_DATA_ID_FIRST:
        learnt_from = 1;
        if (learn_data_id(trial, &trial->data_ids[0], frame_at(frames, 0)) &&
            verifies_all(trial, frames)) {
            learn_nibble(sample, trial);
        } else {
            learnable = learn_alternating_id(trial, frames);
            learnt_from = 2;
        }
        break;
    case WITH_DATA_ID_LAST:
        learnable = learn_data_id(trial, &trial->data_ids[0], frame_at(frames, 0));
        learnt_from = 1;
        break;
    case WITH_DATA_ID_LIST:
        learnable = learn_data_id_list(trial, frames);
        learnt_from = DATA_IDS_MAX;
        break;
    case WITH_SIGNALS_ONLY:
        learnable = learn_covered(sample, learnt);
        learnt_from = 1;
        break;
    default:
        break;
    }
    if (!learnable || !verifies_all(trial, frames)) {
        return false;
    }
    learnt->in_doubt = frames->len < learnt_from + CONVINCING_FRAMES ||
                       (learnt_from > 0 && !data_moves(trial, frames));
    return true;
}

static bool can_hold(const struct dbc_signal *signal, const struct scheme *scheme)
{
    const struct signal_layout *layout = &signal->layout;

    return layout->length_bits == scheme->width_bits &&
           (scheme->operation != CHECKSUM_CRC || fills_whole_bytes(layout));
}

/* The first scheme that fits beyond doubt, else the first that fits. */
static struct learnt_protection try_checksum(const struct frame_sample *sample,
                                             struct learnt_protection counted,
                                             const struct dbc_signal *signal, bool named)
{
    struct learnt_protection best = counted;

    for (const struct scheme *scheme = schemes; scheme < schemes + scheme_count; scheme++) {
        struct learnt_protection trial = counted;

        trial.checksum = signal;
        trial.protection.checksum = signal->layout;
        trial.protection.scheme = scheme;
        if (!can_hold(signal, scheme) || (!named && scheme->extra == WITH_SIGNALS_ONLY) ||
            !try_scheme(sample, &trial)) {
            continue;
        }
        if (!trial.in_doubt && (named || data_moves(&trial.protection, sample->distinct))) {
            return trial;
        }
        best = best.checksum == NULL && named ? trial : best;
    }
    return best;
}

struct learnt_protection learn_protection(const struct frame_sample *sample)
{
    struct learnt_protection counted = {0};
    size_t unnamed_fits = 0;

    if (sample->first->len < COUNTED_FRAMES_MIN) {
        return counted;
    }
    learn_counter(sample, &counted);
    for (size_t i = 0; counted.counter != NULL && i < sample->first->len; i++) {
        counted.counts_from_zero |=
            signal_read_bits(&counted.counter->layout, frame_at(sample->first, i)->data) == 0;
    }

    struct learnt_protection best = counted;

    for (size_t i = 0; i < MIN(sample->message->signal_count, SIGNALS_TRIED_MAX); i++) {
        const struct dbc_signal *signal = &sample->message->signals[i];
        bool named = is_named(signal, checksum_words);

        if (signal == counted.counter || !is_in_every_frame(sample, signal) ||
            (!named && sample->distinct->len < UNNAMED_FRAMES_MIN)) {
            continue;
        }
        struct learnt_protection trial = try_checksum(sample, counted, signal, named);

        if (trial.checksum != NULL && named) {
            return trial;
        }
        if (trial.checksum != NULL) {
            /* Where all bytes cancel out, any of them could be the checksum. */
            best = trial;
            best.in_doubt = ++unnamed_fits > 1;
        } else if (named && signal->layout.length_bits >= 4) {
            best.unexplained = signal;
        }
    }
    return best;
}
