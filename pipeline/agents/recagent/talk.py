"""After a visit: a chat with one contact, a post to all of them, or nothing."""

from collections.abc import Sequence

from pipeline.agents.language import Blank, NoAnswer
from pipeline.agents.memory.turn import Turn, shown
from pipeline.agents.prompts import recagent as prompts
from pipeline.agents.prompts.formats import plain
from pipeline.agents.recagent.browsing import Visit
from pipeline.agents.recagent.cast import Cast
from pipeline.simulation.setup import Setup
from pipeline.simulation.society.contacts import Contacts
from pipeline.simulation.streams import Streams

_ACTS = (prompts.CHAT, prompts.POST, prompts.SILENCE)
_FRIENDS_OFFERED = 5
_DOINGS_SHOWN = 3


class Talk:
    def __init__(self, cast: Cast, contacts: Contacts, setup: Setup, introductions: bool) -> None:
        self._cast, self._contacts, self._introductions = cast, contacts, introductions
        self._model, self._journal, self._wording = setup.model, setup.journal, setup.wording

    def friends(self, viewer: int) -> list[int]:
        """The contacts who can talk, which `calibrated` ones cannot."""
        names, gone = self._cast.names, self._cast.gone
        return [
            other for other in self._contacts.of(viewer) if other in names and other not in gone
        ]

    def note(self, kind: str, sender: int, recipient: int, text: str) -> None:
        ids = self._cast.ids
        self._journal.note(
            "messages", sender_id=ids[sender], recipient_id=ids[recipient], kind=kind, text=text
        )

    def after(self, visits: Sequence[Visit], streams: Streams) -> list[tuple[Turn, str]]:
        """Returns what the speakers observe. What others hear goes to their inboxes."""
        words = self._wording.recagent
        names, speakers = self._cast.names, self._speakers(visits)
        forms = [
            visit.turn.form("chat", _lines(visit), *self._addressing(visit), words.MESSAGE)
            if act == prompts.CHAT
            else visit.turn.form("post", _lines(visit), words.MESSAGE)
            for visit, act in speakers
        ]
        observed, chats = [], []
        for (visit, act), answer in zip(speakers, self._model.fill(forms), strict=True):
            if isinstance(answer, NoAnswer):
                continue
            text = plain(answer[prompts.MESSAGE.name], prompts.MESSAGE_LENGTH)
            friends = self.friends(visit.viewer)
            if act == prompts.POST:
                for friend in friends:
                    self._send("post", words.SAW_POST, visit.viewer, friend, text)
                observed.append((visit.turn, words.POSTED.format(text=text)))
            else:
                friend = next((v for v in names if names[v] == answer.get("friend")), friends[0])
                self._send("chat", words.WAS_TOLD, visit.viewer, friend, text)
                observed.append((visit.turn, words.TOLD.format(name=names[friend], text=text)))
                chats.append((visit.viewer, friend, text))
        self._reply(chats, streams)
        for sender, friend, _ in chats:
            self._contacts.tie(sender, friend, "met")
        return observed

    def _speakers(self, visits: Sequence[Visit]) -> list[tuple[Visit, str]]:
        words = self._wording.recagent
        visits = [visit for visit in visits if self.friends(visit.viewer)]
        choices = [
            visit.turn.choice(
                "talk",
                [*_lines(visit), words.TALK],
                _ACTS,
                words.LEAD,
            )
            for visit in visits
        ]
        acts = [
            prompts.SILENCE if isinstance(answer, NoAnswer) else _ACTS[visit.turn.draw(answer)]
            for visit, answer in zip(visits, self._model.choose(choices), strict=True)
        ]
        return [(v, act) for v, act in zip(visits, acts, strict=True) if act != prompts.SILENCE]

    def _addressing(self, visit: Visit) -> list[Blank]:
        """A few of its friends and one friend of a friend, unless there is no choice."""
        words = self._wording.recagent
        rng, friends = visit.turn.rng, self.friends(visit.viewer)
        offered = rng.permutation(friends)[:_FRIENDS_OFFERED].tolist()
        further = {other for friend in offered for other in self.friends(friend)}
        if self._introductions and (strangers := sorted(further - {visit.viewer, *friends})):
            offered.append(int(rng.choice(strangers)))
        options = tuple(self._cast.names[viewer] for viewer in sorted(offered))
        blank = Blank(
            "friend",
            options=options,
            question=words.FRIEND_QUESTION,
            lead=words.FRIEND_LEAD,
        )
        return [blank] if len(options) > 1 else []

    def _reply(self, chats: Sequence[tuple[int, int, str]], streams: Streams) -> None:
        words = self._wording.recagent
        cast = self._cast
        queries = [
            (cast.turn(friend, streams, f"reply {sender}"), text) for sender, friend, text in chats
        ]
        forms = [
            turn.form(
                "reply",
                [
                    *lines,
                    words.ANSWERING.format(name=cast.names[sender], text=shown(text)),
                ],
                words.REPLY,
            )
            for (sender, _, text), (turn, _), lines in zip(
                chats, queries, cast.memory.contexts(queries), strict=True
            )
        ]
        for (sender, friend, _), answer in zip(chats, self._model.fill(forms), strict=True):
            if not isinstance(answer, NoAnswer):
                text = plain(answer[prompts.REPLY.name], prompts.MESSAGE_LENGTH)
                self._send("reply", words.WAS_TOLD, friend, sender, text)

    def _send(self, kind: str, template: str, sender: int, recipient: int, text: str) -> None:
        self._cast.deliver(recipient, template.format(name=self._cast.names[sender], text=text))
        self.note(kind, sender, recipient, text)


def _lines(visit: Visit) -> list[str]:
    return [*visit.lines, *visit.observations[-_DOINGS_SHOWN:]]
