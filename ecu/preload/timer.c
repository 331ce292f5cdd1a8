#include "preload/timer.h"

#include <pthread.h>

static struct timer *timers; /* those that run */
static bool is_served;

bool schedule_set(struct schedule *schedule, const struct itimerspec *setting, bool absolute,
                  struct itimerspec *before)
{
    if (!is_valid_timespec(&setting->it_value) || !is_valid_timespec(&setting->it_interval)) {
        errno = EINVAL;
        return false;
    }
    int64_t first_ns = timespec_ns(&setting->it_value);
    struct schedule next = {first_ns != 0,
                            absolute ? deadline_at(&setting->it_value) : deadline_after(first_ns),
                            timespec_ns(&setting->it_interval)};

    if (before != NULL) {
        *before = schedule_get(schedule);
    }
    *schedule = next;
    return true;
}

struct itimerspec schedule_get(const struct schedule *schedule)
{
    struct schedule ahead = *schedule;

    schedule_take(&ahead);
    return (struct itimerspec){.it_interval = timespec_of(ahead.interval_ns),
                               .it_value = timespec_of(ahead.runs ? left_until(ahead.due_ns) : 0)};
}

uint64_t schedule_take(struct schedule *schedule)
{
    if (!schedule->runs || schedule->due_ns > now_ns()) {
        return 0;
    }
    if (schedule->interval_ns == 0) {
        schedule->runs = false;
        return 1;
    }
    int64_t count = (now_ns() - schedule->due_ns) / schedule->interval_ns + 1;

    schedule->due_ns += count * schedule->interval_ns;
    return (uint64_t)count;
}

static struct timer *first_due(void)
{
    struct timer *first = timers;

    for (struct timer *each = timers; each != NULL; each = each->next) {
        first = each->schedule.due_ns < first->schedule.due_ns ? each : first;
    }
    return first;
}

static void *serve(void *unused)
{
    (void)unused;
    block_signals(NULL);
    for (;;) {
        struct timer *timer = first_due();

        if (timer != NULL && schedule_take(&timer->schedule) > 0) {
            timer_update(timer);
            timer->expire(timer);
        } else {
            wait_for(
                &(struct wait){.deadline_ns = timer != NULL ? timer->schedule.due_ns : NEVER_NS,
                               .address = &timers});
        }
    }
    return NULL;
}

void timer_update(struct timer *timer)
{
    struct timer **place = &timers;
    pthread_t thread;

    while (*place != NULL && *place != timer) {
        place = &(*place)->next;
    }
    if (!timer->schedule.runs) {
        *place = *place != NULL ? timer->next : NULL;
        return;
    }
    if (*place == NULL) {
        timer->next = NULL;
        *place = timer;
    }
    if (!is_served && pthread_create(&thread, NULL, serve, NULL) != 0) {
        refuse("sets a timer, and the machine has no thread left to serve it");
    }
    is_served = true;
    wake(&timers, 1, REACH_PROCESS);
}

void timers_forget(void)
{
    for (; timers != NULL; timers = timers->next) {
        timers->schedule.runs = false;
    }
    is_served = false;
}
