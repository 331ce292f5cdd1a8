#include "support/fixture.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "setup/node_fault.h"
#include "setup/profile/rows.h"
#include "support/frames.h"
#include "support/storage.h"

#define INPUT_CYCLE_US (100 * US_PER_MS)

static struct fixture the_fixture;

static void take_frame(void *context, int64_t time_us, const struct frame *frame,
                       enum delivery delivery)
{
    struct fixture *fixture = context;
    const struct message_table *table = &fixture->setup->node.table;

    if (delivery != DELIVER_NEWEST) {
        assert_true(fixture->diag_frame_count < FIXTURE_DIAG_FRAMES_MAX);
        fixture->diag_frames[fixture->diag_frame_count++] = (struct timed_frame){time_us, *frame};
        return;
    }
    size_t index = frame->id == table->messages[0].start.id ? 0 : 1;
    const struct com_message *message = &table->messages[index];

    assert_int_equal(frame->id, message->start.id);
    fixture->frame_counts[index]++;
    fixture->last_frames[index] = (struct timed_frame){time_us, *frame};
    for (size_t i = 0; i < message->signal_count; i++) {
        fixture->outputs[message->signals[i].slot - SLOT_FIRST_OUTPUT] =
            (int32_t)signal_decode(&message->signals[i].layout, frame->data);
    }
}

/* A slot past its count would run the fan, so that any test notices a loop that reads one. */
static void poison_spare_slots(struct setup *setup)
{
    const struct profile *profile = &setup->node.profile;
    struct vehicle *vehicle = &setup->vehicle;

    if (profile->rule_count == PROFILE_RULES_MAX) {
        return; /* the profile that fills every slot */
    }
    vehicle->rules[profile->rule_count] = (struct rule){.level = FAN_HIGH};
    vehicle->senses[profile->sense_count] = (struct sense){FLAG_FAILSAFE, NET_BATTERY};
    vehicle->switches[profile->switch_count] =
        (struct threshold_switch){.flag = FLAG_FAILSAFE,
                                  .sets = {BELOW, CAL_OVERHEAT_ON},
                                  .clears = {ABOVE, CAL_OVERHEAT_ON},
                                  .sets_after = profile->monitors.overheat.sets_after};
    vehicle->curves[profile->curve_count] =
        (struct duty_curve){.points = {{0, profile->duties.low}}};
}

struct fixture *fixture_launch(const struct setup_request *request,
                               const struct fault_memory *memory)
{
    struct fixture *fixture = &the_fixture;
    struct problem problem;

    setup_free(fixture->setup);
    *fixture = (struct fixture){.setup = setup_load(request, &problem)};
    if (fixture->setup == NULL) {
        fail_msg("%s", problem.text);
    }
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        fixture->held[input] = NAN;
    }
    poison_spare_slots(fixture->setup);
    node_start(&fixture->node, &fixture->setup->node, storage_for(&fixture->setup->node),
               &(struct node_launch){.memory = memory, .faults = fixture->setup->faults});
    node_add_observer(&fixture->node,
                      (struct node_observer){.context = fixture, .sent = take_frame});
    node_advance(&fixture->node, 0);
    return fixture;
}

