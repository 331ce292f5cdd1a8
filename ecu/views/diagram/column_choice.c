/* A local search. It starts with a column for each strand, which is always valid, tries random
 * moves, and puts up with less and less of a change for the worse (threshold accepting). */
#include "views/diagram/column_choice.h"

#include <glib.h>
#include <limits.h>

enum {
    COST_OF_CROSSING = 60,
    COST_OF_COLUMN = 12,
    COST_OF_LINE = 4,     /* for each column that a net's line passes */
    COST_OF_TAP = 2,      /* for each column in which parts meet it */
    COST_OF_DISORDER = 1, /* for each column that a strand stands left of its elder */

    ROUNDS = 4,
    FIRST_TOLERANCE = 30,
    MOVES_PER_STRAND = 1000,
    SEED = 1,
};

/* One bit a column. */
typedef uint64_t column_set;

/* Parts in series, which stay in one column. */
struct strand {
    uint8_t upper_net;
    uint8_t lower_net;
    int elder; /* the last strand on its upper net that the profile lists before it; else itself */
};

struct search {
    const uint8_t *levels;
    size_t net_count;
    struct strand strands[CIRCUIT_PARTS_MAX];
    int strand_count;
    GRand *dice;
};

struct arrangement {
    int8_t columns[CIRCUIT_PARTS_MAX]; /* by strand */
    int column_count;
    int cost; /* INT_MAX if two strands collide */
};

static column_set column_bit(int column)
{
    return (column_set)1 << column;
}

/* From the lowest to the highest of them. */
static column_set span_of(column_set columns)
{
    return (UINT64_MAX >> __builtin_clzll(columns)) & (UINT64_MAX << __builtin_ctzll(columns));
}

static int cost_of(const struct search *search, const struct arrangement *arrangement)
{
    column_set in_row[CIRCUIT_NETS_MAX] = {0};
    column_set met_at_level[CIRCUIT_NETS_MAX] = {0};
    column_set taps[CIRCUIT_NETS_MAX] = {0};
    int cost = COST_OF_COLUMN * arrangement->column_count;

    for (int i = 0; i < search->strand_count; i++) {
        struct strand strand = search->strands[i];
        column_set column = column_bit(arrangement->columns[i]);

        for (int row = search->levels[strand.upper_net]; row < search->levels[strand.lower_net];
             row++) {
            if ((in_row[row] & column) != 0) {
                return INT_MAX;
            }
            in_row[row] |= column;
        }
        taps[strand.upper_net] |= column;
        taps[strand.lower_net] |= column;
        cost +=
            COST_OF_DISORDER * MAX(arrangement->columns[strand.elder] - arrangement->columns[i], 0);
    }
    for (size_t net = 0; net < search->net_count; net++) {
        size_t level = search->levels[net];

        if (!is_drawn_as_line(net) || taps[net] == 0) {
            continue;
        }
        if ((met_at_level[level] & taps[net]) != 0) {
            return INT_MAX;
        }
        met_at_level[level] |= taps[net];

        column_set line = span_of(taps[net]);
        column_set crossed = line & ~taps[net] & (in_row[level - 1] | in_row[level]);

        cost += COST_OF_CROSSING * __builtin_popcountll(crossed) +
                COST_OF_LINE * __builtin_popcountll(line) +
                COST_OF_TAP * __builtin_popcountll(taps[net]);
    }
    return cost;
}

static void close_gaps(const struct search *search, struct arrangement *arrangement)
{
    column_set used = 0;

    for (int i = 0; i < search->strand_count; i++) {
        used |= column_bit(arrangement->columns[i]);
    }
    for (int i = 0; i < search->strand_count; i++) {
        arrangement->columns[i] =
            (int8_t)__builtin_popcountll(used & (column_bit(arrangement->columns[i]) - 1));
    }
    arrangement->column_count = __builtin_popcountll(used);
}

enum move {
    MOVE_STRAND,
    MOVE_STRAND_TO_NEW_COLUMN,
    SWAP_STRANDS,
    MIRROR_COLUMNS,
    ROTATE_COLUMNS,
    MOVE_COUNT,
};

static struct arrangement neighbour_of(const struct search *search, struct arrangement next)
{
    enum move move = (enum move)g_rand_int_range(search->dice, 0, MOVE_COUNT);
    int8_t *one = &next.columns[g_rand_int_range(search->dice, 0, search->strand_count)];
    int8_t *other = &next.columns[g_rand_int_range(search->dice, 0, search->strand_count)];
    int8_t from = *one;
    int8_t to = *other;
    int left = MIN(from, to);
    int width = ABS(from - to) + 1;
    int shift = g_rand_int_range(search->dice, 0, width + 1);

