"""A backend as the engine sees it, wherever it runs."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from xpmatrix.backends.base import Backend
from xpmatrix.model import Death, HarnessError, Outcome, Refusal, Traits
from xpmatrix.model.dissection import Parties
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion
from xpmatrix.worker import service
from xpmatrix.worker.launch import Describe, Launch, launch
from xpmatrix.worker.process import ChildProcess, LaunchError
from xpmatrix.worker.state import Leaky, allow_more_descriptors, watching
from xpmatrix.worker.trail import History, Trail


class InProcess:
    """No child, so a debugger can step into the backend, and a crash ends the run."""

    forks = False

    def __init__(self, backend: Backend | Launch) -> None:
        loaded = backend
        if isinstance(backend, Launch):
            loaded = service.outcome_of(lambda: launch(backend))
        if not isinstance(loaded, Backend):
            raise LaunchError.of(loaded)  # type: ignore[arg-type]
        self._backend = loaded

    def request(self, message: Any, patience: float = 1) -> Any:
        return watching(lambda: service.handle(self._backend, message))

    def renew(self) -> None:
        allow_more_descriptors()

    def close(self) -> None:
        pass


class Worker:
    def __init__(
        self, channel: ChildProcess | InProcess, distributions: tuple[str, ...] = ()
    ) -> None:
        self._channel = channel
        self._calls_served = 0
        self.history = History()
        """Of the current process. The next one gets another."""
        self.trail = Trail()
        self.leak: Leaky | None = None
        """What the last request left behind."""
        traits = self._request(Describe(distributions))
        if not isinstance(traits, Traits):
            channel.close()
            if isinstance(traits, Death):
                raise LaunchError(f"{traits} when asked for its version and its default dtypes")
            failure = traits if isinstance(traits, HarnessError) else HarnessError(str(traits))
            raise LaunchError.of(failure)
        self.traits = traits

    @property
    def in_process(self) -> bool:
        return isinstance(self._channel, InProcess)

    @property
    def restarts_cheaply(self) -> bool:
        """Whether a fresh process costs only a fork."""
        return self._channel.forks

    def restart(self) -> None:
        """Serve the next request from a fresh process, whatever that costs."""
        self._channel.renew()
        self.history, self._calls_served = History(), 0

    def _restart_if_due(self) -> None:
        if self.restarts_cheaply and self._calls_served >= self.traits.calls_per_process:
            self.restart()

    def begin_cell(self) -> None:
        self._restart_if_due()
        self.trail.inherited = bool(self.history)

    def run(
        self,
        program: Program,
        variant: str = "",
        opinion: Opinion | None = None,
        patience: float = 1,
    ) -> Outcome:
        """A death counts only if a fresh process repeats it. Any other goes to the `trail`."""
        request, history = service.Execute(program, variant, opinion), self.history
        outcome = self.ask(request, min(patience, 1))
        if isinstance(outcome, Death):
            first, outcome = outcome, self.ask(request, patience)
            repeated = isinstance(outcome, Death) and (first.hang or not outcome.hang)
            if not repeated and first not in self.trail.deaths:
                self.trail.deaths[first] = [*history] or [request]
        if leak := self.leak:
            self.trail.changed = dict.fromkeys(leak.changed, request) | self.trail.changed
            self.trail.openers.extend([request] if leak.descriptors else [])
            if leak.short_of_descriptors:
                self.restart()
                outcome = self.ask(request) if isinstance(outcome, Refusal) else outcome
        return outcome

    def ask(self, request: service.Execute, patience: float = 1) -> Outcome:
        """One try."""
        if not self.in_process:
            self.history.add(request)
        self.trail.calls += 1
        outcome: Outcome = self._request(request, patience)
        # A call that was refused before it ran leaves nothing behind.
        ran = outcome.stage == "run" if isinstance(outcome, Refusal) else True
        self._calls_served += ran and not isinstance(outcome, Death)
        return outcome

    @contextlib.contextmanager
    def spare(self) -> Iterator[Callable[[service.Execute], Outcome]]:
        """A fresh process beside the current one, which keeps its caches."""
        assert isinstance(self._channel, ChildProcess)
        spare = self._channel.spare
        try:
            yield lambda request: _unwrapped(spare.request(request))
        finally:
            spare.renew()

    def _request(self, message: Any, patience: float = 1) -> Any:
        reply = self._channel.request(message, patience)
        self.leak = reply if isinstance(reply, Leaky) else None
        if isinstance(reply, Death):
            self.history, self._calls_served = History(), 0
        return _unwrapped(reply)

    @functools.cached_property
    def parties(self) -> Parties:
        parties: Parties = self._request(service.NameParties())
        return parties

    def experiment(
        self, request: service.Experiment, patience: float = 1, *, fresh: bool = True
    ) -> Any:
        """The reply, or a `Death`. If `fresh`, a worker that is due for a new process gets it."""
        if fresh:
            self._restart_if_due()
        reply = self._request(request, patience)
        self._calls_served += 1
        if isinstance(reply, HarnessError):
            raise RuntimeError(reply.traceback)
        return reply

    def close(self) -> None:
        self._channel.close()


def _unwrapped(reply: Any) -> Any:
    return reply.reply if isinstance(reply, Leaky) else reply
