import cv2
import numpy as np
import pytest

from imagery_solver.imagery.transforms import RigidTransform
from imagery_solver.perception.alignment import PanelAligner
from imagery_solver.perception.foreground import Foreground
from imagery_solver.perception.segmentation.registered import find_registered_layers

FLAG = np.array([(-0.2, 0.3), (-0.2, -0.3), (0.25, -0.15), (-0.2, 0.0)])
HOOK = np.array([(-0.25, 0.2), (-0.25, -0.3), (0.2, -0.3), (0.2, 0.0), (-0.05, 0.0)])
BASE = np.array([(-0.3, 0.3), (0.3, 0.3), (0.3, 0.1)])


def render_polylines(polylines, width=2, scales=(1, 1), shift=(0, 0)):
    pixels = [np.rint((each * scales + shift + 0.5) * 196).astype(np.int32) for each in polylines]
    return cv2.polylines(np.full((196, 196), 255, np.uint8), pixels, False, 0, width)


def test_register_edges_recovers_stretch_and_shift_of_a_part():
    scales, shift = (1.15, 0.95), (0.06, -0.04)
    panels = [render_polylines([HOOK]), render_polylines([HOOK, BASE], 5, scales, shift)]
    aligner = PanelAligner(Foreground(panels, 2))
    alignment = aligner.register_edges(*aligner.edge_maps, RigidTransform(), False)
    assert alignment.transform(HOOK) == pytest.approx(HOOK * scales + shift, abs=0.025)


@pytest.mark.parametrize("rigid", [RigidTransform(False, 60), RigidTransform(True, 135)])
def test_propose_rotations_ranks_the_true_transform_first(rigid):
    panels = [render_polylines([FLAG]), render_polylines([rigid.to_affine()(FLAG)], 4)]
    aligner = PanelAligner(Foreground(panels, 2))
    assert aligner.propose_rotations(*aligner.edge_maps)[0] == rigid


def test_rigid_transforms_compose_and_invert_as_their_matrices_do():
    first, second = RigidTransform(True, 30), RigidTransform(False, 100)
    assert second.compose(first).to_affine().matrix == pytest.approx(
        (second.to_affine() @ first.to_affine()).matrix
    )
    assert first.compose(second).to_affine().matrix == pytest.approx(
        (first.to_affine() @ second.to_affine()).matrix
    )
    assert first.invert().compose(first) == second.invert().compose(second) == RigidTransform()


def test_residual_separates_the_true_operation_from_others_and_allows_blank_panels():
    panels = [render_polylines(each) for each in ([FLAG], [BASE], [FLAG, BASE], [])]
    flag, base, both, blank = find_registered_layers(Foreground(panels, 4))[0].images
    assert (
        (flag | base).misfit(both) < 1 and (both - base).misfit(flag) < 1 and (flag & base).misfit(blank) < 1
    )
    assert (flag & base).misfit(both) > 3 and flag.misfit(both) > 3 and flag.misfit(blank) > 3