const char *fixture_profile(const char *text)
{
    static char path[32];
    static FILE *file;

    if (file != NULL) {
        fclose(file);
    }
    file = tmpfile();
    assert_true(file != NULL && fputs(text, file) >= 0 && fflush(file) == 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    return path;
}

struct fixture *fixture_start(const char *profile)
{
    struct fixture *fixture = fixture_launch(&(struct setup_request){.profile = profile}, NULL);

    fixture_hold(fixture, "CoolantTemp", 70);
    fixture_hold(fixture, "VehicleSpeed", 0);
    fixture_hold(fixture, "AcRequest", 0);
    for (size_t i = builtin_input_count; i < fixture->setup->node.profile.input_count; i++) {
        const struct input_info *own = &fixture->setup->node.profile.inputs[i];

        fixture_hold(fixture, own->name, own->fallback);
    }
    fixture_wait_us(fixture, 5 * US_PER_S - fixture->now_us);
    return fixture;
}

static enum input input_named(const char *name)
{
    struct problem problem;
    enum input input;

    if (!find_input(&the_fixture.setup->node.profile, name, &input, &problem)) {
        fail_msg("%s", problem.text);
    }
    return input;
}

static void send_value(struct fixture *fixture, enum input input, double value)
{
    struct table_row row = input_row(&fixture->setup->node.table, input);
    struct frame frame = row.message->start;

    /* An input that shares the message goes with it. */
    for (size_t i = 0; i < row.message->signal_count; i++) {
        const struct com_signal *other = &row.message->signals[i];

        if (!isnan(fixture->held[other->slot])) {
            signal_encode(&other->layout, frame.data, fixture->held[other->slot]);
        }
    }
    signal_encode(&row.signal->layout, frame.data, value);
    node_receive(&fixture->node, fixture->now_us, &frame);
}

static void wait_for_room_for_an_extra_frame(struct fixture *fixture)
{
    for (size_t i = 0; i < fixture->node.tx.page_count; i++) {
        int64_t wait_us = fixture->node.tx.pages[i].extra_allowed_us - fixture->now_us;

        fixture_wait_us(fixture, wait_us > 0 ? wait_us : 0);
    }
}

void fixture_send(struct fixture *fixture, const char *input, double value)
{
    send_value(fixture, input_named(input), value);
}

void fixture_hold(struct fixture *fixture, const char *input, double value)
{
    wait_for_room_for_an_extra_frame(fixture);
    fixture->held[input_named(input)] = value;
    fixture_send(fixture, input, value);
}

void fixture_stop(struct fixture *fixture, const char *input)
{
    fixture->held[input_named(input)] = NAN;
}

void fixture_receive(struct fixture *fixture, const char *frame_text)
{
    struct frame frame = frame_from_text(frame_text);

    node_receive(&fixture->node, fixture->now_us, &frame);
}

void fixture_fault(struct fixture *fixture, const char *part, const char *how)
{
    struct problem problem;
    struct fault fault;

    if (!parse_node_fault(&fixture->setup->node, part, how, &fault, &problem)) {
        fail_msg("%s", problem.text);
    }
    wait_for_room_for_an_extra_frame(fixture);
    node_set_fault(&fixture->node, fixture->now_us, &fault);
}

void fixture_wait_us(struct fixture *fixture, int64_t duration_us)
{
    int64_t end_us = fixture->now_us + duration_us;

    for (int64_t tick_us = (fixture->now_us / INPUT_CYCLE_US + 1) * INPUT_CYCLE_US;
         tick_us <= end_us; tick_us += INPUT_CYCLE_US) {
        fixture->now_us = tick_us;
        for (enum input input = 0; input < INPUTS_MAX; input++) {
            if (!isnan(fixture->held[input])) {
                send_value(fixture, input, fixture->held[input]);
            }
        }
    }
    fixture->now_us = end_us;
    node_advance(&fixture->node, end_us);
}

void fixture_wait_ms(struct fixture *fixture, int64_t duration_ms)
{
    fixture_wait_us(fixture, duration_ms * US_PER_MS);
}

void fixture_cycle_key(struct fixture *fixture, int64_t on_ms)
{
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    fixture_wait_ms(fixture, 1000);
    fixture_hold(fixture, "Ignition", IGNITION_RUN);
    fixture_wait_ms(fixture, on_ms);
}

int32_t fixture_output(const struct fixture *fixture, const char *output)
{
    struct problem problem;
    enum output index;

    if (!find_output(output, &index, &problem)) {
        fail_msg("%s", problem.text);
    }
    return fixture->outputs[index];
}
