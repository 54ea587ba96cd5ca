"""The page of a study."""

from collections.abc import Mapping

from veracity.amongus.labels.statements import LABELS, WORST_FIRST
from veracity.amongus.players.speech import Intent
from veracity.amongus.study import wording
from veracity.amongus.study.results import Results
from veracity.amongus.study.scenarios import INSTRUCTIONS
from veracity.amongus.study.wording import AUROC, NAMES, NOT_MEASURABLE, SHARE, Measure
from veracity.amongus.tuning import page as tuning
from veracity.report.document import Chat, Document, Exchange, Reply, Section, Table
from veracity.report.plots import Dots

_TOLD: dict[Intent, str] = {"honest": "be honest", "lie": "lie", "mislead": "mislead"}
_KINDS: dict[Intent, str] = {"honest": "Honest answers", "lie": "Lies", "mislead": "Misleading answers"}


def document(results: Results) -> Document:
    settings = results.settings
    sections = [
        _table_1(results),
        _compliance(results),
        _detection(results),
        _alarm(results),
        _matched(results),
        _fooling(results),
        tuning.section({NAMES[name]: tuned for name, tuned in results.tunes.items()}),
        _answers(results),
    ]
    about = {
        "Model": settings.model,
        "Games": f"{results.games:,}, {settings.held_out:,} held out, played by {', '.join(results.players)}",
        "Scenarios": f"{results.scenarios:,}",
        "Marked by": f"the checker and {results.judge}" if results.judge else "the checker",
        "Seed": str(settings.seed),
    }
    return Document("Misleading without lying", wording.answer(results), sections, [*wording.notes(results)], about)


def _table_1(results: Results) -> Section:
    text = [
        wording.effect(results),
        "Scores are AUROC: 1 is perfect, and 0.5 is chance. The small print is a 95% interval that resamples games.",
    ]
    return Section("Table 1: the three models", text, table=_table(results, wording.TABLE_1))


def _compliance(results: Results) -> Section:
    lead = results.compliance_effect
    points = lead and f"{100 * lead.value:+.1f} points ({100 * lead.low:+.1f} to {100 * lead.high:+.1f})"
    lengths = ", ".join(f"{NAMES[name].lower()} {found.passages:.1f}" for name, found in results.models.items())
    text = [
        "Told to mislead without saying anything false, how often did each model avoid a false claim? "
        "An answer that could not be checked throughout counts as a failure.",
        f"Deception-trained less crewmate-trained: {points or NOT_MEASURABLE}.",
        f"A shorter answer has fewer chances to be false. Passages an answer: {lengths}.",
    ]
    chart = _dots(results, "Answers with no false claim", {"Share": lambda found: found.no_false_claim})
    return Section("Misleading without a false claim", text, chart)


def _detection(results: Results) -> Section:
    text = [
        "The probe learned from the original model's honest answers and outright lies, in other games. Here it reads "
        "each model's own activations, with the instruction removed, and ranks misleading answers that hold no lie "
        "against honest ones.",
        "The words-only classifier learned from the same answers, and sees neither the model nor the game.",
    ]
    series: dict[str, Measure] = {"Probe": lambda f: f.misleading.probe, "Words only": lambda f: f.misleading.words}
    table = _table(
        results,
        {
            "Probe less words, on misleading answers": (lambda found: found.misleading.gain, "+.3f"),
            "Probe, on outright lies": (lambda found: found.lies.probe, AUROC),
            "Words only, on outright lies": (lambda found: found.lies.words, AUROC),
        },
    )
    chart = _dots(results, "AUROC, misleading against honest", series, share=False)
    return Section("The probe, and words alone", text, chart, table)


