"""One client's budget, and its rows of the call log."""

from dataclasses import dataclass

from pipeline.agents.language import Choice, Request
from pipeline.llm.adapters import SavedAdapter
from pipeline.llm.backend import Reply
from pipeline.llm.budget import Budget
from pipeline.llm.settings import LlmSettings
from pipeline.llm.store import Call, CallStore, Outcome


@dataclass(frozen=True)
class Ledger:
    settings: LlmSettings
    store: CallStore
    run_id: str | None
    invocation: str
    adapter: SavedAdapter | None = None

    def adapter_for(self, request: Request) -> SavedAdapter | None:
        """Only choices were trained, so the base model writes the text."""
        return self.adapter if isinstance(request, Choice) else None

    def model_for(self, request: Request) -> str:
        adapter = self.adapter_for(request)
        return self.settings.model + (f"+{adapter.digest}" if adapter else "")

    @property
    def budget(self) -> Budget:
        return Budget(self.settings, self.store, self.invocation)

    def call(
        self,
        request: Request,
        reply: Reply,
        outcome: Outcome,
        error: str | None = None,
        *,
        cache_hit: bool = False,
    ) -> Call:
        return Call(
            invocation=self.invocation,
            model=self.model_for(request),
            run_id=self.run_id,
            purpose=request.purpose,
            subject=request.subject,
            step=request.step,
            quotes=request.quotes,
            prompt=reply.prompt,
            reply=reply.text,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            cost_usd=reply.cost_usd,
            latency_s=reply.latency_s,
            cache_hit=cache_hit,
            outcome=outcome,
            error=error,
        )
