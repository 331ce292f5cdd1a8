#include "views/diagram/diagram.h"

#include <limits.h>

#include "base/embedded.h"
#include "base/escape.h"
#include "views/diagram/label.h"
#include "views/diagram/layout.h"
#include "views/diagram/symbols.h"

enum {
    MARGIN_PX = 12,
    HEADING_PX = 28,
    HEADING_FONT_PX = 15, /* for its width, as it is bold */
    KEY_FONT_PX = 10,
    LABEL_X_PX = SYMBOL_HALF_WIDTH_PX + 5,
    COLUMN_GAP_PX = 6,
    LEAD_PX = 9, /* between a row and a level */
    PIN_PX = 12,
    TRACK_PX = 9, /* between nets that pass each other at one level */
};

static const char key[] = "Key off, engine cold. A relay's contacts are drawn apart from its coil. "
                          "Dashed parts are assumed.";

/* The layout in pixels. */
struct sheet {
    FILE *stream;
    const struct circuit *circuit;
    part_set pin_parts; /* just below each, an ECU input senses the net */
    struct layout layout;
    struct label labels[CIRCUIT_PARTS_MAX];
    struct point {
        int x;
        int y;
    } centres[CIRCUIT_PARTS_MAX];
    struct net_line {
        int left;
        int right;
        int y;
    } lines[CIRCUIT_NETS_MAX];
    int pin_ys[CIRCUIT_NETS_MAX]; /* by row */
    int width;
    int height;
};

static bool is_on(const struct sheet *sheet, size_t part, size_t net)
{
    const struct part *wired = &sheet->circuit->parts[part];

    return is_wired(wired) && (wired->from == net || wired->to == net);
}

static int height_of(const struct sheet *sheet, size_t part)
{
    return MAX(2 * SYMBOL_HALF_HEIGHT_PX, (int)sheet->labels[part].lines->len * LABEL_LINE_PX);
}

static part_set find_pin_parts(const struct profile *profile, const struct layout *layout)
{
    part_set parts = 0;

    for (size_t sense = 0; sense < profile->sense_count; sense++) {
        for (size_t i = 0; i < profile->circuit.part_count; i++) {
            if (is_wired(&profile->circuit.parts[i]) &&
                layout->places[i].lower_net == profile->senses[sense].net) {
                parts |= part_bit(i);
                break;
            }
        }
    }
    return parts;
}

static bool has_pin(const struct sheet *sheet, size_t part)
{
    return (sheet->pin_parts & part_bit(part)) != 0;
}

static void measure_columns(struct sheet *sheet)
{
    sheet->width = MARGIN_PX;
    for (size_t column = 0; column < sheet->layout.column_count; column++) {
        int x = sheet->width + SYMBOL_HALF_WIDTH_PX;

        for (size_t i = 0; i < sheet->circuit->part_count; i++) {
            if (is_wired(&sheet->circuit->parts[i]) && sheet->layout.places[i].column == column) {
                int label_px = MAX(sheet->labels[i].width_px, has_pin(sheet, i) ? PIN_LABEL_PX : 0);

                sheet->centres[i].x = x;
                sheet->width = MAX(sheet->width, x + LABEL_X_PX + label_px + COLUMN_GAP_PX);
            }
        }
    }
}

/* A net's line lies below those of the same level that it would run into. */
static void measure_level(struct sheet *sheet, size_t level)
{
    int top = sheet->height;

    for (size_t net = 0; net < sheet->circuit->net_count; net++) {
        struct net_line *line = &sheet->lines[net];

        if (sheet->layout.levels[net] != level) {
            continue;
        }
        *line = (struct net_line){INT_MAX, 0, top};
        for (size_t i = 0; i < sheet->circuit->part_count; i++) {
            if (is_on(sheet, i, net)) {
                line->left = MIN(line->left, sheet->centres[i].x);
                line->right = MAX(line->right, sheet->centres[i].x);
            }
        }
        for (size_t earlier = 0; earlier < net; earlier++) {
            const struct net_line *other = &sheet->lines[earlier];

            if (is_drawn_as_line(earlier) && sheet->layout.levels[earlier] == level &&
                other->left < line->right && line->left < other->right) {
                line->y = MAX(line->y, other->y + TRACK_PX);
            }
        }
        sheet->height = MAX(sheet->height, line->y);
    }
}

