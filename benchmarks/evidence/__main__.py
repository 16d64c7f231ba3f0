"""Plays a round's kept actions back on the real worlds, and prints its tables."""

import argparse
import tempfile
from pathlib import Path

from arc_common.errors import BadInput
from arc_common.files import read_text
from benchmarks.evidence.games import SETS, write_games
from benchmarks.evidence.playback import play_back
from benchmarks.evidence.plays import Play, plays_of
from benchmarks.evidence.tables import print_suite
from scoring.grouping import grouped

_MOST_BYTES = 2_000_000


def keep(experiment: Path, round_name: str, file: Path) -> None:
    plays = plays_of(experiment, round_name)
    lines = "".join(f"{play.model_dump_json(exclude_defaults=True)}\n" for play in plays).encode()
    if len(lines) >= _MOST_BYTES:
        raise BadInput(f"the plays take {len(lines):,} bytes, which is too much to keep")
    file.write_bytes(lines)


def main(given: argparse.Namespace, scratch: Path) -> None:
    games = (given.games or scratch).resolve() / given.round
    file = given.plays or Path(__file__).with_name(f"{given.round}.jsonl")
    if given.keep:
        keep(given.keep, given.round, file)
    # JSON may hold other line separators than the newline.
    lines = [] if given.prepare else read_text(file).strip().split("\n")
    write_games(given.round, given.puzzles, games)
    for suite, plays in grouped(map(Play.model_validate_json, lines), lambda p: p.suite).items():
        print_suite(suite, *play_back(plays, games / suite, scratch / suite))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
    parser.add_argument("puzzles", type=Path, help="PushWorld's folder benchmark/puzzles")
    parser.add_argument("--round", choices=SETS, default="final")
    parser.add_argument("--keep", type=Path, metavar="EXPERIMENT", help="first keep its plays")
    parser.add_argument("--plays", type=Path, metavar="FILE", help="by default ROUND.jsonl here")
    parser.add_argument("--games", type=Path, metavar="DIR", help="where the games are written")
    parser.add_argument("--prepare", action="store_true", help="only write the games")
    arguments = parser.parse_args()
    if arguments.prepare and not arguments.games:
        parser.error("--prepare needs --games")
    with tempfile.TemporaryDirectory() as folder:
        try:
            main(arguments, Path(folder))
        except BadInput as error:
            parser.exit(2, f"error: {error}\n")
