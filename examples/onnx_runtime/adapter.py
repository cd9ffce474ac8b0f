"""ONNX's reference evaluator stands in for your runtime."""

from onnx.reference import ReferenceEvaluator


def load(model, device):
    evaluator = ReferenceEvaluator(model)
    return lambda feeds: evaluator.run(None, feeds)
