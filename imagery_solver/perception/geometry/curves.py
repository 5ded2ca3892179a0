"""Unbounded lines and circles as one curve type. Points are complex numbers, x + iy.

A curve is (origin, direction, curvature): a point on it, the unit tangent there, and radians per pixel. A
position is an arc length from the origin. Curves are tuples so that Numba can compile these functions.
"""

import cmath
import math

Curve = tuple[complex, complex, float]

MIN_CROSSING_SINE = 0.05  # lines at a smaller angle count as parallel
MIN_CROSSING_DEPTH = 0.25  # of the tolerance; curves that overlap less are only tangent


def dot_product(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def make_unit_vector(angle: float) -> complex:
    return complex(math.cos(angle), math.sin(angle))


def evaluate_curve(curve: Curve, position: float) -> complex:
    origin, direction, curvature = curve
    if curvature == 0:
        return origin + direction * position
    return origin + direction * (1 - make_unit_vector(curvature * position)) * (1j * (1 / curvature))


def evaluate_tangent(curve: Curve, position: float) -> complex:
    return curve[1] * make_unit_vector(curve[2] * position)


def get_circle_centre(circle: Curve) -> complex:
    return circle[0] + 1j * circle[1] / circle[2]


def project_onto_curve(curve: Curve, point: complex) -> tuple[float, float]:
    """Return the position on `curve` nearest to `point`, and the signed normal distance in px."""
    origin, direction, curvature = curve
    local = (point - origin) * direction.conjugate()
    if curvature == 0:
        return local.real, local.imag
    x, y = curvature * local.real, 1 - curvature * local.imag
    return math.atan2(x, y) / curvature, (1 - math.sqrt(x * x + y * y)) / curvature


def make_curve(start: complex, end: complex, sweep: float) -> tuple[Curve, float]:
    """Return the curve from `start` to `end` that turns by `sweep` radians, and its arc length."""
    chord = abs(end - start)
    if chord == 0:
        return (start, 1 + 0j, 0.0), 0.0
    length = chord * (sweep / 2) / math.sin(sweep / 2) if sweep else chord
    return (start, (end - start) * (1 / chord) * make_unit_vector(-sweep / 2), sweep / length), length


def compute_arc_sweep(start: complex, middle: complex, end: complex) -> float:
    """Return the sweep of the arc through three points."""
    return 2 * cmath.phase((end - middle) * (middle - start).conjugate())


def intersect_curves(a: Curve, b: Curve, tolerance: float) -> tuple[list[complex], list[complex]]:
    """Return the points of tangency within `tolerance` px, and the crossings. A shallow crossing is both."""
    if abs(a[2]) > abs(b[2]):
        a, b = b, a
    if b[2] == 0:
        sine = dot_product(a[1], 1j * b[1])
        return [], [a[0] + a[1] * dot_product(b[0] - a[0], 1j * b[1]) / sine] if abs(
            sine
        ) > MIN_CROSSING_SINE else []
    # Both crossings lie on one line, at `foot` along `axis` from the tighter circle's centre.
    centre, radius = get_circle_centre(b), 1 / abs(b[2])
    if a[2] == 0:
        axis = 1j * a[1]
        foot = dot_product(a[0] - centre, axis)
        gap = abs(abs(foot) - radius)
    else:
        offset, other = get_circle_centre(a) - centre, 1 / abs(a[2])
        centre_distance = abs(offset)
        if centre_distance < tolerance:
            return [], []
        axis, foot = (
            offset / centre_distance,
            (centre_distance**2 + radius**2 - other**2) / (2 * centre_distance),
        )
        gap = min(abs(centre_distance - radius - other), abs(centre_distance + radius - other))
    touches = [centre + axis * math.copysign(radius, foot)] if gap < tolerance else []
    if abs(foot) >= radius or gap <= MIN_CROSSING_DEPTH * tolerance:
        return touches, []
    half = math.sqrt(radius**2 - foot**2)
    return touches, [centre + axis * complex(foot, side) for side in (half, -half)]
