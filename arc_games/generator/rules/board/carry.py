"""Key 5 takes hold of a crate beside the hero, or lets go. A held crate moves with the hero."""

from arc_games.generator.runtime.board import CRATE, NOWHERE, USE_KEY, BoardRule
from arc_games.generator.runtime.world import Face, Move, Thing


class Carry(BoardRule):
    kinds = (CRATE,)
    gives = ("crates", "weight")
    takes = ("crates", "use key", "stride", "hero count")

    def attach(self) -> None:
        self.held = self.world.slot("held crate", NOWHERE)
        self.world.moves.append(Move(USE_KEY, self.grip))
        self.world.stride = self.stride
        self.world.after.append(self.slip)

    def beside(self) -> list[int]:
        board = self.world
        around = [cell for cell in board.links[board.values[0]] if cell != NOWHERE]
        return [crate for cell in around for crate in board.crates if board.values[crate] == cell]

    def grip(self) -> None:
        values, crates = self.world.values, self.beside()
        values[self.held] = crates[0] if crates and values[self.held] == NOWHERE else NOWHERE

    def slip(self) -> None:
        values = self.world.values
        if values[self.held] != NOWHERE and values[self.held] not in self.beside():
            values[self.held] = NOWHERE

    def stride(self, hero: int, direction: int) -> bool:
        board, before = self.world, tuple(self.world.values)
        crate = before[self.held]
        if crate == NOWHERE:
            return board.move(hero, direction)
        leads = board.links[before[hero]][direction] == before[crate]
        first, second = (crate, hero) if leads else (hero, crate)
        # The two move as one, so a half-made move is neither kept nor filmed.
        film, board.film = board.film, None
        moved = board.move(first, direction) and board.move(second, direction)
        board.film = film
        if not moved and not board.dead:
            board.load(before)
        return moved

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(changed=True) if thing.number == self.world.values[self.held] else face
