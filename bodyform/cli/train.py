"""`bodyform train`: fit the classifiers to a labelled table."""

import argparse
from pathlib import Path
from typing import Any

from bodyform.classify.classifier import save_classifier
from bodyform.classify.methods import Rule, Svm
from bodyform.classify.scatterplots import save_scatterplots
from bodyform.classify.training import SIZE_PAIRS, Lesson, size_label, train
from bodyform.cli import inputs, output

MOST_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the folder for classifier.json and scatterplots.png"
    )
    parser.add_argument(
        "--pair", choices=SIZE_PAIRS, default="bust", help="what the size rule takes beside the hip (default: bust)"
    )
    output.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    out = output.Output(args.json, args.inches)
    people = list(inputs.read_inputs(args, once=True))
    labelled = list(out.each(people, size_label))
    training = train(labelled, args.pair)
    model, picture = args.out / "classifier.json", args.out / "scatterplots.png"
    save_classifier(model, training.model)
    save_scatterplots(picture, training.lessons)

    lessons = {question: _fields(lesson) for question, lesson in training.lessons.items()}
    counts = {"used": len(labelled), "left_out": len(people) - len(labelled)}
    out.line({"model": model, "scatterplots": picture, **counts, "trained": lessons, "untrained": training.untaught})
    for question, fields in lessons.items():
        _show(out, question, fields)
    for question, reason in training.untaught.items():
        out.say(f"The {question} classifiers stay as shipped: {reason}.")
    out.say(f"Used {counts['used']} rows and left out {counts['left_out']}. Wrote {model} and {picture}.")
    return out.status


def _fields(lesson: Lesson) -> dict[str, Any]:
    methods = {}
    for name, method in lesson.methods.items():
        confusion = lesson.confusion(name)
        methods[name] = {"on": method.names, "accuracy": confusion.trace() / confusion.sum(), "confusion": confusion}
        if isinstance(method, Svm):
            methods[name]["kernel"] = "RBF" if method.gamma else "linear"
        if isinstance(method, Rule):
            methods[name]["thresholds"] = method.thresholds
    chances = lesson.chances["svm"]
    irregular = [
        {
            "source": lesson.sources[row],
            "label": lesson.labels[lesson.classes[row]],
            "taken_for": lesson.labels[chances[row].argmax()],
            "confidence": chances[row].max(),
        }
        for row in lesson.irregular()
    ]
    return {"labels": lesson.labels, "methods": methods, "irregular": irregular}


def _show(out: output.Output, question: str, fields: dict[str, Any]) -> None:
    labels, irregular = fields["labels"], fields["irregular"]
    for name, method in fields["methods"].items():
        title = f"{question.capitalize()} by {name}{_detail(out, method)}: {method['accuracy']:.1%} right when held out"
        rows = [(label, *counts) for label, counts in zip(labels, method["confusion"], strict=True)]
        out.table(("Label", *(f"Taken for {label}" for label in labels)), rows, title)
    rows = [(r["source"], r["label"], r["taken_for"], f"{r['confidence']:.0%}") for r in irregular[:MOST_LISTED]]
    title = f"Irregular for {question}: {len(irregular)} rows, of which the oddest are"
    out.table(("Source", "Label", "Taken for", "Confidence"), rows, title)


def _detail(out: output.Output, method: dict[str, Any]) -> str:
    if "thresholds" not in method:
        return f" ({method['kernel']})" if "kernel" in method else ""
    if method["thresholds"].ndim == 1:
        return f" (female if {' / '.join(method['on'])} > {method['thresholds'][0]:.3f})"
    bounds = zip(method["on"], *method["thresholds"], strict=True)
    return f" (medium: {', '.join(f'{name} {out.amount(low)} to {out.amount(high)}' for name, low, high in bounds)})"
