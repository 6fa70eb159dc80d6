"""The switches and constants of memory. docs/memory.md explains each."""

from typing import Self

from pydantic import Field, model_validator

from pipeline.core.options import Options


class MemoryOptions(Options):
    memory: bool = True
    sensory: bool = True
    short_term: bool = True
    long_term: bool = True
    reinforcement: bool = True
    forgetting: bool = True
    reflection: bool = True
    planning: bool = True
    replanning: bool = True

    keep_importance: int = Field(7, ge=1, le=10)
    short_term_size: int = Field(10, ge=1, le=50)
    similarity: float = Field(0.7, ge=0, le=1)
    reinforcements: int = Field(3, ge=1, le=10)
    long_term_size: int = Field(1000, ge=1)
    forget_rate: float = Field(0.1, ge=0, le=1)
    hourly_decay: float = Field(0.995, gt=0, le=1)
    retrieved: int = Field(5, ge=1, le=50)
    reflect_after: int = Field(150, ge=0)
    reflection_window: int = Field(100, ge=1, le=200)
    reflection_questions: int = Field(3, ge=1, le=5)
    plan_steps: int = Field(5, ge=1)
    replan_importance: int = Field(8, ge=1, le=10)

    @model_validator(mode="after")
    def _has_a_store(self) -> Self:
        if self.memory and not (self.short_term or self.long_term):
            raise ValueError("memory needs short_term or long_term; for none, set memory = false")
        return self
