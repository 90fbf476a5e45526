"""Shares packs out over an order's lines. Only lines that accept the same pack make this hard."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

Options: TypeAlias = Mapping[int, int]
"""For each line that accepts a pack, by index: how much of that line the pack fills."""

# Exact sharing is bin packing. Past this many states the search gives up, which leaves the order incomplete.
_MOST_STATES = 50_000


def allot(quantities: Sequence[int], packs: Sequence[Options]) -> list[int | None]:
    """For each pack, its line, or None if it fits in none. Earlier packs come first, and no line is overfilled."""
    room = list(quantities)
    lines: list[int | None] = [None] * len(packs)
    takers: dict[int, int] = defaultdict(int)
    for options in packs:
        for line in options:
            takers[line] += 1
    for index in sorted(range(len(packs)), key=lambda index: len(packs[index])):
        fitting = [line for line, amount in packs[index].items() if amount <= room[line]]
        if fitting:
            line = lines[index] = min(fitting, key=takers.__getitem__)
            room[line] -= packs[index][line]

    for group in _rival_groups(packs):
        if any(lines[index] is None for index in group) and (exact := _search(quantities, [packs[i] for i in group])):
            for index, line in zip(group, exact, strict=True):
                lines[index] = line
    return lines


def _rival_groups(packs: Sequence[Options]) -> list[list[int]]:
    """The packs of each set of lines that compete for packs."""
    rivals: dict[int, frozenset[int]] = {}
    for shared in {frozenset(options) for options in packs if len(options) > 1}:
        joined = shared.union(*(rivals.get(line, ()) for line in shared))
        rivals.update(dict.fromkeys(joined, joined))
    groups = defaultdict(list)
    for index, options in enumerate(packs):
        if lines := rivals.get(next(iter(options), -1)):
            groups[lines].append(index)
    return list(groups.values())


def _search(quantities: Sequence[int], packs: Sequence[Options]) -> tuple[int, ...] | None:
    """A line for every pack, leaving the least room."""
    lines = sorted({line for options in packs for line in options})
    states: dict[tuple[int, ...], tuple[int, ...]] = {tuple(quantities[line] for line in lines): ()}
    visited = 0
    for options in packs:
        states = {
            (*room[:place], room[place] - options[line], *room[place + 1 :]): (*chosen, line)
            for room, chosen in states.items()
            for place, line in enumerate(lines)
            if line in options and options[line] <= room[place]
        }
        visited += len(states)
        if not states or visited > _MOST_STATES:
            return None
    return states[min(states, key=sum)]
