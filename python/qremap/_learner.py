"""Q-learning in the daemon on a program's own states, actions and costs: see qremap_learner(3)."""

from __future__ import annotations

import json
from typing import Any, Callable, Iterable, Mapping

from . import _c
from ._handle import Handle, Owner

TERMINAL = -1


class LearnerError(Exception):
    """The daemon refused a call, or could not be reached."""


class Learner(Owner):
    """Uses a custom profile, and creates it if need be, with settings like {"discount": 0.9}."""

    def __init__(
        self,
        profile: str,
        actions: int,
        settings: Mapping[str, object] | None = None,
        *,
        socket: _c.Address | None = None,
        timeout: float | None = None,
    ) -> None:
        encoded = json.dumps(dict(settings or {}), allow_nan=False).encode()
        options = _c.options(socket, timeout)
        handle = _c.plain.learner_open(_c.text(profile), _c.integer(actions), encoded, options)
        super().__init__(handle, _c.plain.learner_close)

    def choose(
        self, state: int, allowed: Iterable[int] | None = None, *, explore: float = 0
    ) -> int:
        """The cheapest allowed action, or with probability `explore` a random one."""
        state, actions = _c.integer(state, "q"), action_list(allowed)
        return self._handle.call(checked, _c.plain.learner_choose, state, *actions, explore)

    def learn(
        self,
        state: int,
        action: int,
        cost: float,
        next_state: int | None,
        allowed: Iterable[int] | None = None,
    ) -> bool:
        """Teaches one transition. Returns whether it truncated the table.

        `next_state` is None for the absorbing state, and `allowed` lists its actions.
        """
        if next_state == TERMINAL:
            raise ValueError("next_state must not be negative; None is the absorbing state")
        after = TERMINAL if next_state is None else _c.integer(next_state, "q")
        transition = _c.integer(state, "q"), _c.integer(action), cost, after
        actions = action_list(allowed)
        return bool(self._handle.call(checked, _c.plain.learner_learn, *transition, *actions))

    def close(self) -> bool:
        """Returns whether the daemon confirmed that everything is on disk."""
        return self._handle.close(_c.plain.learner_close)

    def __enter__(self) -> Learner:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def checked(handle: Handle | None, function: Callable[..., int], *arguments: object) -> int:
    """The call and its error in one, since another thread's call would replace the error."""
    result = function(handle, *arguments)
    if result >= 0:
        return result
    error = _c.plain.learner_error(handle)
    if not handle:
        raise LearnerError("the learner is closed, or was opened before a fork")
    raise LearnerError((error or b"the call failed").decode(errors="replace"))


def action_list(allowed: Iterable[int] | None) -> tuple[Any, int]:
    if allowed is None:
        return None, 0
    actions = _c.vector("i", allowed)
    return actions.tobytes(), len(actions)
