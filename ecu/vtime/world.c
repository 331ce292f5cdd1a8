#include "vtime/world.h"

int world_add_thread(struct world *world, int process)
{
    for (uint32_t i = THREAD_OF_BENCH + 1; i < WORLD_THREADS_MAX; i++) {
        if (!world->threads[i].used) {
            world->threads[i] = (struct world_thread){
                .used = true, .process = process, .ticket = world->next_ticket++, .woken = true};
            world->thread_count = i < world->thread_count ? world->thread_count : i + 1;
            return (int)i;
        }
    }
    return NOBODY;
}

int world_add_process(struct world *world, int program)
{
    for (int i = 0; i < WORLD_PROCESSES_MAX; i++) {
        if (!world->processes[i].used) {
            int thread = world_add_thread(world, i);

            world->processes[i] =
                (struct world_process){.used = thread != NOBODY, .program = program};
            return thread;
        }
    }
    return NOBODY;
}

void world_empty_process(struct world *world, int process, int kept_thread)
{
    for (uint32_t i = 0; i < world->thread_count; i++) {
        if (world->threads[i].process == process && (int)i != kept_thread) {
            world->threads[i].used = false;
        }
    }
    for (uint32_t i = 0; i < world->socket_count; i++) {
        world->sockets[i].holders &= ~world_bit(process);
    }
}

void world_signal_process(struct world *world, int process)
{
    for (uint32_t i = 0; i < world->thread_count; i++) {
        if (world->threads[i].process == process) {
            world->threads[i].woken = world->threads[i].signalled = true;
        }
    }
}

static int64_t thread_deadline_us(const struct world *world, const struct world_thread *thread)
{
    if (!thread->used || (world->ending_program != NOBODY &&
                          world->ending_program != world->processes[thread->process].program)) {
        return NEVER_US;
    }
    if (thread->woken || (thread->awaits_progress && thread->seen_progress != world->progress)) {
        return world->now_us;
    }
    return later_us(thread->deadline_us, world->now_us);
}

static int first_in_line(const struct world *world, int64_t *deadline_us)
{
    int first = THREAD_OF_BENCH;

    *deadline_us = NEVER_US;
    for (uint32_t i = THREAD_OF_BENCH + 1; i < world->thread_count; i++) {
        int64_t due_us = thread_deadline_us(world, &world->threads[i]);

        if (due_us < *deadline_us ||
            (due_us == *deadline_us && world->threads[i].ticket < world->threads[first].ticket)) {
            *deadline_us = due_us;
            first = (int)i;
        }
    }
    return first;
}

int64_t world_deadline_us(const struct world *world)
{
    int64_t deadline_us;

    first_in_line(world, &deadline_us);
    return deadline_us;
}

int world_choose_thread(struct world *world)
{
    int64_t due_us;
    int first = first_in_line(world, &due_us);

    if (world->outbox_count == WORLD_OUTBOX_FRAMES || world->refused || world->printed) {
        return THREAD_OF_BENCH;
    }
    if (due_us > world->now_us) {
        if (due_us > world->horizon_us || due_us == NEVER_US || world->outbox_count > 0) {
            return THREAD_OF_BENCH;
        }
        atomic_store_explicit(&world->now_us, due_us, memory_order_release);
    }
    return first;
}

/* As in the kernel's Documentation/networking/can.rst, "RAW socket option CAN_RAW_FILTER". */
static bool passes_filters(const struct world_socket *socket, canid_t id)
{
    uint32_t matches = 0;

    for (uint32_t i = 0; i < socket->filter_count; i++) {
        const struct can_filter *filter = &socket->filters[i];
        bool equal = ((id ^ filter->can_id) & filter->can_mask & ~CAN_ERR_FLAG) == 0;
        bool inverted = (filter->can_id & CAN_INV_FILTER) != 0;

        matches += (filter->can_mask & CAN_ERR_FLAG) == 0 && equal != inverted;
    }
    return matches > 0 && (!socket->joins_filters || matches == socket->filter_count);
}

static bool takes(const struct world *world, int index, const struct world_frame *frame)
{
    const struct world_socket *socket = &world->sockets[index];

    if (socket->holders == 0 || !socket->bound || (frame->fd && !socket->takes_fd) ||
        (frame->raw.can_id & CAN_ERR_FLAG) != 0 || (frame->socket == index && !socket->takes_own)) {
        return false;
    }
    /* Each program is a machine of its own, so loopback is about its own sockets alone. */
    if (frame->socket != NOBODY && !world->sockets[frame->socket].loops_back &&
        world->processes[__builtin_ctzll(socket->holders)].program == frame->program) {
        return false;
    }
    return passes_filters(socket, frame->raw.can_id);
}

void world_deliver(struct world *world, const struct world_frame *frame)
{
    uint64_t reached = 0;

    for (int i = 0; i < (int)world->socket_count; i++) {
        struct world_socket *socket = &world->sockets[i];

        if (!takes(world, i, frame)) {
            continue;
        }
        if (socket->count == WORLD_QUEUE_FRAMES) {
            socket->drops++;
            continue;
        }
        socket->queue[(socket->first + socket->count++) % WORLD_QUEUE_FRAMES] = *frame;
        socket->arrivals++;
        reached |= world_bit(i);
    }
    for (uint32_t i = 0; i < world->thread_count; i++) {
        world->threads[i].woken |= (world->threads[i].sockets & reached) != 0;
    }
}
