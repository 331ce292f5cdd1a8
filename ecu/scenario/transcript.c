#include "scenario/transcript.h"

#include "base/units.h"

static void line_free(void *line)
{
    struct printed_line *freed = line;

    g_free(freed->program);
    g_free(freed->text);
    g_free(freed);
}

void transcript_add(void *transcript, int64_t time_us, const char *program, const char *text)
{
    struct transcript *kept = transcript;
    struct printed_line line = {time_us, g_strdup(program), g_strdup(text)};

    g_queue_push_tail(&kept->lines, g_memdup2(&line, sizeof line));
    if (kept->total++ >= TRANSCRIPT_LINES_MAX) {
        line_free(g_queue_pop_head(&kept->lines));
    }
}

void transcript_clear(struct transcript *transcript)
{
    g_queue_clear_full(&transcript->lines, line_free);
    transcript->total = 0;
}

const GList *transcript_tail(const struct transcript *transcript, size_t count)
{
    const GList *first = transcript->lines.head;

    for (size_t left = transcript->lines.length; left > count; left--) {
        first = first->next;
    }
    return first;
}

char *transcript_text(const struct transcript *transcript, size_t count)
{
    size_t shown = MIN(count, transcript->lines.length);
    GString *text = g_string_new("");

    if (shown < transcript->total) {
        g_string_printf(text, "  printed, the last %zu of %zu lines\n", shown, transcript->total);
    } else if (shown > 0) {
        g_string_assign(text, "  printed\n");
    }
    for (const GList *each = transcript_tail(transcript, count); each != NULL; each = each->next) {
        const struct printed_line *line = each->data;

        g_string_append_printf(text, "  %10.3f s  %s: %s\n", in_seconds(line->time_us),
                               line->program, line->text);
    }
    return g_string_free(text, false);
}
