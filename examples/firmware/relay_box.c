/* A relay box that switches the fan as the engine computer's FanCommand says. With no command that
 * it can trust, it limps: the fan runs. What it sends is in relay_box.dbc.
 * Usage: relay_box [INTERFACE] */
#include <stdio.h>

#include "board.h"

#define TASK_PERIOD_MS 10
#define STATE_CYCLE_MS 100
#define WATCHDOG_MS 500

enum {
    ID_FAN_COMMAND = 0x6C0,
    ID_BOX_STATE = 0x6D0,
};

static bool commanded_on;
static int32_t watchdog_ms = WATCHDOG_MS;

/* A sender that has hung may repeat its last frame, so only a new counter feeds the watchdog. */
static void receive_command(const struct can_frame *frame)
{
    static int last_counter = -1;
    int counter = frame->data[6] & 0x0F;

    if (frame->len == 8 && frame->data[7] == board_crc8(frame->data, 7) &&
        counter != last_counter) {
        last_counter = counter;
        commanded_on = (frame->data[1] & 1) != 0;
        watchdog_ms = WATCHDOG_MS;
    }
}

static bool run_watchdog(void)
{
    static bool limp;

    if (limp != (watchdog_ms <= 0)) {
        limp = !limp;
        fputs(limp ? "no command: limping\n" : "the command is back\n", stderr);
    }
    if (!limp) {
        watchdog_ms -= TASK_PERIOD_MS;
    }
    return limp;
}

static void send_state(bool relay_closed, bool limp)
{
    struct can_frame frame = {.can_id = ID_BOX_STATE, .len = 1};

    frame.data[0] = (uint8_t)(relay_closed | limp << 1);
    board_send(&frame);
}

static void run_task(void)
{
    static int32_t state_due_ms;
    struct can_frame frame;

    while (board_receive(&frame)) {
        if (frame.can_id == ID_FAN_COMMAND) {
            receive_command(&frame);
        }
    }
    bool limp = run_watchdog();

    if (state_due_ms <= 0) {
        send_state(commanded_on || limp, limp);
        state_due_ms += STATE_CYCLE_MS;
    }
    state_due_ms -= TASK_PERIOD_MS;
}

int main(int argc, char **argv)
{
    board_start(argc > 1 ? argv[1] : "can0");
    for (;;) {
        run_task();
        board_wait_period(TASK_PERIOD_MS);
    }
}
