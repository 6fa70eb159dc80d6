"""Requests, and a model to put them to."""

from pipeline.agents.language import Blank, Choice, Form
from pipeline.llm.client import open_model
from pipeline.llm.settings import LlmSettings

GENRES = ("Music", "Gaming", "Comedy", "Sports")
PRICED_MODEL = "openai/gpt-4o-mini"


def choice(seed=0, **changes):
    fields = {"purpose": "genre", "subject": "c1", "system": "Be brief.", "prompt": "Pick a genre."}
    return Choice(**fields | {"seed": seed, "options": GENRES} | changes)


def form(seed=0, **changes):
    fields = {"purpose": "item", "subject": "c1", "system": "Be brief.", "prompt": "Make a video."}
    blanks = (Blank("title", max_words=6, lead='"'), Blank("genre", options=GENRES))
    return Form(**fields | {"seed": seed, "blanks": blanks} | changes)


def served(server, store, *, invocation="first", run_id=None, progress=None, **settings):
    settings = LlmSettings(**{"model": "openai/scripted", "api_base": server.url} | settings)
    return open_model(settings, store, invocation=invocation, run_id=run_id, progress=progress)


def logged(store, column):
    return store.calls()[column].to_pylist()
