#include "base/thread.h"

#include <signal.h>

GThread *start_worker(const char *name, GThreadFunc work, void *context)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    sigdelset(&all, SIGTTOU); /* or a background job would write through "stty tostop" */
    pthread_sigmask(SIG_SETMASK, &all, &before);
    GThread *thread = g_thread_new(name, work, context);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}
