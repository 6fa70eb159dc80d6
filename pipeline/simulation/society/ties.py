"""Who would know whom, from real replies and from commenting on the same videos."""

import numpy as np
from scipy import sparse

from pipeline.simulation.arrays import Ints
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.streams import Streams

_CELLS_PER_CHUNK = 4_000_000
_STRANGERS_MET = 10  # for each new contact, of whom the least alike is taken


def footprints(sample: Sample) -> sparse.csr_array:
    """A row of length 1 for each user. A video that few commented on counts for more."""
    users, items = sample.interaction_users, sample.interaction_items
    weights = np.bincount(items)[items] ** -0.5
    weights /= np.sqrt(np.bincount(users, weights**2))[users]
    return sparse.csr_array((weights, (users, items)), (len(sample.user_ids), len(sample.items)))


def strongest_ties(sample: Sample, replies: Ints, members: Ints, count: int) -> dict[str, Ints]:
    """Pairs, by kind. Each member takes its `count` strongest: replies first, then likeness."""
    size = len(sample.user_ids)
    answered = sparse.csr_array((replies[:, 2], (replies[:, 0], replies[:, 1])), (size, size))
    answered = (answered + answered.T)[members][:, members]
    own, chunk = footprints(sample)[members], max(1, _CELLS_PER_CHUNK // len(members))
    pairs, is_reply = [], []
    for start in range(0, len(members), chunk):
        rows = np.arange(start, min(start + chunk, len(members)))
        replied = answered[rows].toarray()
        strengths = 2 * replied + (own[rows] @ own.T).toarray()  # a likeness is at most 1
        strengths[rows - start, rows] = 0
        for _ in range(min(count, len(members))):
            nearest = strengths.argmax(axis=1)
            tied = strengths[rows - start, nearest] > 0
            pairs.append(members[np.column_stack([rows, nearest])[tied]])
            is_reply.append(replied[rows - start, nearest][tied] > 0)
            strengths[rows - start, nearest] = 0
    found = np.concatenate([np.zeros((0, 2), np.int64), *pairs])
    replying = np.concatenate([np.zeros(0, bool), *is_reply])
    return {"reply": found[replying], "co_comment": found[~replying]}


def unlike_ties(sample: Sample, members: Ints, count: int, streams: Streams) -> Ints:
    """For each member, `count` strangers of other tastes in genres."""
    shares = sample.genre_shares()
    pairs = [np.zeros((0, 2), np.int64)]
    for number in range(count):
        met = streams.stream("new contacts", number).choice(members, (len(members), _STRANGERS_MET))
        distances = np.abs(shares[met] - shares[members, None]).sum(axis=2)
        distances[met == members[:, None]] = -1
        for earlier in pairs[1:]:
            distances[met == earlier[:, 1:]] = -1
        pairs.append(np.column_stack([members, met[range(len(met)), distances.argmax(axis=1)]]))
    found: Ints = np.concatenate(pairs)
    return found[found[:, 0] != found[:, 1], :]


def community(world: World, size: int | str) -> Ints:
    """Viewers who are likely to know each other: the named ones, then whoever is most like them.

    A few viewers drawn at random would have no one to talk to.
    """
    cohort, sample = world.viewers, world.sample
    if isinstance(size, str) or size >= len(cohort):
        return cohort
    named = np.isin([sample.user_ids[viewer] for viewer in cohort], world.rules.include_viewers)
    own, waiting = footprints(sample)[cohort], np.flatnonzero(named).tolist()
    closeness, chosen = np.zeros(len(cohort)), list[int]()
    while len(chosen) < size:
        chosen.append(waiting.pop(0) if waiting else int(closeness.argmax()))
        closeness += (own @ own[[chosen[-1]]].T).toarray().ravel()
        closeness[chosen] = -np.inf
    return np.sort(cohort[chosen])
