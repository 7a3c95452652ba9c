"""A tree of settings that may hold distributions, and knows where each key was written."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any, TypeVar

from pydantic import ValidationError

from moonyard.config import distributions, yamltext
from moonyard.config.distributions import Distribution, is_distribution
from moonyard.config.model import TRUSTED, Config, explain
from moonyard.config.values import Keys, SizeLimit, plain
from moonyard.errors import MoonyardError, shown
from moonyard.seed import Seed

Model = TypeVar("Model", bound=Config)
Pick = Callable[[Keys, Distribution], Any]
MAX_COMBINATIONS = 256


@dataclass(frozen=True)
class Document:
    source: str
    """The file's name, or another label for the source in error messages."""
    tree: Mapping[str, Any] = field(default_factory=dict)
    places: Mapping[str, str] = field(default_factory=dict)
    """The location, such as `file:line`, at which each dotted key was last set."""

    @classmethod
    def parse(cls, text: str | bytes, source: str, verbatim: bool = False) -> "Document":
        """Parse YAML text.

        `verbatim` keeps each value as text for its model to convert. It does not support
        distributions.
        """
        tree, places = yamltext.parse(text, source, verbatim)
        if not isinstance(tree, dict):
            found = "is empty" if tree is None else "is not a set of keys"
            raise MoonyardError(f"{source}: {found}. Write `key: value` lines.")
        return cls(source, tree if verbatim else plain(tree, (), source, SizeLimit()), places)

    def overlaid(self, newer: "Document") -> "Document":
        """Return this document with the keys of `newer` merged over it."""
        return Document(
            newer.source, _merge(self.tree, newer.tree), {**self.places, **newer.places}
        )

    def overridden(self, overrides: Mapping[str, Any], place: str = "overrides") -> "Document":
        """Return a copy of this document with values set by dotted key."""
        if not isinstance(overrides, Mapping):
            raise MoonyardError(
                f"{place}: should map dotted keys to values, not {shown(overrides)}."
            )
        tree, places, size_limit = self.tree, dict(self.places), SizeLimit()
        for key, value in overrides.items():
            keys = tuple(str(key).split("."))
            branch = plain(value, keys, place, size_limit)
            places |= dict.fromkeys(_keys(branch, str(key)), place)
            for name in reversed(keys):
                branch = {name: branch}
            tree = _merge(tree, branch)
        return Document(self.source, tree, places)

    def branch(self, key: str, tree: Mapping[str, Any]) -> "Document":
        """Return the subtree at `key` as a document whose errors name the full key and line."""
        inner = (at for name, value in tree.items() for at in _keys(value, name))
        places = {at: self.places.get(f"{key}.{at}") for at in inner}
        named = {at: f"{place}: {key}" for at, place in places.items() if place}
        return Document(self.source, tree, named)

    def error(self, key: str, reason: str) -> MoonyardError:
        """Return an error that names where `key`, or the nearest key to it, was set."""
        inside = (place for name, place in self.places.items() if name.startswith(f"{key}."))
        place, outer = self.places.get(key) or next(inside, None), key
        while place is None and "." in outer:
            outer = outer.rpartition(".")[0]
            place = self.places.get(outer)
        return MoonyardError(": ".join(filter(None, (place or self.source, key, reason))))

    def validate(self, model: type[Model], tree: Any, section: str = "", note: str = "") -> Model:
        """Validate `tree` as a `model`. The tree is at `section`, and holds no distributions."""
        try:
            return model.model_validate(tree, context=TRUSTED)
        except ValidationError as error:
            key, reason = explain(error)
            raise self.error(".".join(filter(None, (section, key))), reason + note) from None

    def check(self, model: type[Config], section: str = "") -> None:
        """Raise now if any sample would be invalid, by validating each distribution's extremes."""
        found: dict[Keys, Distribution] = {}
        tree, root = (self.tree.get(section, {}), (section,)) if section else (self.tree, ())
        middle = self._fill(tree, root, lambda at, d: found.setdefault(at, d).quantile(0.5))
        usual = self.validate(model, middle, section)
        read = {name: value for name, value in usual if name in middle}
        for keys, distribution in found.items():
            note = f" Its {distribution.kind} distribution can draw that: narrow it."
            for extreme in distribution.extremes():
                candidate_tree = _replaced(middle, read, keys[len(root) :], extreme)
                self.validate(model, candidate_tree, section, note)

    def distributions(self) -> dict[str, Distribution]:
        """Return the document's distributions by dotted key."""
        found: dict[str, Distribution] = {}
        self._fill(self.tree, (), lambda keys, one: found.setdefault(".".join(keys), one))
        return found

    def draw(self, seed: Seed) -> tuple[dict[str, Any], dict[str, Any]]:
        """Sample every distribution, and return the filled tree and the samples by dotted key."""
        drawn = {}

        def pick(keys: Keys, distribution: Distribution) -> Any:
            key = ".".join(keys)
            drawn[key] = distribution.quantile(seed.child("parameters", key).rng().random())
            return drawn[key]

        return self._fill(self.tree, (), pick), drawn

    def extreme_draws(self, crossed: Collection[str]) -> Iterator[dict[str, Any]]:
        """Yield sets of values, by dotted key, that represent all possible samples.

        The medians come first. Then every pair of distributions is tried with each pair of their
        bounds. Last, the distributions that set a `crossed` key are tried with every combination of
        their bounds, up to MAX_COMBINATIONS.
        """
        found = self.distributions()
        yield (medians := {key: one.quantile(0.5) for key, one in found.items()})
        ends = {key: one.ends() for key, one in found.items()}
        # Any two indices differ in some bit, which gives each pair opposite bounds. The highest bit
        # is 0 in all indices, which gives them matching bounds.
        for bit, flip in product(range(len(ends).bit_length() + 1), (0, 1)):
            yield {key: ends[key][-((k >> bit & 1) ^ flip)] for k, key in enumerate(ends)}
        keys = [key for key in ends if any(f"{one}.".startswith(f"{key}.") for one in crossed)]
        for values in islice(product(*(ends[key] for key in keys)), MAX_COMBINATIONS):
            yield medians | dict(zip(keys, values, strict=True))

    def filled(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return the tree with each distribution replaced by the value for its dotted key."""
        return dict(self._fill(self.tree, (), lambda keys, _: values[".".join(keys)]))

    def _fill(self, node: Any, keys: Keys, pick: Pick) -> Any:
        """Return a copy of `node` with each distribution replaced by what `pick` returns."""
        if node is None or type(node) in (float, int, str):
            return node
        if isinstance(node, list):
            return [self._fill(item, (*keys, str(k)), pick) for k, item in enumerate(node)]
        if not isinstance(node, Mapping) or (len(keys) == 3 and keys[::2] == ("props", "vary")):
            return node  # `vary` is sampled later, once for each prop
        if not (keys and is_distribution(node)):
            return {name: self._fill(item, (*keys, name), pick) for name, item in node.items()}
        try:
            return pick(keys, distributions.parse(node))
        except ValueError as error:
            raise self.error(".".join(keys), str(error)) from None


def _replaced(node: Any, read: Any, keys: Keys, value: Any) -> Any:
    """Return a tree with one value changed.

    Other sections and lists come from `read`, the validated tree, so that they are validated only
    once. Other groups do not, since their defaults may depend on the value.
    """
    if not keys:
        return value
    name, rest = keys[0], keys[1:]
    if isinstance(node, list):
        k, items = int(name), read if _holds_list(read) else node
        return [*items[:k], _replaced(node[k], None, rest, value), *items[k + 1 :]]
    if isinstance(read, dict):
        return {**read, name: _replaced(node[name], read.get(name), rest, value)}
    known = dict(read) if isinstance(read, Config) else {}
    lists = {key: known[key] for key in node if _holds_list(known.get(key))}
    return {**node, **lists, name: _replaced(node[name], known.get(name), rest, value)}


def _holds_list(read: Any) -> bool:
    """Return whether a validated value is a list of groups, or a group that has such a list."""
    if isinstance(read, Config):
        return any(_holds_list(value) for _, value in read)
    return isinstance(read, tuple) and bool(read) and isinstance(read[0], Config)


def _merge(older: Any, newer: Any) -> Any:
    """Merge two trees key by key. Values, lists and distributions are replaced whole."""
    if not all(isinstance(node, Mapping) and not is_distribution(node) for node in (older, newer)):
        return newer
    return {**older, **{name: _merge(older.get(name), value) for name, value in newer.items()}}


def _keys(node: Any, key: str) -> Iterator[str]:
    yield key
    for name, value in node.items() if isinstance(node, Mapping) else ():
        yield from _keys(value, f"{key}.{name}")
