/* XCP commands, against a running node. None may leave a calibration that the profile reader would
 * refuse, or stop the relay frames. The input is a byte that picks the profile, then a run of
 * frames, each a byte of delay and length, and the data. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "setup/profile/calibration_text.h"
#include "setup/profile/parse.h"
#include "setup/setup.h"

static const char *const profiles[] = {"l29", "gm-3relay", "gm-pwm", "lumina-apv",
                                       "tests/profiles/two-windings.ini"};

struct watch {
    const struct com_message *relays;
    int64_t relays_sent_us;
};

static void check_frame(void *context, int64_t time_us, const struct frame *frame,
                        enum delivery delivery)
{
    struct watch *watch = context;

    (void)delivery;
    if (frame->length == 0 || frame->length > FRAME_CLASSIC_BYTES) {
        abort();
    }
    if (id_filter_matches(&watch->relays->filter, frame)) {
        watch->relays_sent_us = time_us;
    }
}

/* The page as a saved profile, through the reader that users meet. */
static void check_page(const struct setup *setup, const double *page)
{
    static struct vehicle vehicle;
    static struct profile profile;
    g_autofree char *text = profile_text_with(&setup->vehicle, &setup->node.profile, page);
    struct problem problem;

    if (!vehicle_parse("saved.ini", text, (struct text_list){0}, &vehicle, &profile, &problem)) {
        g_error("%s\n%s", problem.text, text);
    }
    for (size_t i = 0; i < profile.key_count; i++) {
        if (profile.calibration[i] != page[i]) {
            g_error("%s is not saved as it is\n%s", vehicle.calibrations.items[i].key, text);
        }
    }
    vehicle_free(&vehicle);
}

static const struct setup *setup_for(uint8_t choice)
{
    static struct setup *setups[G_N_ELEMENTS(profiles)];
    size_t index = choice % G_N_ELEMENTS(profiles);
    struct problem problem;

    if (setups[index] == NULL) {
        setups[index] =
            setup_load(&(struct setup_request){.profile = profiles[index], .xcp = true}, &problem);
    }
    return setups[index];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct frame hot = {.id = 0x6E0, .length = 2, .data = {0x06, 0x40}};
    static struct node node;
    const struct setup *setup = setup_for(size > 0 ? data[0] : 0);
    const struct calibration_pages *pages = &node.pages;
    size_t page_bytes = setup->node.profile.calibration_count * sizeof(double);
    g_autofree void *storage = g_malloc(node_storage_bytes(&setup->node));
    const double *reference = setup->node.profile.calibration;
    struct watch watch = {
        table_find(&setup->node.table, SENT_BY_NODE, output_slot(OUTPUT_RELAY1)).message, 0};

    node_start(&node, &setup->node, storage, NULL);
    node_add_observer(&node, (struct node_observer){&watch, .sent = check_frame});
    node_receive(&node, 0, &hot);
    for (size_t at = 1; at < size;) {
        int64_t delay_root = data[at] >> 4;
        struct frame frame = {.id = setup->node.xcp.request_id,
                              .length = (data[at] & 0x0F) % (FRAME_CLASSIC_BYTES + 1)};

        at++;
        memcpy(frame.data, data + at, MIN(frame.length, size - at));
        at += frame.length;
        node_receive(&node, node.now_us + delay_root * delay_root * US_PER_MS, &frame);
        if (memcmp(pages->in_use, pages->uses_reference ? reference : pages->working, page_bytes) !=
                0 ||
            node.now_us - watch.relays_sent_us > watch.relays->cycle_us) {
            abort();
        }
    }
    /* Reading a profile is slow, and each prefix of an input is an input too. */
    if (memcmp(pages->working, reference, page_bytes) != 0) {
        check_page(setup, pages->working);
    }
    return 0;
}
