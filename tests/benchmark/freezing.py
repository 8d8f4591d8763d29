"""Times `edit freeze` of ResNet50 beside TensorFlow's own freezer."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from . import commands
from .commands import Command
from .table import Row, duration, megabytes

_EXPORT = """
import keras, sys
keras.applications.ResNet50(weights=None).export(sys.argv[1], verbose=False)
"""
_FREEZE = """
import sys, tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
model = tf.saved_model.load(sys.argv[1])
graph = convert_variables_to_constants_v2(model.signatures["serving_default"]).graph
with open(sys.argv[2], "wb") as file:
    file.write(graph.as_graph_def().SerializeToString())
"""


def measure_freezing(binary: Path, python: Path, cache: Path, runs: int) -> Iterator[Row]:
    """`python` must have TensorFlow 2 and Keras 3. Each run of either freezer is a new process."""
    model, output = cache / "resnet50", cache / "resnet50.pb"
    if not model.exists():
        unfinished = model.with_suffix(".part")
        subprocess.run([python, "-c", _EXPORT, unfinished], check=True, capture_output=True)
        unfinished.replace(model)
    freeze = (str(binary), "edit", "freeze", "--no-config", str(model), "-o", str(output))
    racers = [
        Command(freeze, output=output),
        Command((str(python), "-c", _FREEZE, str(model), str(output)), output=output),
    ]
    try:
        ours, theirs = commands.median_costs(racers, runs)
        commands.median_costs(racers[:1], 1)
        # Keras stores each variable twice, so the shard is no measure of the weights.
        weights = output.stat().st_size
    finally:
        output.unlink(missing_ok=True)
    work, peer = "`edit freeze`, ResNet50", "`convert_variables_to_constants_v2`"
    against = f"{peer} {duration(theirs.seconds)}"
    yield Row(work, duration(ours.seconds), against, ours.seconds / theirs.seconds, 1 / 20)
    work, peak = f"Peak memory, {work}", megabytes(ours.peak_bytes)
    yield Row(work, peak, f"weights {megabytes(weights)}", ours.peak_bytes / weights, 1.5)
    against = f"{peer} {megabytes(theirs.peak_bytes)}"
    yield Row(work, peak, against, ours.peak_bytes / theirs.peak_bytes, None)
