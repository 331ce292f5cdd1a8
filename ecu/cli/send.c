#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bus/line_splitter.h"
#include "options/shared_options.h"
#include "scenario/steps.h"

static const struct cli_option option_once = {"--once", NULL, "send each frame once, and end",
                                              false};

static const struct cli_option *const options[] = {&option_once, NULL};

struct sender {
    const struct setup *setup;
    struct step_reader reader;
    struct step *step; /* read, and not yet played */
    struct port port;
    struct bench bench;
    ev_io keyboard;
    struct line_splitter splitter;
    bool keyboard_closed;
};

static bool read_step(void *context, struct lexer *lexer)
{
    struct sender *sender = context;

    sender->step = step_read(&sender->reader, lexer);
    return sender->step != NULL;
}

/* "A=1 B=2" is short for the step "set A=1 and B=2". It uses the reader up. */
static bool read_line(struct sender *sender, const char *line, struct problem *problem)
{
    g_autofree char *text = g_strdelimit(g_utf8_make_valid(line, -1), "\r\n", ' ');
    bool is_step = g_regex_match_simple("^\\s*(#|$|(set|stop|fault|repair)\\s)", text, 0, 0);
    g_auto(GStrv) settings =
        g_regex_split_simple(",?\\s+(?:and\\s+)?(?=[^\\s=]+\\s*=)", g_strstrip(text), 0, 0);
    g_autofree char *joined = g_strjoinv(" and ", settings);
    g_autofree char *set = g_strconcat("set ", joined, NULL);
    long number;
    bool read = lexer_read_lines(is_step ? text : set, read_step, sender, &number, problem);

    step_reader_clear(&sender->reader);
    return read;
}

static void play_step(struct sender *sender)
{
    if (sender->step != NULL) {
        bench_act(&sender->bench, sender->step);
        bench_run_until(&sender->bench, sender->bench.now_us);
        g_clear_pointer(&sender->step, step_free);
    }
}

static void take_typed_line(struct sender *sender)
{
    const struct line_splitter *line = &sender->splitter;
    struct problem problem = {.text = "it is too long, or not text"};

    if (!line->garbled) {
        step_reader_follow(&sender->reader, &sender->bench);
    }
    if (!line->garbled && read_line(sender, line->text, &problem)) {
        bench_catch_up(&sender->bench);
        play_step(sender);
    } else {
        tell_user("line %ld is ignored: %s", line->number, problem.text);
    }
}

static void on_typed(struct ev_loop *loop, ev_io *keyboard, int events)
{
    struct sender *sender = keyboard->data;
    char bytes[LINE_BYTES] = "\n"; /* for a last line that has none */
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);

    (void)loop;
    (void)events;
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) {
        return;
    }
    sender->keyboard_closed = count <= 0;
    for (const char *at = bytes;
         line_splitter_take(&sender->splitter, &at, bytes + MAX(count, 1));) {
        take_typed_line(sender);
    }
}

/* What is typed while we are a background job is for the shell. */
static void watch_keyboard(struct sender *sender)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);

    if (sender->keyboard_closed || (foreground >= 0 && foreground != getpgrp())) {
        ev_io_stop(sender->port.loop, &sender->keyboard);
    } else {
        ev_io_start(sender->port.loop, &sender->keyboard);
    }
}

/* Returns false if a TCP bus went away. */
static bool keep_sending(struct sender *sender)
{
    struct port *port = &sender->port;
    bool on_pipe = bus_is_pipe(port->request.bus);

    ev_io_init(&sender->keyboard, on_typed, STDIN_FILENO, EV_READ);
    sender->keyboard.data = sender;
    sender->keyboard_closed = on_pipe;
    port_watch_signals(port);
    fprintf(stderr, "ready on %s\n", bus_name(port->bus));
    if (!on_pipe && tcgetpgrp(STDIN_FILENO) == getpgrp()) {
        fputs("Type INPUT=VALUE to change one, or \"stop INPUT\". Ctrl-C ends.\n", stderr);
    }
    while (!port->signalled && port->closed_us == NEVER_US) {
        watch_keyboard(sender);
        port_sleep(port,
                   earlier_us(bench_deadline_us(&sender->bench), port->present_us + US_PER_S));
        bench_catch_up(&sender->bench);
    }
    port_unwatch_signals(port);
    return port->signalled || on_pipe;
}

static bool send_on(struct sender *sender, const char *bus, bool once, struct problem *problem)
{
    const struct port_request request = {
        .bus = bus, .speed = 1, .must_join = true, .lossless = once};

    if (!port_open(&sender->port, &request, problem)) {
        return false;
    }
    port_start_clock(&sender->port);
    bench_start(&sender->bench, sender->setup, NULL, &sender->port);
    sender->bench.restbus.tx.sends_once = once;
    play_step(sender);
    while (once && bench_deadline_us(&sender->bench) != NEVER_US) {
        bench_run_until(&sender->bench, bench_deadline_us(&sender->bench));
    }

    bool done = once || keep_sending(sender) ||
                fail_outside(problem, "nothing is being sent any more: %s is gone", bus);

    bench_free(&sender->bench);
    return port_close(&sender->port, problem) && done;
}

static enum exit_status send_inputs(const struct arguments *arguments, struct problem *problem)
{
    struct setup_request request = setup_request_from(arguments);
    const struct text_list words = operands(arguments);
    bool once = option_given(arguments, &option_once);
    g_autoptr(GString) line = g_string_new("");

    if (strchr(words.items[0], '=') != NULL ||
        (once && words.count == 1 && request.binding.nodes.count == 0)) {
        fail(problem, "send needs the bus and then the inputs: fanecu send vcan0 CoolantTemp=110");
        return EXIT_BAD_INPUT;
    }
    for (size_t i = 1; i < words.count; i++) {
        g_string_append_printf(line, "%s ", words.items[i]);
    }
    request.binding.nodes_are_peers = request.binding.is_for_steps =
        request.binding.may_lack_coolant = true;

    struct sender *sender = g_new0(struct sender, 1);
    struct setup *setup = setup_load(&request, problem);
    bool done = setup != NULL;

    if (done) {
        sender->setup = setup;
        step_reader_start(&sender->reader, setup, &(struct lineup){.ecu = ECU_ON_BUS});
        done =
            read_line(sender, line->str, problem) && send_on(sender, words.items[0], once, problem);
    }
    g_clear_pointer(&sender->step, step_free);
    g_free(sender);
    setup_free(setup);
    return exit_status_of(done, problem);
}

const struct command command_send = {
    .name = "send",
    .operand = "BUS [INPUT=VALUE...]",
    .summary = "Send inputs by name, or whole nodes, each on its cycle",
    .details = "A value may have a unit. It sends until Ctrl-C, and a line on standard input\n"
               "changes what it sends:\n"
               "  CoolantTemp=95 AcRequest=off\n"
               "  stop CoolantTemp\n"
               "\"fanecu check\" lists the inputs. A TCP bus is joined, so start the node first.\n"
               "With --node it plays those nodes of the DBC, around an ECU.\n",
    .examples = "  fanecu send vcan0 CoolantTemp=110 AcRequest=on\n"
                "  fanecu send tcp:29536 CoolantTemp=230degF --once\n"
                "  fanecu send can0 --dbc car.dbc --map car.map VehicleSpeed=55mph\n"
                "  fanecu send can0 --dbc car.dbc --node BCM --node ABS\n",
    .options = options,
    .builds_node = true,
    .run = send_inputs,
};
