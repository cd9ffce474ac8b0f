"""Conditions on the features of a case: what dialect rules, triggers and baselines are written in."""

from collections.abc import Iterable
from dataclasses import dataclass

from xcheck.spec.vocabulary import CATEGORIES, VOCABULARY, Features, in_order, known_feature


@dataclass(frozen=True)
class Condition:
    """Holds when a case has a feature of every term. In writing, `|` separates a term's features: `reduce=max|min`."""

    terms: tuple[Features, ...] = ()

    @classmethod
    def parse(cls, terms: Iterable[str]) -> "Condition":
        return cls.of(map(_parse_term, terms))

    @classmethod
    def of(cls, terms: Iterable[Features]) -> "Condition":
        by_first = {tuple(in_order(term)): term for term in terms}
        firsts = in_order({names[0] for names in by_first})
        return cls(tuple(by_first[names] for names in sorted(by_first, key=lambda names: firsts.index(names[0]))))

    def holds(self, features: Features) -> bool:
        return not any(map(features.isdisjoint, self.terms))

    def written(self) -> list[str]:
        return ["|".join(_shorten(in_order(term))) for term in self.terms]

    def in_words(self) -> str:
        terms = (_shorten([VOCABULARY[name].words for name in in_order(term)]) for term in self.terms)
        return ", ".join(map(" or ".join, terms)) or "any input"


def _parse_term(text: str) -> Features:
    names = [name.strip() for name in text.split("|")]
    category = names[0].partition("=")[0]
    if category in CATEGORIES:
        names = [name if "=" in name or name in VOCABULARY else f"{category}={name}" for name in names]
    return frozenset(map(known_feature, names))


def _shorten(names: list[str]) -> list[str]:
    prefix = names[0].partition("=")[0] + "="
    return [names[0], *(name.removeprefix(prefix) for name in names[1:])]
