"""The run loop: which branches run now, who may speak, and what happens when a frame finishes."""

import asyncio

from flows.engine.branching import release_joins
from flows.engine.context import Context
from flows.engine.events import Returned
from flows.engine.outcomes import Finish
from flows.engine.record import Visit
from flows.engine.state import Branch, Failure, Frame, Phase, WaitKind
from flows.engine.stepping import conclude, finish, route_failure, take_steps
from flows.engine.turn import Turn
from flows.engine.variables import unmerged_writes

_AT_REST = (Phase.WAITING, Phase.DONE)


class Scheduler:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.running: set[int] = set()
        # From the last `_survey`: every branch that is not inside a child frame, in order.
        self.leaves: list[Context] = []

    async def drive(self) -> Failure | None:
        """Runs until every branch waits or has finished. Returns the failure that stops the run, if any."""
        # Most runs have one branch, which needs no survey.
        if (branch := self._only_branch()) and branch.phase is Phase.READY:
            context = Context(self.turn, self.turn.run.frame, branch, None)
            context.has_the_floor = True
            await take_steps(context)
            if branch is self._only_branch() and branch.phase in _AT_REST:
                return None
        while True:
            ready = self._survey()
            if len(ready) > 1:
                await self._run_side_by_side(ready)
            elif ready:
                # A branch with none beside it needs neither a task nor a survey between its steps.
                await take_steps(ready[0], only_one=len(self.leaves) > 1)
            elif failed := next((leaf for leaf in self.leaves if leaf.branch.failure), None):
                if not self._route_outwards(failed):
                    return failed.branch.failure
            else:
                return None

    def _only_branch(self) -> Branch | None:
        """The run's branch, if it has just one, with nothing inside it or left over from others."""
        branch, *others = self.turn.run.frame.branches
        return None if others or branch.child or branch.order or branch.held else branch

    async def _run_side_by_side(self, ready: list[Context]) -> None:
        """One survey serves all the steps that finish together, so a wide fork costs in proportion."""
        turn, has_news = self.turn, asyncio.Event()

        async def follow(context: Context) -> None:
            await take_steps(context, only_one=True)
            self.running.remove(id(context.branch))
            has_news.set()

        async def store() -> None:
            await turn.ports.checkpoint()

        try:
            async with asyncio.TaskGroup() as tasks:
                while ready or self.running:
                    for context in ready:
                        self.running.add(id(context.branch))
                        tasks.create_task(follow(context))
                    seen = len(turn.record.visits)
                    await has_news.wait()
                    has_news.clear()
                    ready = self._survey()
                    # Nothing finished may be lost, or go unsaid, while another branch's call takes its time.
                    if turn.calls_in_flight and (
                        turn.outbox or any(v.calls for v in turn.record.visits[seen:])
                    ):
                        tasks.create_task(store())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def _survey(self) -> list[Context]:
        """Brings the tree up to date, lets out what may be said, and returns the branches to start."""
        root = self.turn.run.frame
        self._settle(root, None)
        self.leaves = []
        self._pass_the_floor(root, None, True)

        ready: list[Context] = []
        askers: list[Context] = []
        is_quiet = not self.running
        for leaf in self.leaves:
            branch = leaf.branch
            if branch.phase is Phase.READY and id(branch) not in self.running:
                (askers if self._is_about_to_ask(leaf) else ready).append(leaf)
            elif branch.failure or (branch.wait and branch.wait.kind in (WaitKind.REPLY, WaitKind.HANDOFF)):
                is_quiet = False
        return ready or (askers[:1] if is_quiet else [])

    def _is_about_to_ask(self, context: Context) -> bool:
        branch = context.branch
        return branch.signal is None and context.graph.nodes[branch.node].step.asks

    def _settle(self, frame: Frame, parent: Context | None) -> None:
        for branch in frame.branches:
            if branch.child:
                context = Context(self.turn, frame, branch, parent)
                self._settle(branch.child, context)
                if all(inner.phase is Phase.DONE for inner in branch.child.branches):
                    self._return(context, branch.child)
        if len(frame.branches) > 1 or frame.branches[0].phase is Phase.JOINING:
            release_joins(frame, self.turn.graphs[frame.version], self.turn.ports.limits)

    def _return(self, context: Context, child: Frame) -> None:
        self._absorb(context, child)
        results = child.results
        if child.kind == "subFlow" and child.bot not in self.turn.state.finished:
            self.turn.state.finished.append(child.bot)
        if child.kind == "tool" and "end" in results:
            finish(context, Finish(ending=results["end"].ending))
            return
        result = min(results.items(), key=lambda found: (found[0] == "edge", found[1].order))[1]
        context.branch.signal = Returned(result.input, result.unsaid)

    def _absorb(self, context: Context, child: Frame) -> None:
        """Closes a child frame. What it wrote and said becomes its parent's."""
        branch = context.branch
        context.merge(unmerged_writes(child))
        branch.held += [speech for _, inner in child.walk() for speech in inner.held]
        branch.phase, branch.child = Phase.READY, None

    def _pass_the_floor(self, frame: Frame, parent: Context | None, is_free: bool) -> bool:
        """Says what each branch holds, up to the first that is still running. Returns whether none is."""
        for branch in frame.branches:
            if is_free and branch.held:
                for speech in branch.held:
                    self.turn.say(speech)
                branch.held = []
            if branch.phase is Phase.DONE:
                continue
            context = Context(self.turn, frame, branch, parent)
            if branch.child:
                is_free = self._pass_the_floor(branch.child, context, is_free)
                continue
            context.has_the_floor = is_free
            self.leaves.append(context)
            if id(branch) in self.running or (
                branch.phase is Phase.READY and not self._is_about_to_ask(context)
            ):
                is_free = False
        if len(frame.branches) > 1 or frame.branches[0].order:
            self._tidy(frame, parent)
        return is_free

    def _tidy(self, frame: Frame, parent: Context | None) -> None:
        """Drops finished branches. One that is left alone needs no order or variables of its own."""
        needed = [branch for branch in frame.branches if branch.phase is not Phase.DONE or branch.held]
        frame.branches = needed or frame.branches[:1]
        if len(frame.branches) == 1 and not frame.writes and not frame.results:
            branch = frame.branches[0]
            writes, branch.writes, branch.order = branch.writes, {}, []
            for fork in branch.forks:
                fork.order = []
            Context(self.turn, frame, branch, parent).merge({name: w.value for name, w in writes.items()})

    def _route_outwards(self, failed: Context) -> bool:
        """Offers a failure to the steps that its branch runs inside, nearest first."""
        failure = failed.branch.failure
        assert failure is not None
        for context in list(failed.lineage())[1:]:
            outcome = route_failure(context, failure)
            if outcome is not None and context.branch.child:
                self._absorb(context, context.branch.child)
                node = context.graph.nodes[context.branch.node]
                visit = Visit(node.id, context.branch.previous, resumed=True, error=failure)
                conclude(context, node, visit, outcome)
                return True
        return False
