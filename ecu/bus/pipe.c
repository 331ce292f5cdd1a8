/* Standard input and output as a bus of "candump -L" lines. They stay blocking, because other
 * programs may share them; poll says when they are ready. */
#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "bus/line_splitter.h"
#include "bus/link.h"
#include "formats/log/text/candump.h"

enum {
    BAD_LINES_TOLD = 5,
};

struct pipe {
    ev_io reader;
    struct line_splitter splitter;
    long bad_lines;
    bool output_closed;
    bool blockage_told;
};

static bool is_ready(int fd, short event, int patience_ms)
{
    return poll(&(struct pollfd){.fd = fd, .events = event}, 1, patience_ms) > 0;
}

static bool parse(const char *text, struct frame *frame, struct problem *problem)
{
    struct log_entry entry;

    if (text[0] != '(') {
        return candump_parse_frame(text, frame, problem);
    }
    if (!candump_parse_line(text, &entry, problem)) {
        return false;
    }
    *frame = entry.frame;
    return true;
}

static void take_line(struct link *link)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    struct pipe *pipe = link->own;
    char *text = pipe->splitter.text;
    struct problem problem;
    struct frame frame;

    text = g_strstrip(text + (g_str_has_prefix(text, byte_order_mark) ? 3 : 0));
    if (text[0] == '\0' && !pipe->splitter.garbled) {
        return;
    }
    if (pipe->splitter.garbled || !parse(text, &frame, &problem)) {
        if (++pipe->bad_lines <= BAD_LINES_TOLD) {
            tell_user("standard input:%ld: skipped: %s; the pipe takes what \"candump -L\" prints",
                      pipe->splitter.number,
                      pipe->splitter.garbled ? "the line is too long, or not ASCII" : problem.text);
        }
    } else if (frame.type == FRAME_ERROR) {
        bus_state_note_error_frame(&link->bus_state, &frame, clock_now_us());
    } else {
        rx_queue_add(&link->rx_queue, &frame, RX_QUEUE_NO_STAMP, STDIN_FILENO);
    }
}

static void take_bytes(struct link *link, const char *bytes, size_t count)
{
    struct pipe *pipe = link->own;

    for (const char *at = bytes; line_splitter_take(&pipe->splitter, &at, bytes + count);) {
        take_line(link);
    }
}

static void read_once(struct link *link)
{
    struct pipe *pipe = link->own;
    char bytes[LINK_READ_BYTES];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);

    if (count > 0) {
        take_bytes(link, bytes, (size_t)count);
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        if (count < 0) {
            fail_outside(&link->failure, "cannot read standard input: %s", strerror(errno));
        }
        take_bytes(link, "\n", 1);
        ev_io_stop(link->loop, &pipe->reader);
        link->ended = true;
    }
}

static void read_up_to(struct link *link, int reads)
{
    for (; reads > 0 && !link->ended && rx_queue_has_room(&link->rx_queue, LINK_READ_FRAMES) &&
           is_ready(STDIN_FILENO, POLLIN, 0);
         reads--) {
        read_once(link);
    }
}

static void read_all(struct link *link)
{
    read_up_to(link, LINK_CATCH_UP_READS);
}

static void on_readable(struct ev_loop *loop, ev_io *reader, int events)
{
    struct link *link = reader->data;

    (void)loop;
    if ((events & EV_ERROR) != 0) {
        fail_outside(&link->failure, "cannot read standard input: it is closed");
        link->ended = true;
    }
    read_up_to(link, 1);
}

static bool send_frame(struct link *link, int64_t clock_us, const struct frame *frame,
                       int patience_ms)
{
    struct pipe *pipe = link->own;
    char line[CANDUMP_LINE_BYTES];

    if (pipe->output_closed) {
        return true;
    }
    if (!is_ready(STDOUT_FILENO, POLLOUT, patience_ms)) {
        if (!pipe->blockage_told) {
            tell_user("standard output is not being read, so only the newest frames are kept");
        }
        pipe->blockage_told = true;
        return false;
    }
    size_t length =
        candump_format_line(line, clock_log_time_us(clock_us), link->bus_state.interface, frame);

    if (write(STDOUT_FILENO, line, length) >= 0) {
        return true;
    }
    if (errno == EAGAIN || errno == EINTR) {
        return false;
    }
    if (errno != EPIPE) {
        fail_outside(&link->failure, "cannot write to standard output: %s", strerror(errno));
    }
    pipe->output_closed = true;
    link->ended = true;
    ev_feed_event(link->loop, &pipe->reader, EV_READ); /* which tells of the end */
    return true;
}

static bool open_pipe(struct link *link, struct problem *problem)
{
    struct pipe *pipe = link->own = g_malloc0(sizeof *pipe);

    (void)problem;
    link_watch(link, &pipe->reader, STDIN_FILENO, on_readable);
    return true;
}

static void close_pipe(struct link *link)
{
    struct pipe *pipe = link->own;

    if (pipe->bad_lines > BAD_LINES_TOLD) {
        tell_user("standard input: %ld lines were skipped in all", pipe->bad_lines);
    }
    ev_io_stop(link->loop, &pipe->reader);
    g_free(pipe);
}

const struct link_kind link_pipe = {open_pipe, close_pipe, read_all, send_frame, NULL};
