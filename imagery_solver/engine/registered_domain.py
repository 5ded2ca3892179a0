"""The domain of registered images, whose rotations are fitted and may have any angle."""

from typing import Any

import numpy as np

from ..imagery.transforms import RigidTransform
from .constraints import CELL_NAMES, CheckTable
from .domains import MAX_RESIDUAL
from .image_domain import CHECKS_PER_OUTLIER, ImageDomain
from .scoring import GAUSSIAN_EXPONENT, convert_to_similarity

# Squared tolerances: the variance of exact copies, and the largest error that is taken for imprecision.
MIN_VARIANCE, MAX_NOISE_ERROR = 0.4, 1.5
REFUTING_RESIDUAL = 2.2  # from here, a cell violates the rule
COPY_PROBABILITY = 0.3  # that a cell, without any rule, is a copy of another in its line
RESIDUAL_MARGIN = 0.3  # tolerances: a transform that fits this much worse than the best is not the one meant


class RegisteredImageDomain(ImageDomain):
    """`RegisteredImage` values, in object arrays."""

    def evaluate_checks(self, table: CheckTable, is_exhaustive: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The precision of a drawing is unknown, so each constraint's best check estimates it."""
        similarities, is_defined = super().evaluate_checks(table, is_exhaustive)
        errors, is_owned = np.log(similarities) / GAUSSIAN_EXPONENT, table.context_owners[..., None] > 0
        smallest = np.where(is_owned, errors[: table.context_count], np.inf).min(
            axis=1, initial=MAX_NOISE_ERROR
        )
        owners = np.concatenate([table.context_owners.T, *[table.open_owners.T] * table.candidate_count])
        residuals = np.sqrt(errors / (owners @ (MIN_VARIANCE + smallest / 2)))
        if not is_exhaustive:
            failure_counts = table.context_owners @ (residuals[: table.context_count] > REFUTING_RESIDUAL)
            is_refuted = failure_counts > (is_owned.sum(axis=1) >= CHECKS_PER_OUTLIER)
            residuals[owners @ is_refuted > 0] = MAX_RESIDUAL
        # The Gaussian tail is too heavy for a choice that lacks a whole stroke.
        return convert_to_similarity(residuals + np.maximum(residuals - REFUTING_RESIDUAL, 0)), is_defined

    def adjust_null_probabilities(self, probabilities: np.ndarray, table: CheckTable) -> np.ndarray:
        """An operation explains nothing where its result already resembles one of its operands."""
        residuals = np.full((table.context_count, self.values.shape[1]), MAX_RESIDUAL)
        for row, check in zip(residuals, table.checks):
            panels = [panel for name, panel in check.operands if panel != check.target and name in CELL_NAMES]
            pair_residuals = self.compute_residuals(self.values[panels], self.values[check.target])
            row[:] = pair_residuals.min(axis=0, initial=MAX_RESIDUAL)
        copies, owners = convert_to_similarity(residuals), table.context_owners
        means = owners @ copies / np.maximum(owners.sum(axis=1, keepdims=True), 1)
        return probabilities + COPY_PROBABILITY * np.concatenate([copies, table.open_owners.T @ means])

    def apply_same_transform(self, bitmap: Any, source: Any, result: Any, target: Any) -> Any:
        residuals = {
            rigid: self.get_residual(source.apply_rigid(rigid), result)
            for rigid in (RigidTransform(), *source.propose_rotations(result))
        }
        limit = min(residuals.values()) + RESIDUAL_MARGIN
        if residuals[RigidTransform()] < limit:
            return None
        outputs = [bitmap.apply_rigid(rigid) for rigid, residual in residuals.items() if residual < limit]
        return self.select_nearest(target, *outputs)

    def apply_best_rotation(self, image: Any, target: Any) -> Any:
        """Return `image`, rotated but not mirrored, to be nearest to `target`. A copy is no rotation."""
        rigids = [
            rigid for rigid in image.propose_rotations(target) if rigid.degrees and not rigid.is_mirrored
        ]
        return self.select_nearest(target, *map(image.apply_rigid, rigids)) if rigids else None