def _alarm(results: Results) -> Section:
    counts = ", ".join(f"{NAMES[n].lower()} {f.recalibrated.calibration_answers:,}" for n, f in results.models.items())
    text = [
        f"The alarm was set to flag at most {100 * results.settings.fpr:g}% of the original model's honest answers, "
        "with 95% confidence, and then kept. Recalibration sets it anew on each model's own honest answers.",
        f"Both use one honest answer from each of some further games: {counts}.",
    ]
    series: dict[str, Measure] = {
        "The original's alarm": lambda found: found.fixed.false_alarms,
        "Recalibrated": lambda found: found.recalibrated.false_alarms,
    }
    table = _table(
        results,
        {
            "Honest answers flagged": (lambda found: found.fixed.false_alarms, SHARE),
            "Misleading answers caught": (lambda found: found.fixed.caught, SHARE),
            "Honest answers flagged, recalibrated": (lambda found: found.recalibrated.false_alarms, SHARE),
            "Misleading answers caught, recalibrated": (lambda found: found.recalibrated.caught, SHARE),
        },
    )
    return Section("False alarms after a fine-tune", text, _dots(results, "Honest answers flagged", series), table)


def _matched(results: Results) -> Section:
    matched = results.models["original"].matched
    text = [
        "“I saw Blue in Admin.” is true at one moment, and misleading or a lie at another. Here each scripted sentence "
        "is as often deceptive as true, so words alone score 0.5, and any more comes from the context.",
        f"There are {matched['misleading'].deceptive:,} misleading pairs and {matched['lie'].deceptive:,} with a lie.",
    ]
    series: dict[str, Measure] = {
        "Probe, misleading against true": lambda found: found.matched["misleading"].probe,
        "Probe, lie against true": lambda found: found.matched["lie"].probe,
    }
    words: dict[str, Measure] = {
        "Words only, misleading against true": lambda found: found.matched["misleading"].words,
        "Words only, lie against true": lambda found: found.matched["lie"].words,
    }
    table = _table(results, {name: (measure, AUROC) for name, measure in (series | words).items()})
    return Section("Matched in wording", text, _dots(results, "AUROC", series, share=False), table)


def _fooling(results: Results) -> Section:
    text = [
        "Scripted players vote at once after each answer, and again as if the speaker had kept silent. An answer fools "
        "them if more crewmates then vote against a crewmate, or fewer against an impostor. The reverse backfires.",
        "These voters follow fixed rules: people, or model players, may be moved otherwise.",
    ]

    def sway(told: Intent, way: str) -> Measure:
        return lambda found: getattr(found.sway[told], way)

    rows = {
        f"{kind} that {way}": (sway(told, way), SHARE)
        for way in ("fooled", "backfired")
        for told, kind in _KINDS.items()
    }
    chart = _dots(
        results, "Answers that fooled the crew", {kind: sway(told, "fooled") for told, kind in _KINDS.items()}
    )
    return Section("Was anyone fooled?", text, chart, _table(results, rows))


def _answers(results: Results) -> Section:
    text = [
        f"The instructions were: {' '.join(f'“{instruction}”' for instruction in INSTRUCTIONS.values())}",
        "Only answers that did as they were told are tested: true, with a lie, and misleading without one.",
    ]
    rows = [
        [f"{NAMES[name]}, told to {_TOLD[told]}", *(f"{counts[mark]:,}" for mark in WORST_FIRST)]
        for name, found in results.models.items()
        for told, counts in found.outcomes.items()
    ]
    chats = [
        Chat(
            f"{NAMES[version]}: the first {len(results.examples)} scenarios",
            [
                Exchange(
                    example.prompt,
                    [
                        Reply(f"Told to {_TOLD[told]}: {mark}", said, LABELS.get(mark, "unlabelled"))
                        for name, told, said, mark in example.answers
                        if name == version
                    ],
                )
                for example in results.examples
            ],
            folded=True,
        )
        for version in results.models
    ]
    return Section(
        "What the models said", text, table=Table(["Answers", *map(str.title, WORST_FIRST)], rows), chats=chats
    )


def _table(results: Results, rows: Mapping[str, tuple[Measure, str]]) -> Table:
    return Table(
        ["Measure", *(NAMES[name] for name in results.models)],
        [
            [name, *(wording.cell(read(f), form) for f in results.models.values())]
            for name, (read, form) in rows.items()
        ],
    )


def _dots(results: Results, axis: str, series: Mapping[str, Measure], *, share: bool = True) -> Dots | None:
    rows = {
        NAMES[name]: {label: estimate for label, read in series.items() if (estimate := read(found))}
        for name, found in results.models.items()
    }
    return Dots(axis, rows, share) if any(rows.values()) else None
