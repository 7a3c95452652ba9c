"""Instructions for Push. Some wordings and some colour-kind pairs are held out of training."""

import re
from typing import Literal, NamedTuple

import numpy as np

COLOURS = ("red", "yellow", "green", "blue", "purple", "white")
NOUNS = {
    "habitat": ("habitat", "habitat dome", "crew quarters", "living module", "shelter"),
    "solar_array": ("solar array", "solar panel", "panel", "power array", "photovoltaic wing"),
    "antenna": ("antenna", "radio mast", "dish antenna", "relay tower", "transmitter"),
    "tank": ("tank", "fuel tank", "storage tank", "propellant vessel", "gas cylinder"),
    "lander": ("lander", "lunar lander", "landing craft", "descent stage", "spacecraft"),
    "boulder": ("boulder", "rock", "big rock", "large boulder", "stone"),
}
"""The nouns for each kind of landmark. The last noun of each is held out."""
KINDS = tuple(NOUNS)

Split = Literal["training", "held_out"]


class Name(NamedTuple):
    colour: str
    kind: str


HELD_OUT = frozenset(map(Name, COLOURS, ("tank", "habitat", "lander", "boulder", *KINDS[1:3])))
"""The held-out pairs. Each colour and each kind appears in exactly one."""


class Grammar(NamedTuple):
    frames: tuple[str, ...]
    verbs: tuple[str, ...]
    loads: tuple[str, ...]
    phrases: tuple[str, ...]


GRAMMARS = {
    "training": Grammar(
        frames=(
            "{verb} the {load} to {place}",
            "{verb} the {load} over to {place}",
            "please {verb} the {load} up to {place}",
            "{verb} the {load} until it is next to {place}",
            "find {place} and {verb} the {load} there",
            "{place} needs the {load}, so {verb} it there",
            "can you {verb} the {load} towards {place}",
            "your goal is {place}: {verb} the {load} to it",
            "rover, {verb} that {load} right beside {place}",
            "the {load} belongs at {place}, so {verb} it over",
        ),
        verbs=("push", "move", "shove", "bring", "take", "slide", "get", "deliver"),
        loads=("crate", "box", "cargo", "cargo crate", "supply box"),
        phrases=("the {colour} {noun}", "the {noun} that is {colour}", "the {noun} painted {colour}"),
    ),
    "held_out": Grammar(
        frames=(
            "we want the {load} near {place}; {verb} it across",
            "head for {place} and {verb} the {load} ahead of you",
            "would you kindly {verb} this {load} as far as {place}",
            "destination: {place}. {verb} the {load} all the way",
            "once you spot {place}, {verb} our {load} alongside",
        ),
        verbs=("nudge", "bulldoze", "shunt", "transport"),
        loads=("container", "payload", "package"),
        phrases=("that {colour} {noun}", "the {colour}-coloured {noun}", "the {noun} in {colour}"),
    ),
}  # fmt: skip


def compose(name: Name, wordings: Split, rng: np.random.Generator) -> str:
    """Return a random instruction to push the crate to the named landmark."""
    nouns = NOUNS[name.kind][: -1 if wordings == "training" else None]
    frame, verb, load, phrase, noun = (
        words[rng.integers(len(words))] for words in (*GRAMMARS[wordings], nouns)
    )
    return frame.format(verb=verb, load=load, place=phrase.format(colour=name.colour, noun=noun))


def referent(instruction: str) -> Name | None:
    """Return the landmark that a sentence names, or None without exactly one colour and kind."""
    colours = [colour for colour in COLOURS if re.search(rf"\b{colour}\b", instruction)]
    kinds = [kind for kind in KINDS if re.search(rf"\b({'|'.join(NOUNS[kind])})\b", instruction)]
    return Name(*colours, *kinds) if len(colours) == len(kinds) == 1 else None


def draw_names(count: int, pairs: Split, rng: np.random.Generator) -> tuple[list[Name], int]:
    """Sample distinct landmark names, and return them with the index of the target.

    Each name shares its colour or its kind with another. If `pairs` is "training", no name is held
    out and each is equally likely to be the target. Otherwise the target is a held-out pair.
    """
    while True:
        colours, kinds = rng.permutation(COLOURS).tolist(), rng.permutation(KINDS).tolist()
        first = int(rng.integers(2))
        names = [Name(colours[k // 2], kinds[(k + 1) // 2]) for k in range(first, first + count)]
        names = [names[k] for k in rng.permutation(count)]
        target = int(rng.integers(count))
        if HELD_OUT.isdisjoint(names) if pairs == "training" else names[target] in HELD_OUT:
            return names, target
