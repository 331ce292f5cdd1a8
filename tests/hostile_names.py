"""Names that would break out of a file that quotes them badly."""
import random

PIECES = ['"', '""', "'", "\u201c", "\u201d", "\u201e", "#", ";", ",", "<", ">", "!", "\\", "%s",
          "&", "]", "[map]", " and ", " over ", " for ", " ", "\t", "\x1b[2J", "\u00e9", "\u2028",
          "$(x)", "0x100", "."]


def hostile_names(seed, count, more_pieces=()):
    """They all differ, and start and end with no space."""
    choose = random.Random(seed)
    pieces = PIECES + list(more_pieces)
    return [f"{choose.choice(['', 'Wire ', PIECES[0], PIECES[3]])}n{number}"
            f"{'x'.join(choose.choices(pieces, k=choose.randint(1, 4)))}".strip()
            for number in range(count)]
