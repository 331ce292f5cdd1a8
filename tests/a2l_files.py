"""Reads an A2L file as blocks of words, enough to find a value by its name."""
import re
from dataclasses import dataclass, field


@dataclass
class Block:
    kind: str
    words: list = field(default_factory=list)
    blocks: list = field(default_factory=list)

    def all(self, kind):
        """Those of that kind, at any depth."""
        return [found for block in self.blocks
                for found in ([block] if block.kind == kind else []) + block.all(kind)]

    def named(self, kind):
        found = {block.words[0]: block for block in self.all(kind)}
        assert len(found) == len(self.all(kind)), f"two {kind} blocks share a name"
        return found

    def after(self, keyword):
        return self.words[self.words.index(keyword) + 1]


def read_a2l(text):
    assert text.isascii()
    words = iter(re.findall(r'"[^"\\\n]*"|\S+', text))
    open_blocks = [Block("file")]
    for word in words:
        if word == "/begin":
            open_blocks.append(Block(next(words)))
            open_blocks[-2].blocks.append(open_blocks[-1])
        elif word == "/end":
            assert open_blocks.pop().kind == next(words)
        else:
            open_blocks[-1].words.append(word)
    [file] = open_blocks
    return file


def addresses(a2l):
    return {**{name: int(block.after("ECU_ADDRESS"), 0)
               for name, block in a2l.named("MEASUREMENT").items()},
            **{name: int(block.after("VALUE"), 0)
               for name, block in a2l.named("CHARACTERISTIC").items()}}
