"""Refuses limits on model use that could not be kept."""

from pipeline.errors import InputError
from pipeline.llm.budget import require_price
from pipeline.llm.local_install import models_that_may_charge
from pipeline.llm.settings import NO_MODEL
from pipeline.settings.model import Settings


def require_sound_limits(settings: Settings) -> None:
    asking = {name: s.llm for name, s in settings.scenarios.items() if s.needs_llm}
    for name, llm in asking.items():
        for limit in ("max_calls", "max_cost_usd"):
            most = getattr(settings.llm, limit)
            if most is not None and getattr(llm, limit) > most:
                raise InputError(
                    f"scenarios.{name}: {limit} is over llm.{limit} = {most}, which holds for "
                    "all calls together. Raise that one, or lower this."
                )
    for llm in models_that_may_charge(settings):
        if llm.model != NO_MODEL:
            require_price(llm)
