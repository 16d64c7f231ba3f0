"""How often a difference's interval holds the truth: python -m benchmarks.intervals"""

from tests.kit.simulated_arms import SCENARIOS, coverage

GAMES, EXPERIMENTS = (3, 8, 25), 1000


def main() -> None:
    print("| Simulated arms |", *(f"{games} games |" for games in GAMES))
    for name, scenario in SCENARIOS.items():
        shares = (coverage(scenario, games, EXPERIMENTS) for games in GAMES)
        print(f"| {name} |", *(f"{share:.1%} |" for share in shares), flush=True)


if __name__ == "__main__":
    main()
