"""What `ask` prints."""

from rich import box
from rich.table import Column, Table

from pipeline.agents.asking.ask import Interview
from pipeline.agents.memory.stream import Memory
from pipeline.cli.terminal import output, printable


def print_interview(interview: Interview) -> None:
    console, moment = output(), interview.moment
    console.print(
        printable(
            f"{moment.agent_id}, a {moment.kind} {moment.role} in {moment.scenario}, seed "
            f"{moment.seed}, after step {moment.step}, played by {interview.model}"
        ),
        style="dim",
    )
    console.print(printable("\n".join(["", interview.profile, *interview.context, ""])))
    console.print(_table(interview.memories) if interview.memories else "It had no memory to use.")
    console.print(printable(f"\n{interview.answer}"), style="bold")


def _table(memories: list[Memory]) -> Table:
    numbers = (Column(name, justify="right") for name in ("Id", "Step", "Importance"))
    table = Table(
        *numbers, "Kind", "Memory used", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )
    for memory in memories:
        cited = f" (from {', '.join(map(str, memory.evidence))})" if memory.evidence else ""
        cells = (str(number or "") for number in (memory.number, memory.formed, memory.importance))
        table.add_row(*cells, memory.kind, printable(memory.text + cited))
    return table
