"""The `doctor` command."""

from typer import Exit

from arc_schema.cli import options as o


def doctor(
    model: o.Model = None,
    config: o.ConfigFile = None,
    games_dir: o.GamesDir = None,
    mode: o.Mode = None,
    ray_address: o.RayAddress = None,
) -> None:
    """Check games, keys, the sandbox and Ray, at no cost."""
    from arc_schema.runs.doctor import examine
    from arc_schema.runs.playing import configure

    flags = {"model": model, "games_dir": games_dir and str(games_dir), "ray_address": ray_address}
    healthy = True
    for finding in examine(configure(config, flags, mode)):
        print(
            f"{'ok' if finding.ok else 'FAILED':<6} {finding.subject}: {finding.detail}", flush=True
        )
        healthy &= finding.ok
    raise Exit(0 if healthy else 1)
