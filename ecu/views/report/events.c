#include "views/report/events.h"

#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "base/wording.h"

enum {
    ROWS_AT_EACH_END = 50,
};

struct event_row {
    int64_t time_us;
    char *cells[3];
};

static GString *next_item(GString *text)
{
    return g_string_append(text, text->len > 0 ? ", " : "");
}

static char *describe_change(const struct status_change *change)
{
    const struct profile *profile = &change->setup->profile;
    const int32_t *outputs = change->status->outputs;
    GString *text = g_string_new(NULL);

    if (change->before == NULL ||
        outputs[OUTPUT_FAN_LEVEL] != change->before->outputs[OUTPUT_FAN_LEVEL]) {
        g_string_printf(text, "fan %s", fan_level_name(change->status));
    }
    for (size_t i = 0; i < output_count; i++) {
        const char *name = output_infos[i].label;
        bool starts = outputs[OUTPUT_FAN_LEVEL] != FAN_OFF &&
                      (change->before == NULL || !change->before->outputs[OUTPUT_FAN_LEVEL]);
        bool moved = outputs[i] != (change->before != NULL ? change->before->outputs[i] : 0);

        if (moved && shows_part(profile, i, SHOWS_RELAY)) {
            g_string_append_printf(next_item(text), "%s %s", name, outputs[i] ? "on" : "off");
        } else if (moved && output_infos[i].role == SHOWS_DUTY) {
            g_string_append_printf(next_item(text), "duty %d %%", outputs[i]);
        } else if ((moved || starts) && shows_part(profile, i, SHOWS_MOTOR)) {
            g_string_append_printf(next_item(text), "%s at %d %%", name, outputs[i]);
        }
    }
    for (size_t i = 0; change->events[i] != NULL; i++) {
        g_string_append(next_item(text), change->events[i]);
    }
    g_string_append(text, text->len == 0 ? "reason only" : "");
    return g_string_free(text, FALSE);
}

static void free_row(void *item)
{
    struct event_row *row = item;

    for (size_t i = 0; i < G_N_ELEMENTS(row->cells); i++) {
        g_free(row->cells[i]);
    }
    g_free(row);
}

void event_table_add(void *context, const struct status_change *change)
{
    struct event_table *table = context;
    struct event_row row = {
        change->time_us,
        {describe_change(change), g_strdup(change->reasons),
         describe_inputs(&change->setup->profile, &change->inputs)},
    };

    g_queue_push_tail(table->first.length < ROWS_AT_EACH_END ? &table->first : &table->last,
                      g_memdup2(&row, sizeof row));
    if (table->last.length > ROWS_AT_EACH_END) {
        free_row(g_queue_pop_head(&table->last));
        table->left_out++;
    }
}

void open_timed_row(FILE *stream, int64_t time_us)
{
    fprintf(stream, "<tr><td>%.3f", in_seconds(time_us));
    if (time_us >= 120 * US_PER_S) {
        fprintf(stream, " <small>%s</small>", duration_text(time_us).text);
    }
    fputs("</td>", stream);
}

static void write_row(void *item, void *stream)
{
    const struct event_row *row = item;

    open_timed_row(stream, row->time_us);
    for (size_t i = 0; i < G_N_ELEMENTS(row->cells); i++) {
        fputs("<td>", stream);
        print_for_markup(stream, row->cells[i]);
        fputs("</td>", stream);
    }
    fputs("</tr>\n", stream);
}

void event_table_write(struct event_table *table, FILE *stream, bool is_replay)
{
    fputs("<table class=\"events\"><caption>Events</caption>\n"
          "<tr><th>Time, s</th><th>Change</th><th>Reason</th><th>Inputs</th></tr>\n",
          stream);
    g_queue_foreach(&table->first, write_row, stream);
    if (table->left_out > 0) {
        const struct event_row *row = g_queue_peek_tail(&table->first);

        fprintf(stream, "<tr class=\"cut\"><td colspan=\"4\">%ld more are left out here.",
                table->left_out);
        if (is_replay) {
            fprintf(stream,
                    " <code>--from %.0f</code> goes on from here, and <code>--csv</code> writes "
                    "them all.",
                    floor(in_seconds(row->time_us)));
        }
        fputs("</td></tr>\n", stream);
    }
    g_queue_foreach(&table->last, write_row, stream);
    fputs(table->first.length > 0 ? "</table>\n"
                                  : "<tr><td colspan=\"4\">Nothing changed.</td></tr></table>\n",
          stream);
}

void event_table_clear(struct event_table *table)
{
    g_queue_clear_full(&table->first, free_row);
    g_queue_clear_full(&table->last, free_row);
    table->left_out = 0;
}
