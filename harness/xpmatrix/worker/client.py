"""A backend as the engine sees it, wherever it runs."""

import functools
from typing import Any

from xpmatrix.backends.base import Backend
from xpmatrix.model import Death, HarnessError, Outcome, Refusal, Traits
from xpmatrix.model.dissection import Parties
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion
from xpmatrix.worker import service
from xpmatrix.worker.launch import Describe, Launch, launch
from xpmatrix.worker.process import ChildProcess, LaunchError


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
        return service.handle(self._backend, message)

    def renew(self) -> None:
        pass

    def close(self) -> None:
        pass


class Worker:
    def __init__(
        self, channel: ChildProcess | InProcess, distributions: tuple[str, ...] = ()
    ) -> None:
        self._channel = channel
        self._calls_served = 0
        self.unconfirmed: set[str] = set()
        """How calls of the current cell died that a fresh process then answered."""
        traits = channel.request(Describe(distributions))
        if not isinstance(traits, Traits):
            channel.close()
            failure = traits if isinstance(traits, HarnessError) else HarnessError(str(traits))
            raise LaunchError.of(failure)
        self.traits = traits

    @property
    def restarts_cheaply(self) -> bool:
        """Whether a fresh process costs only a fork."""
        return self._channel.forks

    def begin_cell(self) -> None:
        self.unconfirmed.clear()
        if self._calls_served >= self.traits.calls_per_process:
            self._channel.renew()
            self._calls_served = 0

    def run(
        self,
        program: Program,
        variant: str = "",
        opinion: Opinion | None = None,
        patience: float = 1,
    ) -> Outcome:
        request = service.Execute(program, variant, opinion)
        outcome: Outcome = self._channel.request(request, min(patience, 1))
        # A call that was refused before it ran leaves nothing behind.
        self._calls_served += not isinstance(outcome, Refusal) or outcome.stage == "run"
        if isinstance(outcome, Death):
            # An earlier call may have done the damage, so only a second death counts.
            first, outcome = outcome, self._channel.request(request, patience)
            if not isinstance(outcome, Death):
                self.unconfirmed.add(first.reason)
        return outcome

    @functools.cached_property
    def parties(self) -> Parties:
        parties: Parties = self._channel.request(service.NameParties())
        return parties

    def experiment(self, request: service.Experiment, patience: float = 1) -> Any:
        """The reply, or a `Death`."""
        if self._calls_served >= self.traits.calls_per_process:
            # The account must not rest on what earlier calls left behind.
            self._channel.renew()
        reply = self._channel.request(request, patience)
        self._calls_served += 1
        if isinstance(reply, HarnessError):
            raise RuntimeError(reply.traceback)
        return reply

    def close(self) -> None:
        self._channel.close()
