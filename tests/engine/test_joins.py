"""The join rule on seeded random graphs, against a slow and obvious model, under several schedules."""

import itertools
import random
from collections import Counter
from dataclasses import dataclass

import pytest

from bots.scripts import sandbox
from flows.steps import validate
from tests.support.flows import draw, node, tool
from tests.support.offline import Offline, late

SCHEDULES = 3


def random_graph(rng):
    """Each node's exits, as lists of targets. A second exit is taken on the first visit only."""
    names = [f"n{number}" for number in range(rng.randint(4, 10))]
    exits = {}
    for position, name in enumerate(names):
        later = names[position + 1 :]
        exits[name] = [
            rng.sample(later, min(len(later), rng.choice([1, 1, 2, 2, 3]))) if rng.random() < 0.92 else []
        ]
        if position and exits[name][0] and rng.random() < 0.35:
            exits[name].append([rng.choice(names[1:])])
    return exits


def as_flow(exits):
    """Each node calls a tool, which the schedule delays, then writes and speaks, then perhaps branches."""
    nodes, paths = {"start": node("input"), "end": node("output")}, ["start -> n0"]
    for name, (onward, *detour) in exits.items():
        nodes[name] = tool("visit", saveResultAs=f"{name}_visits")
        nodes[f"{name}_set"] = node("setVariable", values={"last": name, name: "{{last}}"})
        nodes[f"{name}_say"] = node("textOutput", text=f"{name} after {{{{{name}}}}}")
        paths.append(f"{name} -> {name}_set -> {name}_say")
        tail = f"{name}_say"
        if detour:
            nodes[f"{name}_if"] = node("condition", variable=f"{name}_visits", operator="equals", value=1)
            paths += [f"{tail} -> {name}_if", f"{name}_if.true -> {detour[0][0]}"]
            tail = f"{name}_if.false"
        paths += [f"{tail} -> {target}" for target in onward]
    return draw(*paths, **nodes)


@dataclass
class Token:
    at: str
    # For each fork that it came through and has not passed again: which passing, and by which edges.
    forks: dict


def modelled_visits(exits):
    """Moves one token at a time, and searches the graph afresh for every question."""

    def can_reach(start, goal, fork):
        seen, pending = set(), [start]
        while pending:
            if (at := pending.pop()) == goal:
                return True
            if at not in seen:
                seen.add(at)
                pending += [t for number, targets in enumerate(exits[at]) for t in targets if at != fork]
        return False

    def parted_at(one, other):
        shared = [
            fork for fork in one.forks if fork in other.forks and not one.forks[fork] & other.forks[fork]
        ]
        return [name for name, _ in sorted(shared, key=lambda fork: fork[1])[-1:]]

    def group_of(token):
        group = [token]
        for member in group:
            group += [
                t
                for t in tokens
                if t.at == token.at and parted_at(member, t) and all(t is not g for g in group)
            ]
        return group

    def is_awaiting(group):
        others = [token for token in tokens if token.at != group[0].at]
        return any(can_reach(o.at, m.at, fork) for m in group for o in others for fork in parted_at(m, o))

    tokens, visits, passings = [Token("n0", {})], Counter(), itertools.count()
    while tokens:
        group = next((group for group in map(group_of, tokens) if not is_awaiting(group)), None)
        if group is None:
            return None
        tokens = [token for token in tokens if all(token is not member for member in group)]
        name, forks = group[0].at, {}
        for fork, edges in (item for member in group for item in member.forks.items() if item[0][0] != name):
            forks[fork] = forks.get(fork, set()) | edges
        visits[name] += 1
        targets, passing = exits[name][-1 if visits[name] == 1 else 0], next(passings)
        for edge, target in enumerate(targets):
            tokens.append(Token(target, forks | {(name, passing): {edge}} if len(targets) > 1 else forks))
    return visits


def run(exits, flow, rng):
    visits = Counter()

    def visit(name):
        def answer(call):
            visits[name] += 1
            return late(visits[name], rng.choice([0, 1, 5, 30]))(call)

        return answer

    session = Offline(flow, {name: visit(name) for name in exits})
    said = session.say("go")
    assert session.status == "ready", session.last.summary
    return visits, said, session.values


@pytest.mark.parametrize("seed", range(8))
def test_joins_fire_as_the_model_says_and_timing_decides_nothing(seed):
    rng, compared, with_loops = random.Random(seed), 0, 0
    for _ in range(120):
        exits = random_graph(rng)
        flow = as_flow(exits)
        if not validate(flow, sandbox).valid:
            continue
        outcomes = [run(exits, flow, rng) for _ in range(SCHEDULES)]
        assert all(outcome == outcomes[0] for outcome in outcomes), exits
        if expected := modelled_visits(exits):
            assert outcomes[0][0] == expected, exits
            compared += 1
            with_loops += max(expected.values()) > 1
    assert compared > 40 and with_loops > 2
