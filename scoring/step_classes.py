"""The classes that actions are split into. They stand apart so that `score` loads no perception."""

from typing import Literal, get_args

StepClass = Literal["path", "probe", "undone", "missed"]
STEP_CLASSES: tuple[StepClass, ...] = get_args(StepClass)
