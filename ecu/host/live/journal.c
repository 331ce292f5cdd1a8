#include "host/live/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "host/bus/bus.h"
#include "host/log/candump.h"
#include "host/text/file.h"

static const char *cause_of(int error)
{
    return error == ENOBUFS ? "it did not keep up, and lines were dropped" : strerror(error);
}

static bool create_recording(struct journal *journal, const char *path, struct problem *problem)
{
    if (strcmp(path, "-") == 0) {
        return fail(problem, "--record needs a file: standard output is taken");
    }
    journal->record_path = path;
    journal->record_fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return journal->record_fd >= 0 || fail_to_write(path, errno, problem);
}

bool journal_open(struct journal *journal, const struct live_request *request, struct node *node,
                  struct problem *problem)
{
    /* With no bus, nobody is kept waiting for a frame. */
    enum spool_when_full when_full = request->bus != NULL ? SPOOL_DROPS_LINES : SPOOL_WAITS;

    journal->on_pipe = request->bus != NULL && bus_is_pipe(request->bus);
    signal(SIGPIPE, SIG_IGN);
    if (request->record_path != NULL) {
        if (!create_recording(journal, request->record_path, problem)) {
            return false;
        }
        journal->record_spool = spool_open(journal->record_fd, when_full);
    }
    journal->timeline_spool =
        spool_open(journal->on_pipe ? STDERR_FILENO : STDOUT_FILENO, when_full);
    timeline_attach(&journal->timeline, node, spool_stream(journal->timeline_spool), request->json);
    return true;
}

void journal_record(struct journal *journal, int64_t log_time_us, const char *interface,
                    const struct frame *frame)
{
    if (journal->record_spool != NULL) {
        candump_write(spool_stream(journal->record_spool), log_time_us, interface, frame);
    }
}

bool journal_flush(struct journal *journal)
{
    int error = journal->record_spool != NULL ? spool_flush(journal->record_spool) : 0;

    if (error != 0 && !journal->record_failure_told) {
        journal->record_failure_told = true;
        tell_user("cannot write %s: %s; the node goes on", journal->record_path, cause_of(error));
    }
    return spool_flush(journal->timeline_spool) != EPIPE;
}

static bool close_recording(struct journal *journal, bool hurry, struct problem *problem)
{
    int error = spool_close(journal->record_spool, hurry);

    if (close(journal->record_fd) != 0 && error == 0) {
        error = errno;
    }
    return error == 0 ||
           fail_outside(problem, "%s is incomplete: %s", journal->record_path, cause_of(error));
}

bool journal_close(struct journal *journal, bool hurry, struct problem *problem)
{
    bool recorded = journal->record_spool == NULL || close_recording(journal, hurry, problem);
    int error = spool_close(journal->timeline_spool, hurry);

    if (error == ENOBUFS) {
        /* Unless it is standard error that is stuck. */
        if (!journal->on_pipe) {
            tell_user("the timeline is incomplete: standard output was not being read");
        }
    } else if (error != 0 && error != EPIPE) {
        return fail_outside(problem, "cannot write the timeline: %s", strerror(error));
    }
    return recorded;
}
