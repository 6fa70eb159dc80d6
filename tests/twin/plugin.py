"""The policies as creatorsim plug-ins. As on the platforms, the logger serves the warm-up."""

from . import policies


class Ranker:
    observes = True

    def __init__(self, platform, warmup_steps, change="", **logger):
        self.logger, self.warmup_steps = policies.Policy(**logger), warmup_steps
        self.changed = policies.CHANGES[change](self.logger) if change else self.logger
        self.ranker = policies.Ranker()

    def fit(self, feedback, catalog, rng):
        pass

    def observe(self, feedback, catalog):
        shown = feedback.viewers, feedback.items, feedback.positions
        self.ranker.observe(*shown, feedback.watched, catalog)

    def score(self, viewers, items, catalog, rng):
        policy = self.changed if catalog.step > self.warmup_steps else self.logger
        return self.ranker.score(policy, viewers, items, catalog, rng)


class Reranker:
    carries = ()

    def __init__(self, platform, rerank):
        self.policy, self.size = policies.Policy(rerank=rerank), platform.slate_size
        self.depth = policies.depth(self.policy, self.size)

    def rerank(self, candidates, catalog, streams):
        return policies.rerank(self.policy, candidates.items, catalog, self.size)
