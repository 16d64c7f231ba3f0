"""The environment variables that a coding agent is given. A name may hold `*`."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

_PATHS = ("HOME", "USER", "LOGNAME", "PATH", "SHELL", "TMPDIR", "LD_LIBRARY_PATH", "XDG_*")
# The shims of Node's version managers find the program through these.
_INSTALLS = ("NVM_DIR", "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR")
_KEYRING = ("DBUS_SESSION_BUS_ADDRESS",)
_LOCALE = ("LANG", "LANGUAGE", "LC_*", "TZ")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS")
_COMMON = (
    *(*_PATHS, *_INSTALLS, *_KEYRING, *_LOCALE, *_CERTIFICATES, "DO_NOT_TRACK"),
    *(*_PROXIES, *map(str.lower, _PROXIES)),
)
# No pattern passes these on. CLAUDECODE only says that the run was started from Claude Code.
_WITHHELD = ("ARC_API_KEY", "RAY_AUTH_TOKEN", "CLAUDECODE")


def select(environment: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    """Return what any program needs, and the variables with these names."""
    wanted = (*_COMMON, *names)
    return {
        name: value
        for name, value in environment.items()
        if name not in _WITHHELD and any(fnmatchcase(name, pattern) for pattern in wanted)
    }
