"""Gives each game in a process random draws of its own, which a seed decides."""

import gc
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

type _Generator = random.Random | np.random.RandomState | np.random.Generator
type States = Mapping[_Generator, Any]

# It stands in for the system's entropy. It is apart from the global generators, so that a game
# which seeds those itself gets the numbers that it would get anywhere else.
_entropy = random.Random(0)
_GLOBAL = (_entropy, vars(random)["_inst"], vars(np.random.mtrand)["_rand"])


class Draws:
    """`shared` has the first states of further generators that games have in common."""

    def __init__(self, seed: str, shared: States) -> None:
        _entropy.seed(seed)
        random.seed(_entropy.getrandbits(64))
        np.random.seed(_entropy.getrandbits(32))
        self._states = {**shared, **{generator: _state(generator) for generator in _GLOBAL}}

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A turn that raises, as a refused action does, is not in the log and draws nothing."""
        for generator, state in self._states.items():
            _restore(generator, state)
        yield
        self._states = {generator: _state(generator) for generator in self._states}


def replace_entropy() -> None:
    """From now on, a generator that this process makes without a seed follows the game's."""
    seed = random.Random.seed

    def seed_from_game(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed_from_game  # type: ignore[method-assign]
    vars(random)["seed"] = vars(random)["_inst"].seed
    vars(np.random.bit_generator)["randbits"] = _entropy.getrandbits


def living_generators() -> States:
    """Return the state of each generator that was made since this worker began."""
    kinds = random.Random, np.random.RandomState, np.random.Generator
    found = [each for each in gc.get_objects() if issubclass(type(each), kinds)]
    return {each: _state(each) for each in found if not isinstance(each, random.SystemRandom)}


def _state(generator: _Generator) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    if isinstance(generator, np.random.RandomState):
        return generator.get_state(legacy=False)
    return generator.bit_generator.state


def _restore(generator: _Generator, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    elif isinstance(generator, np.random.RandomState):
        generator.set_state(state)
    else:
        generator.bit_generator.state = state
