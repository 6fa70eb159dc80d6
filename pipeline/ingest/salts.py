"""How an id becomes a hash. sql/clean/macros.sql computes the same."""

from dataclasses import dataclass, field
from hashlib import md5

DEFAULT_WORD = "creatorsim"
# Anyone can try these, since we have printed them.
_PUBLIC_WORDS = (DEFAULT_WORD, "change me, and keep me private", "")


@dataclass(frozen=True)
class Salts:
    """An id is hashed with `word`, and unless that is the user's own, again with `secret`.

    With two rounds, a hash from before folders had a secret can be re-keyed without its raw id.
    """

    word: str = field(repr=False)
    secret: str = field(repr=False)
    earlier: tuple[str, ...] = field(default=(), repr=False)  # words that the folder has used

    @classmethod
    def of(cls, setting: str | None, secret: str = "", earlier: tuple[str, ...] = ()) -> "Salts":
        return cls(DEFAULT_WORD if setting is None else setting, secret, earlier)

    @property
    def is_own(self) -> bool:
        return self.word not in _PUBLIC_WORDS

    @property
    def words(self) -> list[str]:
        return sorted({DEFAULT_WORD, self.word, *self.earlier})

    def salted(self, value: str) -> str:
        first = _hashed(self.word, value)
        return first if self.is_own else self.rekeyed(first)

    def rekeyed(self, hashed: str) -> str:
        return _hashed(self.secret, hashed)

    def aliases(self, value: str) -> set[str]:
        """Return every hash that this id may have had in the folder."""
        firsts = {_hashed(word, value) for word in self.words}
        return firsts | set(map(self.rekeyed, firsts))


def _hashed(salt: str, value: str) -> str:
    return md5(f"{salt}:{value}".encode(errors="replace"), usedforsecurity=False).hexdigest()[:20]