static void measure_row(struct sheet *sheet, size_t row)
{
    part_set parts = 0;
    int height = 0;

    for (size_t i = 0; i < sheet->circuit->part_count; i++) {
        if (is_wired(&sheet->circuit->parts[i]) && sheet->layout.places[i].row == row) {
            parts |= part_bit(i);
            height = MAX(height, height_of(sheet, i));
        }
    }
    for (size_t i = 0; i < sheet->circuit->part_count; i++) {
        if ((parts & part_bit(i)) != 0) {
            sheet->centres[i].y = sheet->height + LEAD_PX + height / 2;
        }
    }
    sheet->pin_ys[row] = sheet->height + LEAD_PX + height + PIN_PX;
    sheet->height += height + 2 * LEAD_PX + ((parts & sheet->pin_parts) != 0 ? PIN_PX : 0);
}

static void measure_wiring(struct sheet *sheet)
{
    measure_columns(sheet);
    sheet->height += MARK_HEIGHT_PX;
    for (size_t row = 0; row < sheet->layout.row_count; row++) {
        measure_level(sheet, row);
        measure_row(sheet, row);
    }
    measure_level(sheet, sheet->layout.row_count);
    sheet->height += MARK_HEIGHT_PX + LEAD_PX;
}

/* What is on no net stands below the rest. */
static void measure_loose_parts(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->circuit->part_count; i++) {
        if (!is_wired(&sheet->circuit->parts[i])) {
            sheet->centres[i] = (struct point){MARGIN_PX + SYMBOL_HALF_WIDTH_PX,
                                               sheet->height + height_of(sheet, i) / 2};
            sheet->height += height_of(sheet, i);
            sheet->width =
                MAX(sheet->width, sheet->centres[i].x + LABEL_X_PX + sheet->labels[i].width_px);
        }
    }
}

static void print_text(FILE *stream, const char *class, int x, int y, const char *text)
{
    fprintf(stream, "<text class=\"%s\" x=\"%d\" y=\"%d\">", class, x, y);
    print_for_markup(stream, text);
    fputs("</text>", stream);
}

/* A dot marks where three or more wires meet. */
static bool is_junction(const struct sheet *sheet, size_t net, int x)
{
    int wires = (x > sheet->lines[net].left) + (x < sheet->lines[net].right);

    for (size_t i = 0; i < sheet->circuit->part_count; i++) {
        wires += is_on(sheet, i, net) && sheet->centres[i].x == x;
    }
    return wires > 2;
}

static void print_lead(const struct sheet *sheet, size_t net, size_t part)
{
    struct point centre = sheet->centres[part];
    int y = sheet->lines[net].y;

    fputs("<line", sheet->stream);
    print_attribute(sheet->stream, "data-part", sheet->circuit->parts[part].name);
    fprintf(sheet->stream, " x1=\"%d\" y1=\"%d\" x2=\"%d\" y2=\"%d\"/>", centre.x,
            centre.y + (y < centre.y ? -SYMBOL_HALF_HEIGHT_PX : SYMBOL_HALF_HEIGHT_PX), centre.x,
            y);
    if (has_pin(sheet, part) && y > centre.y) {
        print_pin(sheet->stream, centre.x, sheet->pin_ys[sheet->layout.places[part].row]);
    }
    if (!is_drawn_as_line(net)) {
        print_mark(sheet->stream, net, centre.x, y);
    } else if (is_junction(sheet, net, centre.x)) {
        fprintf(sheet->stream, "<circle class=\"dot\" cx=\"%d\" cy=\"%d\" r=\"2.5\"/>", centre.x,
                y);
    }
}

