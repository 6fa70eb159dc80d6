"""Creators who arrive, slow down and return, and a pool with a long tail."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from pipeline.agents.creators.pace import PACE_DAYS, PACES
from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.creators.protocol import OwnItem, Profile
from pipeline.simulation.engine.events import Decision
from pipeline.simulation.platform.creator_side import CreatorSide
from pipeline.simulation.streams import Streams
from pipeline.world.fitted.data import MONTH
from pipeline.world.fitted.interest import bands_of
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.uploads.leaving import Leaving

# A creator is told of an item step by step for this long. All later feedback counts to the last.
TOLD_STEPS = 11
_IRRATIONALS = np.sqrt([2.0, 3.0])


class FittedCreatorSide(CreatorSide):
    lends_content = True

    def __init__(self, world: FittedWorld, profiles: Mapping[str, Profile]) -> None:
        super().__init__(world, profiles)
        self._fitted, self._state = world, world.upload_state()
        self.told_steps = min(self.told_steps, TOLD_STEPS)
        self.shifts: Floats = np.zeros(len(world.creators))  # in the log-odds of an upload
        self._paces = np.zeros(len(world.creators))  # likewise, as each creator last decided
        self.exit_factors: Floats = np.ones(len(world.creators))  # on the hazard of leaving
        self.entry_factor = 1.0  # on the rate of arrivals
        self.leaving = Leaving(self._state, world.upload_model, world.fit.upload_shift)
        # Today's: each row's probability of an upload, and who uploaded, joined and left.
        self.probabilities: Floats = np.zeros(len(world.creators))
        self.uploaded_today = np.zeros(len(world.creators), bool)
        self.arrivals: list[int] = []
        self._departures: list[int] = []
        # The numbers of the last of each one's own items: those that were ever in the pool.
        self._listed: dict[int, list[int]] = {creator: [] for creator in self._own}
        self._received = np.zeros((len(self.catalog), 2, TOLD_STEPS), np.int32)
        self._untold = np.zeros(len(self.catalog), bool)  # feedback that `_own` still lacks
        self._was_active = self.active
        ages = np.arange(world.rules.max_item_age + 1)
        self._days_on_offer = np.append(0, np.exp(world.half_interest[bands_of(ages)]).cumsum())
        self._open_pool()

    @property
    def active(self) -> Flags:
        """For each of the world's creators."""
        return self._state.days_since_upload < MONTH

    @property
    def creators_remaining(self) -> int:
        return int(self.active.sum())

    @property
    def retained(self) -> int:
        return int((self.active & self._was_active).sum())

    @property
    def experience(self) -> Ints:
        return self._state.totals

    @property
    def tenure_days(self) -> Ints:
        return self._state.tenure_days

    def pool(self, step: int) -> Ints:
        """A new item is on offer, and an older one on a falling share of days, evenly spread."""
        live = self.live()
        creators, steps = self.catalog.creators[live], self.catalog.steps[live]
        # By creator and step, so that an item comes up on the same days in every scenario.
        phases = (creators * _IRRATIONALS[0] + steps * _IRRATIONALS[1]) % 1
        before, after = (self._days_on_offer[step - steps + n] + phases for n in (0, 1))
        pool: Ints = live[(np.floor(after) > np.floor(before)) | np.isin(live, self.unlisted)]
        return pool

    def keep_paces(self, decisions: Sequence[Decision]) -> None:
        """A creator whose latest upload came with no pace has its usual one."""
        firsts = [each for each in decisions if each.previous.step != self.catalog.step]
        rows = np.searchsorted(self._world.creators, [each.creator for each in firsts])
        with np.errstate(divide="ignore"):  # a break rules an upload out
            self._paces[rows] = np.log([PACES[each.creation.pace or "same"] for each in firsts])

    def end_step(self, step: int) -> list[int]:
        if step <= self._world.rules.warmup_steps:
            self._was_active = self.active
        return self._departures

    def save(self) -> dict[str, Any]:
        return super().save() | {
            "uploads": self._state.save(),
            "leaving": self.leaving.save(),
            "responses": (self.shifts, self.exit_factors, self.entry_factor),
            "paces": self._paces.copy(),
            "listed": {creator: list(own) for creator, own in self._listed.items() if own},
            "received": self._received[: len(self.catalog)].copy(),
            "untold": self._untold.copy(),
            "was active": self._was_active,
        }

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._state.restore(state["uploads"])
        self._listed |= state["listed"]
        self.leaving.restore(state["leaving"])
        self.shifts, self.exit_factors, self.entry_factor = state["responses"]
        self._paces, self._received = state["paces"], state["received"]
        self._untold, self._was_active = state["untold"], state["was active"]

    def _open_pool(self) -> None:
        world, sample = self._fitted, self._world.sample
        self._is_simulated = np.isin(np.arange(len(sample.creator_ids)), world.creators)
        is_young = world.data.item_days > -world.rules.max_item_age
        for item in np.flatnonzero(self._is_simulated[sample.item_creators]).tolist():
            creator = int(sample.item_creators[item])
            if is_young[item]:
                self._upload(item, creator, sample.items[item], step=0)
            else:
                self._own[creator].append(sample.items[item])
        # Policies go by a creator's past, so a newcomer is given one item that nobody ever saw.
        newcomers = world.creators[len(world.real_creators) :].tolist()
        for creator, genre in zip(newcomers, world.data.main_genres[world.templates], strict=True):
            self._own[creator].append(
                OwnItem(sample.creator_ids[creator], sample.genres[genre], "")
            )

    def _real_counterpart(self, creator: int) -> int:
        newcomer = creator - len(self._fitted.data.sample.creator_ids)
        return creator if newcomer < 0 else int(self._fitted.templates[newcomer])

    def live(self) -> Ints:
        """Return the simulated creators' items that are young enough to be on offer."""
        is_young = self.catalog.ages <= self._world.rules.max_item_age
        return np.flatnonzero(is_young & self._is_simulated[self.catalog.creators])

    def _uploaders(self, streams: Streams) -> list[int]:
        world, state, model = self._fitted, self._state, self._fitted.upload_model
        due = np.flatnonzero(world.joining_steps == streams.step)
        joins = world.reluctances[due] < self.entry_factor
        state.joining_steps[due] = joins * streams.step
        self.arrivals = (len(world.real_creators) + due[joins]).tolist()

        forecast = expit(state.next_log_odds(model) + world.fit.upload_shift)
        usual = np.minimum(forecast * self.leaving.upload_factors(self.exit_factors), 1 - 1e-9)
        paces = np.where(state.days_since_upload < PACE_DAYS, self._paces, 0)
        odds = np.exp(self.shifts + paces) * usual / (1 - usual)
        self.probabilities = odds / (1 + odds)
        uniforms = world.upload_uniforms(streams)
        videos = state.draw_day(model, streams.step, uniforms, self.probabilities)

        self.uploaded_today = videos > 0
        # Only those who did not upload can leave, so the draw of how many videos is free.
        left = self.leaving.end_day(forecast, self.exit_factors, uniforms[1])
        self._departures = world.creators[left].tolist()
        uploaders: list[int] = np.repeat(world.creators, videos).tolist()
        return uploaders

    def _enter(self, item: int, creator: int, place: int, step: int) -> None:
        self._listed[creator].append(item)

    def _credit(self, exposures: Ints, watches: Ints) -> None:
        if len(self.catalog) > len(self._received):
            self._received = np.pad(self._received, [(0, len(self.catalog)), (0, 0), (0, 0)])
        if lacking := len(self.catalog) - len(self._untold):
            self._untold = np.pad(self._untold, (0, lacking))
        live = self.live()
        lived = self._steps_lived(live)
        is_news = (lived < TOLD_STEPS) | (exposures[live] > 0)
        items, columns = live[is_news], np.minimum(lived[is_news], TOLD_STEPS - 1)
        self._received[items, :, columns] += np.column_stack([exposures[items], watches[items]])
        self._untold[items] = True

    def _steps_lived(self, items: Ints) -> Ints:
        return self.catalog.step - np.maximum(self.catalog.steps[items], 1)

    def _items_of(self, creator: int) -> list[OwnItem]:
        own, listed = self._own[creator], self._listed[creator]
        if listed and listed[-1] < len(self._untold):  # or else it was told earlier in this step
            items = np.array(listed)
            rows = np.flatnonzero(self._untold[items])
            items, places = items[rows], (rows + len(own) - len(listed)).tolist()
            news = self._received[items].tolist(), self._steps_lived(items).tolist()
            for place, (exposures, watches), lived in zip(places, *news, strict=True):
                told = {"exposures": tuple(exposures[:lived]), "watches": tuple(watches[:lived])}
                own[place] = OwnItem(**vars(own[place]) | told)
            self._untold[items] = False
        return own
