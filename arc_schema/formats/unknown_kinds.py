"""Tells the user about the records that a reader passed over."""

from collections import Counter
from pathlib import Path

import structlog


def warn_of_unknown_kinds(path: Path, kinds: Counter[str]) -> None:
    if not (total := kinds.total()):
        return
    named = ", ".join(f"{kind[:40]!r} ({count:,})" for kind, count in kinds.most_common(5))
    structlog.get_logger().warning(
        f"{path}: passed over {total:,} record{'s' * (total != 1)} of a kind that arc-schema "
        f"does not read: {named}{' and others' * (len(kinds) > 5)}"
    )
