"""Keeps the user's keys from code that has no use for them, such as a downloaded game."""

import re
from collections.abc import Mapping

_CREDENTIAL = re.compile("(^|_)(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS)(_|$)")


def without_credentials(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if not _CREDENTIAL.search(name)}
