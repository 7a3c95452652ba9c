"""Choosing the objects of a scene, and instructions that each name exactly one of them."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from moonyard.tasks.built_in.push.instructions import Split
from moonyard.tasks.built_in.push_v1.words import ADJECTIVES, GRAMMARS, NOUNS

KINDS, FINISHES = tuple(NOUNS), tuple(ADJECTIVES)
HELD_OUT = ("barrel", "chair", "rocket", "truck")
GROUPS = (0, 1), (2, 3), (4,), (5,), (6,)
"""The objects that stand together."""
SAME_KIND = 0, 1, 0, 2, 3, 3, 4
"""Objects with the same number here are of the same kind. The first such two also share a finish,
so that only their neighbours tell them apart. The other two differ in their finish."""

Form = Literal["kind", "appearance", "kind_and_appearance", "relation"]


class Thing(NamedTuple):
    kind: str
    finish: str
    neighbour: int | None
    """The index of the object that it stands next to."""


def draw_things(kinds: Split, rng: np.random.Generator) -> tuple[list[Thing], int]:
    """Return a scene's objects, and the index of the target, which is equally likely to be any.

    With held-out kinds, the target is the only object of one, and another object is of a second.
    So novelty alone points to the target half of the time.
    """
    count, target = max(SAME_KIND) + 1, int(rng.integers(len(SAME_KIND)))
    chosen = rng.permutation([kind for kind in KINDS if kind not in HELD_OUT])[:count].tolist()
    if kinds == "held_out":
        alone = [index for index, number in enumerate(SAME_KIND) if SAME_KIND.count(number) == 1]
        target, other = rng.permutation(alone)[:2].tolist()
        chosen[SAME_KIND[target]], chosen[SAME_KIND[other]] = rng.permutation(HELD_OUT)[:2].tolist()
    finishes = rng.choice(FINISHES, len(SAME_KIND)).tolist()
    finishes[2], (finishes[4], finishes[5]) = finishes[0], rng.permutation(FINISHES)[:2].tolist()
    neighbours = {k: j for group in GROUPS for k in group for j in group if j != k}
    things = [Thing(chosen[n], finishes[k], neighbours.get(k)) for k, n in enumerate(SAME_KIND)]
    return things, target


def forms(things: Sequence[Thing], index: int) -> list[Form]:
    """Return the ways to name an object that fit no other. A relation is used only if it is needed."""
    own, others = things[index], [*things[:index], *things[index + 1 :]]
    is_unique: dict[Form, bool] = {
        "kind": all(one.kind != own.kind for one in others),
        "appearance": all(one.finish != own.finish for one in others),
        "kind_and_appearance": all(one[:2] != own[:2] for one in others),
    }
    return [form for form, fits in is_unique.items() if fits] or ["relation"]


def compose(
    things: Sequence[Thing], index: int, wordings: Split, rng: np.random.Generator
) -> tuple[str, Form]:
    """Return a random instruction to push the cart to an object, and the way that it names it."""
    own, grammar, end = things[index], GRAMMARS[wordings], -1 if wordings == "training" else None

    def pick(words: Sequence[Any]) -> Any:
        return words[int(rng.integers(len(words)))]

    # An object of a held-out kind is named by its kind alone, so that no known word helps.
    form: Form = "kind" if own.kind in HELD_OUT else pick(forms(things, index))
    place = pick(grammar.things if form == "appearance" else NOUNS[own.kind][:end])
    if "appearance" in form:
        adjective = pick(ADJECTIVES[own.finish][:end])
        place = pick(grammar.appearances).format(adjective=adjective, noun=place)
    if form == "relation":
        assert own.neighbour is not None
        place += f" {pick(grammar.relations)} the {pick(NOUNS[things[own.neighbour].kind][:end])}"
    words = {"verb": pick(grammar.verbs), "cart": pick(grammar.carts), "place": place}
    return pick(grammar.frames).format(**words), form
