"""The kinds of object in a scene, and the composite objects that a set of objects forms."""

from collections.abc import Sequence

from ..perception.objects import Group, Junction, Line, SceneObject
from ..perception.scene import Scene
from ..perception.segmentation import grouping
from ..perception.segmentation.markers import find_markers
from ..perception.segmentation.motifs import find_motif_copies
from .registry import measurement

SceneObjects = Sequence[SceneObject]


@measurement(of="scene", name="picture")
def get_whole_image(scene: Scene) -> SceneObjects:
    """All the foreground of a panel, as one object."""
    return [scene]


@measurement(of="scene", name="figures")
def get_figures(scene: Scene) -> SceneObjects:
    """The connected components, with contours that cross or touch split into separate figures."""
    return scene.figures


@measurement(of="scene", name="parts")
def get_parts(scene: Scene) -> SceneObjects:
    """The figures, with compound ones split into their faces and filled regions."""
    return scene.parts


@measurement(of="scene", name="holes")
def get_holes(scene: Scene) -> SceneObjects:
    """The background regions that the foreground encloses."""
    return [hole for figure in scene.components for hole in figure.holes]


@measurement(of="scene", name="silhouettes")
def get_silhouettes(scene: Scene) -> SceneObjects:
    """The contours that remain after a closing over wiggles, hatching, dashes and dots."""
    return grouping.find_silhouettes(scene.ink)


@measurement(of="scene", name="clusters")
def get_clusters(scene: Scene) -> SceneObjects:
    """The figures, grouped by proximity."""
    return grouping.find_clusters(scene.figures)


@measurement(of="scene", name="lines")
def get_lines(scene: Scene) -> SceneObjects:
    """The centre lines, straight or curved, each continued smoothly through its crossings."""
    return [line for figure in scene.figures for line in figure.skeleton.lines]


@measurement(of="scene", name="segments")
def get_segments(scene: Scene) -> Sequence[Line]:
    """The straight segments, each continued through junctions."""
    return [segment for component in scene.components for segment in component.arrangement.segments]


@measurement(of="scene", name="arcs")
def get_arcs(scene: Scene) -> SceneObjects:
    """The smooth curves, each continued through junctions to a corner, an end or a straight segment."""
    return [arc for component in scene.components for arc in component.arrangement.arcs]


@measurement(of="scene", name="vertices")
def get_vertices(scene: Scene) -> Sequence[Junction]:
    """The points where two or more lines meet: corners, junctions, crossings and tangencies."""
    return [vertex for component in scene.components for vertex in component.arrangement.vertices]


@measurement(of="scene", name="vertex_angles")
def get_vertex_angles(scene: Scene) -> SceneObjects:
    """The angles between adjacent arms at the vertices where only straight segments meet."""
    return [angle for each in get_vertices(scene) if not each.curved_fraction for angle in each.list_angles()]


@measurement(of="scene", name="components")
def get_components(scene: Scene) -> SceneObjects:
    """The connected components of the foreground."""
    return scene.components


@measurement(of="scene", name="copies")
def get_motif_copies(scene: Scene) -> SceneObjects:
    """The faces or filled shapes of the most frequent form, including those that touch."""
    return find_motif_copies(scene.components)


@measurement(of="scene", name="markers")
def get_markers(scene: Scene) -> SceneObjects:
    """The dots, small filled shapes and small rings, including those that touch a line."""
    return find_markers(scene.ink, scene.components)


@measurement(of="scene", name="pieces")
def get_pieces(scene: Scene) -> SceneObjects:
    """The straight segments, split at every junction."""
    return [piece for component in scene.components for piece in component.arrangement.split_segments()]


@measurement(of="scene", name="borders")
def get_borders(scene: Scene) -> SceneObjects:
    """The parts of a contour between consecutive corners, straight or curved."""
    return [border for figure in scene.figures for border in figure.borders]


@measurement(of="scene", name="ends")
def get_end_points(scene: Scene) -> SceneObjects:
    """The end points of lines. The axis of each is the line's tangent there."""
    return [end for figure in scene.figures for end in figure.skeleton.ends]


@measurement(of="scene", name="junctions")
def get_junctions(scene: Scene) -> Sequence[Junction]:
    """The points where lines cross or branch."""
    return [vertex for vertex in get_vertices(scene) if len(vertex.headings) > 2]


@measurement(of="scene", name="corners")
def get_corners(scene: Scene) -> SceneObjects:
    """The tangent discontinuities of lines and contours."""
    return [corner for figure in scene.figures for corner in figure.corners]


@measurement(of="scene", name="angles")
def get_angles(scene: Scene) -> SceneObjects:
    """The angles between adjacent arms of a junction."""
    return [angle for each in get_vertices(scene) if len(each.headings) > 2 for angle in each.list_angles()]


@measurement(of="scene", name="dents")
def get_dents(scene: Scene) -> SceneObjects:
    """The convexity defects of contours. The axis of each is the inward normal of its hull chord."""
    return [dent for figure in scene.figures if figure.is_area for dent in figure.dents]


@measurement(of="scene", name="necks")
def get_necks(scene: Scene) -> SceneObjects:
    """The constrictions between two wider parts of a figure."""
    return [neck for figure in scene.figures for neck in figure.necks]


@measurement(of="scene", name="hatchings")
def get_hatchings(scene: Scene) -> SceneObjects:
    """The fills of parallel lines."""
    return [hatching for figure in scene.figures for hatching in figure.hatching]


@measurement(of="set", name="group")
def build_group(objects: SceneObjects) -> SceneObject | None:
    """Two or more objects, as one."""
    return Group(objects) if len(objects) > 1 else None


@measurement(of="set", name="hull")
def build_hull(objects: SceneObjects) -> SceneObject | None:
    """The convex hull of one object's contour, or of the centres of several."""
    return grouping.build_hull_shape(objects)


@measurement(of="set", name="chain")
def build_chain(objects: SceneObjects) -> SceneObject | None:
    """The line that links each of five or more objects to its neighbours."""
    return grouping.build_chain_figure(objects) if len(objects) >= grouping.MIN_CHAIN_LENGTH else None
