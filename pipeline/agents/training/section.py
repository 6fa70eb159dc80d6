"""How near distilled agents are to their teachers."""

from pipeline.report.blocks import Block, Heading, Number, Paragraph, Table
from pipeline.report.metrics import PLAIN
from pipeline.report.published import Published

_FIGURES = {
    "agreement": "Agreement",
    "majority": "A trivial rule's",
    "log_loss": "Log-loss",
    "baseline_log_loss": "A simple model's",
}


def distilled(published: Published) -> list[Block]:
    if not (agents := published.rows("distilled")):
        return []
    fits = Table(
        "distilled",
        "Distilled agents. Agreement is with the language model, on decisions that the fit did "
        "not see.",
        ["Teacher", "Role", "Decisions", *_FIGURES.values()],
        [
            [
                f"{published.label(row['teacher'])} ({row['model']})",
                row["role"],
                Number(f"{row['decisions']:,}"),
                *(PLAIN.cell(row, name) for name in _FIGURES),
            ]
            for row in agents
        ],
        [row["teacher"] for row in agents],
    )
    return [fits, *_responses(published), Heading("The gap on unseen seeds"), _gaps(published)]


def _responses(published: Published) -> list[Block]:
    if not (rows := published.rows("distilled_response")):
        return []
    table = Table(
        "distilled-response",
        "The change in log pace for each unit of log reward. A distilled one is a language model's "
        "behaviour, not people's, and its copy uses it in place of the assumed one.",
        ["Whose", "From", "To", "What the range is"],
        [
            [
                f"{published.label(row['teacher'])} ({row['model']})"
                if row["teacher"]
                else "Assumed",
                *(Number(f"{row[end]:+.2f}") for end in ("low", "high")),
                f"A 95% interval, from {row['pace_decisions']:,} of the model's decisions"
                if row["teacher"]
                else "The setting reward_response, for a newcomer",
            ]
            for row in rows
        ],
    )
    return [Heading("The response to reward"), table]


def _gaps(published: Published) -> Block:
    if not (gaps := published.rows("distillation_gap")):
        return Paragraph(
            "It is not measured: the teacher ran only the seeds that were fitted. Give it more."
        )
    return Table(
        "distillation-gap",
        "Distilled agents minus their teacher, paired on seeds that the fit did not see. ± gives "
        "95% intervals over seeds.",
        ["Scenario", "Metric", "Teacher", "Distilled minus teacher", "Seeds"],
        [
            [
                published.label(row["scenario"]),
                published.metrics[row["metric"]].label,
                Number(published.metrics[row["metric"]].format(row["teacher_mean"])),
                published.metrics[row["metric"]].cell(row, "difference", sign="+"),
                Number(str(row["seeds"])),
            ]
            for row in gaps
        ],
        [row["scenario"] for row in gaps],
    )
