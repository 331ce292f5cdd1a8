#include "views/diagram/symbols.h"

#define RELAY_CASE "<rect class=\"case\" x=\"-15\" y=\"-18\" width=\"30\" height=\"36\" rx=\"3\"/>"
#define TWO_POINTS                                                                                 \
    "<path d=\"M0-19V-13M0 13V19\"/><circle cy=\"-11\" r=\"2.3\"/><circle cy=\"11\" r=\"2.3\"/>"

static const char *const shapes[PART_KIND_COUNT] = {
    [PART_FUSE] = TWO_POINTS "<path class=\"element\" d=\"M0-9c9 1 9 8 0 9s-9 8 0 9\"/>",
    [PART_WIRE] = "<path d=\"M0-19V19\"/><path class=\"sleeve\" d=\"M0-11V11\"/>",
    [PART_GROUND] =
        "<path d=\"M0-19V-5M0 5V19\"/><circle r=\"5\"/><circle class=\"dot\" r=\"1.5\"/>",
    [PART_SWITCH] = TWO_POINTS,
    [PART_DRIVER] = "<circle class=\"case\" cx=\"-2\" r=\"13\"/>"
                    "<path d=\"M0-19V-8L-7-3M-7-7V7M-15 0H-7M-7 3L0 8V19\"/>"
                    "<path class=\"dot\" d=\"M0 8l-4.5-.8 2.3-3.2z\"/>",
    [PART_COIL] = RELAY_CASE "<path d=\"M0-19V-12a5 3 0 0 1 0 6a5 3 0 0 1 0 6a5 3 0 0 1 0 6"
                             "a5 3 0 0 1 0 6V19M-5-11V11M-8-11V11\"/>",
    [PART_CONTACT_NO] = RELAY_CASE TWO_POINTS,
    [PART_CONTACT_NC] = RELAY_CASE TWO_POINTS,
    [PART_MOTOR] = "<path d=\"M0-19V-15M0 15V19\"/><circle class=\"case\" r=\"15\"/>"
                   "<path d=\"M-6 6V-6L0 3L6-6V6\"/>",
    [PART_RESISTOR] = "<path d=\"M0-19V-12l6 2-12 4 12 4-12 4 12 4-12 4 6 2V19\"/>",
    [PART_SENSOR] = "<circle class=\"case\" r=\"15\"/>"
                    "<path d=\"M0-15V-9l4 1.5-8 3 8 3-8 3 8 3-8 3 4 1.5V15M-10 7h3L9-7\"/>",
};

void print_symbol(FILE *stream, const struct part *part)
{
    static const int open_degrees = 25;

    fprintf(stream,
            "<g class=\"symbol\"><rect class=\"frame\" x=\"%d\" y=\"%d\" width=\"%d\" "
            "height=\"%d\" rx=\"3\"/>%s",
            -SYMBOL_HALF_WIDTH_PX, -SYMBOL_HALF_HEIGHT_PX, 2 * SYMBOL_HALF_WIDTH_PX,
            2 * SYMBOL_HALF_HEIGHT_PX, shapes[part->kind]);
    if (part->kind == PART_SWITCH || is_contact(part)) {
        bool closed = is_contact(part) ? part->kind == PART_CONTACT_NC : part->when.all_of == 0;

        fprintf(stream,
                "<g transform=\"translate(0 -11)\">"
                "<path class=\"blade\" transform=\"rotate(%d)\" d=\"M0 0L-2.8 23\"/></g>",
                closed ? 0 : open_degrees);
    }
    fputs("</g>", stream);
}

void print_mark(FILE *stream, size_t net, int x, int y)
{
    fprintf(stream, "<g class=\"mark\" transform=\"translate(%d %d)\">%s</g>", x, y,
            net == NET_GROUND ? "<path d=\"M-11 0h22M-7 4.5h14M-3 9h6\"/>"
                              : "<rect x=\"-14\" y=\"-16\" width=\"28\" height=\"16\" rx=\"2\"/>"
                                "<text y=\"-4\">B+</text>");
}

void print_pin(FILE *stream, int x, int y)
{
    fprintf(stream,
            "<g class=\"pin\" transform=\"translate(%d %d)\"><circle class=\"dot\" r=\"2\"/>"
            "<path d=\"M0 0H16M12-3l4 3-4 3\"/><text class=\"note\" x=\"21\" y=\"3\">ECU "
            "input</text></g>",
            x, y);
}
