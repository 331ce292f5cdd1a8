#include "core/com/delay_line.h"

void delay_line_add(struct delay_line *line, const struct late_frame *late)
{
    if (line->count < DELAY_LINE_FRAMES_MAX) {
        line->frames[line->count++] = *late;
    } else {
        line->has_overflowed = true;
    }
}

void delay_line_release(struct delay_line *line, size_t message)
{
    for (size_t i = 0; i < line->count; i++) {
        if (line->frames[i].message == message) {
            line->frames[i].due_us = 0;
        }
    }
}

int64_t delay_line_due_us(const struct delay_line *line)
{
    int64_t due_us = NEVER_US;

    for (size_t i = 0; i < line->count; i++) {
        due_us = earlier_us(due_us, line->frames[i].due_us);
    }
    return due_us;
}

bool delay_line_take(struct delay_line *line, int64_t now_us, struct frame *frame)
{
    for (size_t i = 0; i < line->count; i++) {
        if (line->frames[i].due_us <= now_us) {
            *frame = line->frames[i].frame;
            for (line->count--; i < line->count; i++) {
                line->frames[i] = line->frames[i + 1];
            }
            return true;
        }
    }
    return false;
}
