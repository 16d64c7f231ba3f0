"""The hero changes places with a crate that it walks into."""

from arc_games.generator.runtime.board import CRATE, NOWHERE, BoardRule


class Swap(BoardRule):
    kinds = (CRATE,)
    gives = ("crates", "weight")
    takes = ("crates", "stride")

    def attach(self) -> None:
        self.world.stride = self.stride

    def stride(self, hero: int, direction: int) -> bool:
        board = self.world
        origin = board.values[hero]
        ahead = board.links[origin][direction]
        for crate in board.crates:
            if board.values[crate] == ahead != NOWHERE:
                board.values[crate] = NOWHERE
                # No frame is filmed while the crate is off the board.
                film, board.film = board.film, None
                moved = board.move(hero, direction)
                board.film = film
                if moved and not board.occupied(origin):
                    board.put(crate, origin, (direction + 2) % 4)
                    return True
                board.values[hero], board.values[crate] = origin, ahead
                return False
        return board.move(hero, direction)
