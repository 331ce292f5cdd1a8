#include "views/signal_guesses.h"

#include <stdio.h>
#include <string.h>

#include "base/escape.h"
#include "setup/map/guess.h"

char *guess_source(struct dbc_place place)
{
    return place.message == NULL
               ? g_strdup(place.signal->name)
               : g_strdup_printf("%s.%s", place.message->name, place.signal->name);
}

json_t *guess_json(const char *input_name, struct dbc_place place)
{
    g_autofree char *from = guess_source(place);

    return json_pack("{sssososo}", "type", "guess", "name", json_text(input_name), "source",
                     json_text(from), "unit", json_text(place.signal->unit));
}

static void print_guess(enum input input, const struct guess *guess, size_t rank, bool as_json)
{
    const char *name = builtin_inputs[input].name;
    g_autofree char *from = guess_source(guess->place);

    if (as_json) {
        print_json_line(stdout, guess_json(name, guess->place));
    } else {
        printf_for_terminal(stdout, "  %-16s %-52s %2d-bit %s%s%s\n", rank == 0 ? name : "", from,
                            guess->place.signal->layout.length_bits, guess->place.signal->unit,
                            guess->needs_unit ? " (a map must state its unit)" : "",
                            guess->by_unit_only ? " (by its unit alone)" : "");
    }
}

/* Quoted where a shell would otherwise read more into it. */
static void print_option(const char *option, const char *value)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=./";
    g_autofree char *quoted = g_shell_quote(value);

    printf_for_terminal(stdout, " %s %s", option, value[strspn(value, plain)] ? quoted : value);
}

static void print_all(const char *option, struct text_list values)
{
    for (size_t i = 0; i < values.count; i++) {
        print_option(option, values.items[i]);
    }
}

/* The main inputs are enough, and the others often need a map to translate them. */
static void print_options(const struct binding_request *request,
                          const struct guess best[INPUTS_MAX])
{
    fputs("\nOptions to paste, once \"fanecu decode\" shows that they are right:\n ", stdout);
    print_all("--dbc", request->dbc_files);
    print_all("--map", (struct text_list){&request->map, request->map != NULL});
    print_all("--input", request->inputs);
    for (enum input input = 0; input < builtin_input_count; input++) {
        if (builtin_inputs[input].role == INPUT_IS_MAIN && best[input].score > 0 &&
            !best[input].needs_unit && !best[input].by_unit_only) {
            g_autofree char *from = guess_source(best[input].place);
            g_autofree char *value = g_strdup_printf("%s=%s", builtin_inputs[input].name, from);

            print_option("--input", value);
        }
    }
    putchar('\n');
}

static void print_advice(const struct setup *setup, const struct binding_request *request,
                         const struct guess best[INPUTS_MAX])
{
    const struct embedded *map = guess_map(&setup->node.profile, &setup->bindings.dbcs);
    const struct guess *coolant = &best[INPUT_COOLANT_TEMP];

    puts("\nAdd a log to this command, and it checks them against it and prints a whole map.");
    if (coolant->score == 0 || coolant->by_unit_only) {
        puts("\nNo signal looks like the coolant temperature. Find it with \"fanecu decode\", or\n"
             "hold it constant with --input CoolantTemp=90.");
    } else {
        print_options(request, best);
    }
    if (coolant->needs_unit) {
        printf_for_terminal(
            stdout,
            "\nAlso save these lines, with the right unit, as car.ini, and add --map car.ini:\n"
            "  [CoolantTemp]\n  from = %s.%s\n  unit = degC\n",
            coolant->place.message->name, coolant->place.signal->name);
    }
    if (map != NULL) {
        printf("\nOr use the built-in map that fits: --map %s\n", embedded_name(map).text);
    }
}

void print_guesses(const struct setup *setup, const struct binding_request *request, bool as_json)
{
    struct guess best[INPUTS_MAX] = {0};

    fputs(as_json ? "" : "Likely signals, by name and unit:\n", stdout);
    for (enum input input = 0; input < builtin_input_count; input++) {
        g_autoptr(GArray) guesses = guess_signals(&setup->bindings.dbcs, input);

        for (size_t rank = 0; setup->node.feeds[input].source == SOURCE_NONE &&
                              rank < MIN(guesses->len, GUESSES_SHOWN);
             rank++) {
            best[input] = g_array_index(guesses, struct guess, 0);
            print_guess(input, &g_array_index(guesses, struct guess, rank), rank, as_json);
        }
    }
    if (!as_json) {
        print_advice(setup, request, best);
    }
}
