"""What a creator's decision costs with an embedded model, beside plain transformers.

    python -m tests.benchmarks.embedded_speed [--model HuggingFaceTB/SmolLM3-3B] [--states 2]

The decisions are the probe's: a state at five levels of reward. Each way has a process of its own,
and the shared opening of all prompts is read before the clock starts. Plain transformers reads each
order's whole prompt, so it is timed on two decisions. It needs 4 bytes a weight, or 2 with bf16.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from pipeline.agents.creators.probe import LEVELS, STATES, state_view
from pipeline.agents.creators.slow_thinking import SlowThinking
from pipeline.llm.backend import Attempt
from pipeline.llm.embedded.decoder import Decoder
from pipeline.llm.embedded.dialogue import Dialogue
from pipeline.llm.embedded.options import read_options
from pipeline.llm.embedded.template import chat_tokens
from pipeline.llm.embedded.weights import _hardware, load_weights


def turns(states, both_orders=True):
    thinking = SlowThinking(0.0, None)
    choices = [thinking.direction_choice(state_view(s, x)) for s in states for x in LEVELS.values()]
    dialogues = [Dialogue(Attempt("", choice), both_orders=both_orders) for choice in choices]
    return [(dialogue, dialogue.blanks[0]) for dialogue in dialogues]


def report(way, loading, started, decisions, ends):
    each = (time.process_time() - started) / decisions
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    chances = " ".join(f"{chance:.3f}" for chance in ends)
    print(f"{way:28}{loading:8.0f}{each:12.2f}{peak:9.1f}   {chances}", flush=True)


@torch.inference_mode()
def plain(name):
    started = time.process_time()
    tokenizer = AutoTokenizer.from_pretrained(name)
    network = AutoModelForCausalLM.from_pretrained(name, dtype=_hardware()[1])
    loading, started, ends = time.process_time() - started, time.process_time(), []
    for dialogue, blank in turns([0])[:: len(LEVELS) - 1]:
        firsts = [tokenizer.encode(f" {o}", add_special_tokens=False)[0] for o in blank.options]
        chances = []
        for reverse in (False, True):
            messages = dialogue.messages(blank, reverse=reverse)
            tokens = torch.tensor([chat_tokens(tokenizer, messages, blank.lead)])
            logits = network(tokens, logits_to_keep=1).logits[0, -1, firsts]
            chances.append(float(logits.float().softmax(0)[0]))
        ends.append(sum(chances) / 2)
    report("plain transformers", loading, started, 2, ends)


def ours(name, states, int8):
    started = time.process_time()
    weights = load_weights(name, None, int8)
    loading = time.process_time() - started
    for both_orders in (True, False) if int8 else (True,):
        decoder = Decoder(weights)
        read_options(decoder, turns([STATES - 1], both_orders=False)[:1])
        asked, started = turns(range(states), both_orders), time.process_time()
        chances = [float(read.probabilities()[0]) for read in read_options(decoder, asked)]
        way = ("int8" if int8 else "the default") + ("" if both_orders else ", one order")
        report(way, loading, started, len(asked), [chances[0], chances[len(LEVELS) - 1]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--states", type=int, default=2)
    given = parser.parse_args()
    print(f"{'CPU s':28}{'loading':>8}{'a decision':>12}{'peak GB':>9}   chances at 0x and 4x")
    ways = [(ours, given.model, given.states, int8) for int8 in (True, False)]
    for way in [*ways, (plain, given.model)]:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(*way).result()


if __name__ == "__main__":
    main()