    to = (int8_t)(to + (move == MOVE_STRAND_TO_NEW_COLUMN ? shift % 2 : 0));
    for (int8_t *column = next.columns; column < next.columns + search->strand_count; column++) {
        int offset = *column - left;
        bool inside = offset >= 0 && offset < width;

        if (move == MOVE_STRAND_TO_NEW_COLUMN && *column >= to) {
            ++*column;
        } else if (move == MIRROR_COLUMNS && inside) {
            *column = (int8_t)(left + width - 1 - offset);
        } else if (move == ROTATE_COLUMNS && inside) {
            *column = (int8_t)(left + (offset + shift) % width);
        }
    }
    if (move == SWAP_STRANDS) {
        *other = from;
    }
    if (move != MIRROR_COLUMNS && move != ROTATE_COLUMNS) {
        *one = to;
    }
    close_gaps(search, &next);
    next.cost = cost_of(search, &next);
    return next;
}

static struct arrangement arrange(const struct search *search)
{
    struct arrangement best = {.column_count = search->strand_count};
    int moves = MOVES_PER_STRAND * search->strand_count;

    for (int i = 0; i < search->strand_count; i++) {
        best.columns[i] = (int8_t)i;
    }
    best.cost = cost_of(search, &best);
    for (int round = 0; round < ROUNDS; round++) {
        struct arrangement present = best;

        for (int moves_left = moves; moves_left > 0; moves_left--) {
            struct arrangement next = neighbour_of(search, present);

            if (next.cost <= present.cost + FIRST_TOLERANCE * moves_left / moves) {
                present = next;
            }
            if (present.cost < best.cost) {
                best = present;
            }
        }
    }
    return best;
}

/* Strands between the same two nets can change places at no cost, and read best in order. */
static void sort_parallel_strands(const struct search *search, int8_t *columns)
{
    for (int i = 0; i < search->strand_count; i++) {
        for (int later = i + 1; later < search->strand_count; later++) {
            int8_t column = columns[i];

            if (search->strands[i].upper_net == search->strands[later].upper_net &&
                search->strands[i].lower_net == search->strands[later].lower_net &&
                columns[later] < column) {
                columns[i] = columns[later];
                columns[later] = column;
            }
        }
    }
}

/* The nets that only lead from one part to the next. */
static void find_series_nets(const struct layout *layout, const struct circuit *circuit,
                             const struct place *above[], const struct place *below[])
{
    int parts_above[CIRCUIT_NETS_MAX] = {0};
    int parts_below[CIRCUIT_NETS_MAX] = {0};

    for (const struct place *place = layout->places; place < layout->places + circuit->part_count;
         place++) {
        above[place->lower_net] = below[place->upper_net] = place;
        parts_above[place->lower_net]++;
        parts_below[place->upper_net]++;
    }
    for (size_t net = 0; net < circuit->net_count; net++) {
        if (!is_drawn_as_line(net) || parts_above[net] != 1 || parts_below[net] != 1) {
            above[net] = below[net] = NULL;
        }
    }
}

static int elder_on(const struct search *search, uint8_t net)
{
    for (int i = search->strand_count - 1; i >= 0; i--) {
        if (search->strands[i].upper_net == net || search->strands[i].lower_net == net) {
            return i;
        }
    }
    return search->strand_count;
}

void choose_columns(struct layout *layout, const struct circuit *circuit)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(SEED);
    struct search search = {layout->levels, circuit->net_count, .dice = dice};
    const struct place *above[CIRCUIT_NETS_MAX] = {0};
    const struct place *below[CIRCUIT_NETS_MAX] = {0};
    int strand_of[CIRCUIT_PARTS_MAX] = {0};

    find_series_nets(layout, circuit, above, below);
    for (size_t i = 0; i < circuit->part_count; i++) {
        const struct place *first = &layout->places[i];

        if (!is_wired(&circuit->parts[i]) || above[first->upper_net] != NULL) {
            continue;
        }
        for (const struct place *place = first; place != NULL; place = below[place->lower_net]) {
            strand_of[place - layout->places] = search.strand_count;
            search.strands[search.strand_count] = (struct strand){
                first->upper_net, place->lower_net, elder_on(&search, first->upper_net)};
        }
        search.strand_count++;
    }
    struct arrangement best = arrange(&search);

    sort_parallel_strands(&search, best.columns);
    for (size_t i = 0; i < circuit->part_count; i++) {
        layout->places[i].column = (uint8_t)best.columns[strand_of[i]];
    }
    layout->column_count = (uint8_t)best.column_count;
}
