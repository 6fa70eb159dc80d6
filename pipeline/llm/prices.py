"""What a model charges: as the settings say, or else as the list that ships with litellm."""

from pipeline.llm.gateway import load_litellm
from pipeline.llm.settings import NO_MODEL, LlmSettings, Price


def price_of(settings: LlmSettings) -> Price | None:
    """None when unknown. litellm lists 0 for many models whose price it does not know."""
    if settings.is_embedded:
        return Price(prompt=0, completion=0)
    if settings.model in settings.prices:
        return settings.prices[settings.model]
    if settings.model == NO_MODEL:
        return None
    # Not litellm's own look-up, which asks some providers over the network.
    listing = load_litellm().model_cost
    entry = listing.get(settings.model)
    if entry is None:
        provider, _, name = settings.model.partition("/")
        entry = listing.get(name, {})
        if not provider or not str(entry.get("litellm_provider", "")).startswith(provider):
            return None
    prompt, completion = entry.get("input_cost_per_token"), entry.get("output_cost_per_token")
    if not (prompt and (completion or entry.get("mode") == "embedding")):
        return None
    return Price(prompt=prompt * 1e6, completion=(completion or 0) * 1e6)
