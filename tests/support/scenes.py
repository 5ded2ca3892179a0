"""Scenes and evaluators of images, for tests of the layers below `solve`."""

from imagery_solver.engine.evaluator import Evaluator
from imagery_solver.engine.rule_files import load_vocabulary
from imagery_solver.engine.tables import SceneTables
from imagery_solver.perception.batch import PanelBatch


def segment_image(image):
    return PanelBatch([image], 1).scenes[0]


def build_evaluator(*images):
    return Evaluator(SceneTables(PanelBatch(images, len(images)), load_vocabulary()))
