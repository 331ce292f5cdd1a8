#include "bench/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "bus/bus.h"
#include "formats/log/candump.h"

static const char *cause_of(int error)
{
    return error == ENOBUFS ? "it did not keep up, and lines were dropped" : strerror(error);
}

static bool create_recording(struct recorder *recorder, const char *path, struct problem *problem)
{
    if (strcmp(path, "-") == 0) {
        return fail(problem, "--record needs a file: standard output is taken");
    }
    recorder->record_path = path;
    recorder->record_fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return recorder->record_fd >= 0 || fail_to_write(path, errno, problem);
}

bool recorder_open(struct recorder *recorder, const struct live_request *request, struct node *node,
                   struct problem *problem)
{
    /* With no bus, nobody is kept waiting for a frame. */
    enum async_writer_when_full when_full =
        request->bus != NULL ? ASYNC_WRITER_DROPS_LINES : ASYNC_WRITER_WAITS;

    recorder->on_pipe = request->bus != NULL && bus_is_pipe(request->bus);
    signal(SIGPIPE, SIG_IGN);
    if (request->record_path != NULL) {
        if (!create_recording(recorder, request->record_path, problem)) {
            return false;
        }
        recorder->record_writer = async_writer_open(recorder->record_fd, when_full);
    }
    recorder->timeline_writer =
        async_writer_open(recorder->on_pipe ? STDERR_FILENO : STDOUT_FILENO, when_full);
    timeline_attach(&recorder->timeline, node, async_writer_stream(recorder->timeline_writer),
                    request->json);
    return true;
}

void recorder_record(struct recorder *recorder, int64_t log_time_us, const char *interface,
                     const struct frame *frame)
{
    if (recorder->record_writer != NULL) {
        candump_write(async_writer_stream(recorder->record_writer), log_time_us, interface, frame);
    }
}

bool recorder_flush(struct recorder *recorder)
{
    int error = recorder->record_writer != NULL ? async_writer_flush(recorder->record_writer) : 0;

    if (error != 0 && !recorder->record_failure_told) {
        recorder->record_failure_told = true;
        tell_user("cannot write %s: %s; the node goes on", recorder->record_path, cause_of(error));
    }
    return async_writer_flush(recorder->timeline_writer) != EPIPE;
}

static bool close_recording(struct recorder *recorder, bool hurry, struct problem *problem)
{
    int error = async_writer_close(recorder->record_writer, hurry);

    if (close(recorder->record_fd) != 0 && error == 0) {
        error = errno;
    }
    return error == 0 ||
           fail_outside(problem, "%s is incomplete: %s", recorder->record_path, cause_of(error));
}

bool recorder_close(struct recorder *recorder, bool hurry, struct problem *problem)
{
    bool recorded = recorder->record_writer == NULL || close_recording(recorder, hurry, problem);
    int error = async_writer_close(recorder->timeline_writer, hurry);

    if (error == ENOBUFS) {
        /* Unless it is standard error that is stuck. */
        if (!recorder->on_pipe) {
            tell_user("the timeline is incomplete: standard output was not being read");
        }
    } else if (error != 0 && error != EPIPE) {
        return fail_outside(problem, "cannot write the timeline: %s", strerror(error));
    }
    return recorded;
}
