"""PPO on a tiny, randomly initialised Llama, in a world where one genre earns every watch."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from pipeline.agents.creators.creagent import CreAgent
from pipeline.agents.creators.slow_thinking import SlowThinking
from pipeline.agents.prompts.creagent import GENRE_LEAD
from pipeline.agents.training.settings import AdapterSettings
from pipeline.errors import InputError
from pipeline.llm import adapters
from pipeline.llm.client import open_model
from pipeline.llm.settings import LlmSettings
from pipeline.llm.store import CallStore
from pipeline.llm.tuning import train_adapter
from pipeline.simulation.creators.protocol import CreatorView, OwnItem, Profile
from pipeline.simulation.viewers.protocol import Action, Response
from tests.llm.asking import choice, form, logged
from tests.simulation import worlds

pytestmark = [pytest.mark.embedded, pytest.mark.xdist_group("embedded")]

BEST = "Music"


class OneGenreViewer:
    def respond(self, viewers, slates, catalog, luck):
        is_best = catalog.genres[slates] == worlds.GENRES.index(BEST)
        return Response(np.where(is_best, Action.WATCH, Action.SKIP), "scripted")


def train(llm, folder, steps=4, **settings):
    world = worlds.world(steps=steps, warmup_steps=0, creators=8, median_rate=4.0)
    seeds = []

    def simulate(policy, seed):
        seeds.append(seed)
        agents = replace(worlds.agents(world), creator=policy, viewer=OneGenreViewer())
        return worlds.run(world, agents, seed)

    settings = AdapterSettings(**{"scenario": "planted", "learning_rate": 0.01} | settings)
    return train_adapter(llm, settings, CreAgent.Options(), simulate, folder, print), seeds


@pytest.fixture(scope="module")
def llm(tmp_path_factory):
    import torch
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    folder = tmp_path_factory.mktemp("llama")
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)
    return LlmSettings(model=f"local/{folder}", temperature=0.0)


@pytest.fixture(scope="module")
def trained(llm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    return folder, *train(llm, folder, rounds=5, replay_size=48)


def opened(llm, store, adapter=None):
    return open_model(llm, store, invocation="first", adapter=adapter)


def test_it_learns_the_planted_genre(llm, trained, store):
    folder, rows, seeds = trained
    items = tuple(OwnItem(genre, genre, "A title") for genre in worlds.GENRES)

    def share_of_best(model):
        luck = np.random.default_rng(0)
        view = CreatorView("new", 1, worlds.GENRES, Profile("A", "B"), items, luck)
        [thought] = SlowThinking(0.0, model).decide([view])
        return thought.picks[0].probabilities[worlds.GENRES.index(BEST)]

    assert share_of_best(opened(llm, store)) == pytest.approx(0.25, abs=0.05)
    assert share_of_best(opened(llm, store, folder)) > 0.6
    assert rows[-1]["mean_utility"] > rows[0]["mean_utility"]
    assert [row["round"] for row in rows] == [1, 2, 3, 4, 5]
    assert set(rows[0]) == {"round", "decisions", "mean_utility", "kl", "loss"}
    assert seeds == list(range(1_000_000, 1_000_005))


def test_training_repeats_and_the_penalty_holds_it_near_the_base(llm, tmp_path):
    kls, weights = [], []
    for name, penalty in [("a", 0.0), ("b", 0.0), ("c", 50.0)]:
        (tmp_path / name).mkdir()
        rows, _ = train(llm, tmp_path / name, steps=3, rounds=1, kl_penalty=penalty)
        kls.append(rows[0]["kl"])
        weights.append((tmp_path / name / adapters.WEIGHTS_FILE).read_bytes())
    assert weights[0] == weights[1] != weights[2]
    assert kls[2] < kls[0] / 2


@pytest.mark.parametrize(
    ("ratio", "advantage", "gain"), [(1.1, 2, 2.2), (3, 2, 2.4), (3, -1, -3), (0.1, -1, -0.8)]
)
def test_the_clip_limits_gains_and_never_losses(ratio, advantage, gain):
    import torch

    from pipeline.llm.embedded.ppo import clipped_gain

    assert clipped_gain(torch.tensor(ratio), advantage, 0.2).item() == pytest.approx(gain)


def test_an_adapter_changes_only_its_own_choices(llm, trained, store, tmp_path):
    base, adapted = opened(llm, store), opened(llm, store, trained[0])
    asked = [choice(lead=GENRE_LEAD)]
    [before], [tuned] = base.choose(asked), adapted.choose(asked)
    assert tuned != pytest.approx(before, abs=0.02)
    assert logged(store, "cache_hit") == [False, False]
    digest = adapters.find_adapter(llm, trained[0]).digest
    assert logged(store, "model") == [llm.model, f"{llm.model}+{digest}"]

    afresh = opened(llm, CallStore(tmp_path / "afresh"))
    assert afresh.choose(asked)[0] == pytest.approx(before, abs=1e-3)
    assert adapted.fill([form()]) == afresh.fill([form()])
    assert logged(store, "model")[-1] == llm.model


def test_peft_reads_the_folder_and_agrees(llm, trained):
    import torch
    from peft import PeftModel
    from transformers import AutoModelForCausalLM

    from pipeline.llm.embedded.lora import load_lora
    from pipeline.llm.embedded.reader import Reader

    assert {f.name for f in trained[0].iterdir()} == {adapters.CONFIG_FILE, adapters.WEIGHTS_FILE}
    network, tokens = AutoModelForCausalLM.from_pretrained(llm.embedded_name), (5, 300, 42)
    with torch.no_grad():
        [(_, base)] = Reader(network).read([tokens])
        shift = load_lora(adapters.find_adapter(llm, trained[0]), network)(base.features)
        theirs = PeftModel.from_pretrained(network, trained[0])(torch.tensor([tokens])).logits
    assert shift.abs().max() > 0.01
    assert torch.allclose(base.logits + shift, theirs[0, -1], atol=1e-4)


def test_what_cannot_take_an_adapter_is_refused(llm, trained, store, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="not embedded"):
        train(LlmSettings(model="openai/scripted"), tmp_path)
    with pytest.raises(InputError, match="not embedded"):
        opened(LlmSettings(model="openai/scripted"), store, trained[0])
    with pytest.raises(InputError, match="was trained for"):
        opened(LlmSettings(), store, trained[0])
    with pytest.raises(InputError, match="nothing to train on"):
        settings = AdapterSettings(scenario="idle")
        train_adapter(llm, settings, CreAgent.Options(), lambda *_: [], tmp_path, print)
    monkeypatch.setattr(adapters, "find_spec", lambda name: name != "peft")
    with pytest.raises(InputError, match=r"needs peft\. Install"):
        train(llm, tmp_path)


@pytest.mark.parametrize("damage", ["missing", "cut short", "other rank"])
def test_a_damaged_adapter_is_one_clear_error(llm, trained, store, tmp_path, damage):
    folder = shutil.copytree(trained[0], tmp_path / "copy")
    weights, config = folder / adapters.WEIGHTS_FILE, folder / adapters.CONFIG_FILE
    if damage == "missing":
        weights.unlink()
    elif damage == "cut short":
        weights.write_bytes(weights.read_bytes()[:500])
    else:
        config.write_text(json.dumps(json.loads(config.read_text()) | {"r": 2}))
    with pytest.raises(InputError, match="Cannot read the adapter"):
        opened(llm, store, folder).choose([choice()])