static void print_net(const struct sheet *sheet, size_t net)
{
    const struct net_line *line = &sheet->lines[net];

    if (sheet->layout.column_count == 0 || line->left > line->right) {
        return;
    }
    fputs("<g class=\"net\"", sheet->stream);
    print_attribute(sheet->stream, "data-net", sheet->circuit->net_names[net]);
    fputs("><title>", sheet->stream);
    print_for_markup(sheet->stream, sheet->circuit->net_names[net]);
    fputs("</title>", sheet->stream);
    if (is_drawn_as_line(net) && line->left < line->right) {
        fprintf(sheet->stream, "<line x1=\"%d\" y1=\"%d\" x2=\"%d\" y2=\"%d\"/>", line->left,
                line->y, line->right, line->y);
    }
    for (size_t i = 0; i < sheet->circuit->part_count; i++) {
        if (is_on(sheet, i, net)) {
            print_lead(sheet, net, i);
        }
    }
    fputs("</g>\n", sheet->stream);
}

static void print_part(const struct sheet *sheet, size_t index)
{
    static const int baseline_px = 11;
    const struct part *part = &sheet->circuit->parts[index];
    const struct label *label = &sheet->labels[index];
    int y = baseline_px - (int)label->lines->len * LABEL_LINE_PX / 2;

    fprintf(sheet->stream, "<g class=\"part%s\"", part->assumed ? " assumed" : "");
    print_attribute(sheet->stream, "data-part", part->name);
    fprintf(sheet->stream, " transform=\"translate(%d %d)\">", sheet->centres[index].x,
            sheet->centres[index].y);
    print_symbol(sheet->stream, part);
    for (size_t i = 0; i < label->lines->len; i++, y += LABEL_LINE_PX) {
        print_text(sheet->stream, i < label->name_lines ? "name" : "note", LABEL_X_PX, y,
                   label->lines->pdata[i]);
    }
    fputs("</g>\n", sheet->stream);
}

static void print_sheet(struct sheet *sheet, const char *title, enum diagram_form form)
{
    FILE *stream = sheet->stream;

    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"diagram\" width=\"%d\" "
            "height=\"%d\" viewBox=\"0 0 %d %d\">\n",
            sheet->width, sheet->height, sheet->width, sheet->height);
    if (form == DIAGRAM_ALONE) {
        fprintf(stream,
                "<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
                embedded_find("diagram", "diagram.css")->text);
        print_text(stream, "heading", MARGIN_PX, 2 * MARGIN_PX, title);
        print_text(stream, "note", MARGIN_PX, sheet->height - MARGIN_PX, key);
        fputc('\n', stream);
    }
    for (size_t net = 0; net < sheet->circuit->net_count; net++) {
        print_net(sheet, net);
    }
    for (size_t i = 0; i < sheet->circuit->part_count; i++) {
        print_part(sheet, i);
    }
    fputs("</svg>\n", stream);
}

void diagram_print(FILE *stream, const struct setup *setup, enum diagram_form form)
{
    const struct vehicle *vehicle = &setup->vehicle;
    const struct circuit *circuit = &setup->node.profile.circuit;
    g_autofree char *title =
        g_utf8_make_valid(vehicle->title[0] != '\0' ? vehicle->title : vehicle->name, -1);
    struct sheet sheet = {stream, circuit, .layout = lay_out(circuit),
                          .height = MARGIN_PX + (form == DIAGRAM_ALONE ? HEADING_PX : 0)};

    sheet.pin_parts = find_pin_parts(&setup->node.profile, &sheet.layout);
    for (size_t i = 0; i < circuit->part_count; i++) {
        sheet.labels[i] = label_of(setup, i);
    }
    if (sheet.layout.column_count > 0) {
        measure_wiring(&sheet);
    }
    measure_loose_parts(&sheet);
    if (form == DIAGRAM_ALONE) {
        sheet.width = MAX(sheet.width, MARGIN_PX + text_width_px(title, HEADING_FONT_PX));
        sheet.width = MAX(sheet.width, MARGIN_PX + text_width_px(key, KEY_FONT_PX));
        sheet.height += 2 * LEAD_PX;
    }
    sheet.width += MARGIN_PX;
    sheet.height += MARGIN_PX;
    print_sheet(&sheet, title, form);
    for (size_t i = 0; i < circuit->part_count; i++) {
        g_ptr_array_unref(sheet.labels[i].lines);
    }
}
