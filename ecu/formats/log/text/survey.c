#include "formats/log/text/survey.h"

void survey_start(struct survey *survey, const struct log_reading *reading,
                  const struct line_format *format)
{
    survey->reading =
        (struct log_reading){.request = reading->request, .columns = reading->columns};
    survey->interpreter =
        (struct interpreter){.format = format, .dialect.reading = &survey->reading};
}

static bool go_through(struct survey *survey, struct lines *lines, survey_taker *take,
                       void *context, struct problem *problem)
{
    for (;;) {
        struct log_entry entry;
        struct line line;
        enum lines_step step = lines_next(lines, &line, problem);

        if (step == LINES_END || step == LINES_FAILED) {
            return step == LINES_END;
        }
        survey->reading.position.line++;

        bool is_frame =
            step == LINES_LINE && interpret_line(&survey->interpreter, line, &entry) == LINE_FRAME;

        if (!take(context, is_frame ? &entry : NULL)) {
            return true;
        }
    }
}

void survey_first_lines(struct survey *survey, const struct lines *lines, survey_taker *take,
                        void *context)
{
    struct lines preview = lines_preview(lines);
    struct problem none;

    go_through(survey, &preview, take, context, &none);
    lines_close(&preview);
}

bool survey_all_lines(struct survey *survey, struct lines *lines, survey_taker *take, void *context,
                      struct problem *problem)
{
    return lines_rewind(lines, problem) && go_through(survey, lines, take, context, problem) &&
           lines_rewind(lines, problem);
}
