"""Makes the mutants: each is one line of one file, changed in one place."""
import re
from dataclasses import dataclass
from pathlib import Path

SWAPS = {
    " < ": " <= ",
    " <= ": " < ",
    " > ": " >= ",
    " >= ": " > ",
    " == ": " != ",
    " != ": " == ",
    " && ": " || ",
    " || ": " && ",
    " + ": " - ",
    " - ": " + ",
    " * ": " / ",
    " / ": " * ",
    " % ": " / ",
    " += ": " -= ",
    " -= ": " += ",
    " |= ": " &= ",
    " &= ": " |= ",
    " ^= ": " |= ",
    " & ": " | ",
    " | ": " & ",
    " ^ ": " | ",
    " << ": " >> ",
    " >> ": " << ",
}
OPERATOR = re.compile("|".join(re.escape(operator) for operator in SWAPS))
BOOLEAN = re.compile(r"\b(true|false)\b")
NEGATION = re.compile(r"[!~](?!=)")
INTEGER = re.compile(r"(?<![\w.])(?<!e-)(0x[0-9A-F]+|\d+)(?=U?\b)(?!\.)")
STATEMENT = re.compile(
    r"^ +(?!return|break|continue)[(*]?[a-z_][\w.>\[\]-]*( [-+|&^]?= |\(|\+\+).*;$"
)
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\])*"|^#include.*?$', re.S | re.M)
# Neither makes any code: an assertion for the compiler, and which element's size is taken.
COMPILE_TIME = re.compile(r"^_Static_assert\(.*?;$|(?<=sizeof )[\w>\[\]-]+\[0\]", re.S | re.M)
INLINE_FUNCTION = re.compile(r"^static inline.*?^}", re.S | re.M)


@dataclass(frozen=True)
class Mutant:
    path: Path
    line_number: int
    line: str

    def source(self):
        lines = self.path.read_text().split("\n")
        lines[self.line_number - 1] = self.line
        return "\n".join(lines)

    @property
    def name(self):
        """Free of line numbers, so that the list of equivalent mutants outlives edits."""
        return f"{self.path.name}: {' '.join(self.line.split())}"


def blank(text):
    return re.sub(r"[^\n]", " ", text)


def code_of(path):
    """The file with spaces for all that is not to be changed. Of a header, only functions are."""
    code = COMMENT_OR_STRING.sub(lambda match: blank(match[0]), path.read_text())
    code = COMPILE_TIME.sub(lambda match: blank(match[0]), code)
    if path.suffix == ".c":
        return code
    kept = blank(code)
    for function in INLINE_FUNCTION.finditer(code):
        kept = kept[: function.start()] + function[0] + kept[function.end() :]
    return kept


def changes_to_c(code, starts_statement):
    """Yields (start, end, replacement)."""
    for match in OPERATOR.finditer(code + " "):
        yield *match.span(), SWAPS[match[0]]
    for match in BOOLEAN.finditer(code):
        yield *match.span(), "false" if match[0] == "true" else "true"
    for match in NEGATION.finditer(code):
        yield *match.span(), ""
    for match in INTEGER.finditer(code):
        value = int(match[0], 0) + 1
        yield *match.span(), f"0x{value:02X}" if "x" in match[0] else str(value)
    if starts_statement and STATEMENT.match(code.rstrip()):
        yield 0, len(code), f"if (0) {code.strip()}"


def c_mutants(path):
    previous = ";"
    for number, (line, code) in enumerate(
        zip(path.read_text().split("\n"), code_of(path).split("\n")), 1
    ):
        for start, end, replacement in changes_to_c(code, previous[-1] in ";{}:"):
            yield Mutant(path, number, line[:start] + replacement + line[end:])
        previous = code.strip() or previous


def profile_mutants(path):
    """Each calibration one up and one down, and each comparison with and without its "="."""
    for number, line in enumerate(path.read_text().split("\n"), 1):
        if match := re.match(r"\w+ *= (\d+) \S+ (manual|assumed)$", line):
            for step in (-1, 1):
                yield Mutant(
                    path,
                    number,
                    line[: match.start(1)] + str(int(match[1]) + step) + line[match.end(1) :],
                )
        for match in re.finditer(r"(?<= [<>])=?(?= )", line):
            yield Mutant(
                path,
                number,
                line[: match.start()] + ("" if match[0] else "=") + line[match.end() :],
            )


def mutants_of(path):
    return list(profile_mutants(path) if path.suffix == ".ini" else c_mutants(path))
