"""Read a problem from a sheet, and from any separate images of its choices."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...images.arrays import limit_image_size, to_greyscale
from ...images.background import has_colour
from ...images.decoding import ImageSource, decode_image, get_file_name, resolve_encoding
from ...limits import MAX_PANELS, WORKING_PANEL_SIDE, WORKING_SHEET_SIDE
from ...problems import Problem
from ..layout import LayoutOptions, LoadedProblem
from .evidence import PageEvidence
from .hypotheses import MIN_CLEAR_SCORE, Layout, LayoutSearch
from .page import Page
from .panels import build_bongard, build_matrix, build_odd_one_out
from .patterns import read_pattern
from .text import find_likely_rotations

AMBIGUITY_MARGIN = 1.0  # nats by which a layout must lead one of another kind, shape or panel count
TIE_MARGIN = 0.15  # nats: within this, and without help from the solver, the user must choose
VARIANT_COST = 1.0  # nats
MIN_REGULARITY = -7.5  # nats
MAX_UNEXPLAINED_COUNT = 2  # figures, beside a layout that has no block of choices
MIN_TYPICAL_CHOICE_COUNT = 4  # fewer choices must leave no figure unexplained
ADVICE = "crop the image to the puzzle, or give --kind, --grid (such as 3x3 or 1x5) or --choices"


def read_sheet(
    source: ImageSource,
    choice_sources: Sequence[ImageSource],
    options: LayoutOptions,
    has_rule: Callable[[Problem], bool],
) -> LoadedProblem:
    """Return the problem in the image `source`.

    `choice_sources` is empty, one image of all choices, or one image for each. `has_rule` says whether the
    solver finds a rule in a problem, and is called only to decide between plausible layouts.
    """
    if choice_sources and options.kind in ("bongard", "odd"):
        raise InputError(f"--choices goes with a matrix, not with --kind {options.kind}")
    if options.kind == "bongard" and options.grid:
        raise InputError("--grid goes with a matrix, not with --kind bongard")
    if len(choice_sources) > MAX_PANELS:
        raise InputError(
            f"{len(choice_sources)} choices are over the limit of {MAX_PANELS} panels in a problem"
        )
    search, choice_search, files = _search_page(source, options), None, []
    if len(choice_sources) == 1:
        choice_search = _search_page(choice_sources[0], options)
    elif choice_sources:
        files = _decode_images(choice_sources, WORKING_PANEL_SIDE)
    with _prefix_errors(source):
        if choice_sources:
            layouts = search.rank_separate_layouts(choice_search, files[0].shape[1::-1] if files else ())
        elif (
            options.kind in (None, "matrix")
            and not options.grid
            and not _has_framed_matrix(search)
            and (pattern := read_pattern(search.evidence, options.order))
        ):
            return pattern
        else:
            search, layouts = _select_page_variant(search)
        _validate_layouts(search, layouts, bool(choice_sources))

        def build_problem(layout: Layout) -> LoadedProblem:
            if layout.kind == "matrix":
                other = choice_search.evidence if choice_search else None
                return build_matrix(search.evidence, layout, options.order, other, files)
            build = build_bongard if layout.kind == "bongard" else build_odd_one_out
            return build(search.evidence, layout, options.order)

        loaded = _resolve_ambiguity(layouts, build_problem, has_rule)
    if search.evidence.page.is_rectified:
        return replace(loaded, notes=[*loaded.notes, "The image was rotated or warped to level its rows."])
    return loaded


@contextmanager
def _prefix_errors(source: ImageSource) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{get_file_name(source)}: {error}") from None


def _decode_images(sources: Sequence[ImageSource], max_side: int) -> list[np.ndarray]:
    images = resolve_encoding([decode_image(source, max_side) for source in sources])[0]
    return [
        limit_image_size(image if has_colour(image) else to_greyscale(image), max_side) for image in images
    ]


def _search_page(source: ImageSource, options: LayoutOptions) -> LayoutSearch:
    (pixels,) = _decode_images([source], WORKING_SHEET_SIDE)
    with _prefix_errors(source):
        return LayoutSearch.for_page(PageEvidence(Page.rectify(pixels)), options)


def _has_framed_matrix(search: LayoutSearch) -> bool:
    """Return whether the best layout is a grid of frames with the shape of its choices' frames."""
    if not search.layouts or search.layouts[0].kind != "matrix" or len(search.layouts[0].blocks) < 2:
        return False
    context, choices = search.layouts[0].blocks
    ratios = np.divide(context.cell_size, choices.cell_size)
    return min(context.shape) > 1 and all(cell.has_frame for cell in context.cells) and np.ptp(ratios) < 0.03


def _select_page_variant(search: LayoutSearch) -> tuple[LayoutSearch, list[Layout]]:
    """Return the search and the layouts of the page, or of a variant of it whose best layout is better."""
    best = search, search.layouts
    best_score = best[1][0].score if best[1] else -np.inf
    for evidence in _enumerate_variants(search.evidence, best_score):
        other = LayoutSearch.for_page(evidence, search.options)
        if (layouts := other.layouts) and layouts[0].score - VARIANT_COST > best_score:
            best, best_score = (other, layouts), layouts[0].score - VARIANT_COST
    return best


def _enumerate_variants(evidence: PageEvidence, score: float) -> Iterator[PageEvidence]:
    """Yield the page without faint edges if its best `score` is low, and rotated if its print seems to be."""
    if score < MIN_CLEAR_SCORE and (page := evidence.page.remove_faint_edges()):
        yield PageEvidence(page)
    if not (evidence.print.question_marks or evidence.label_words):
        for turns in find_likely_rotations(evidence.page, evidence.print.words):
            rotated = PageEvidence(evidence.page.rotate(turns))
            if (
                rotated.print.question_marks
                or rotated.label_words
                or len(rotated.print.lines) > len(evidence.print.lines)
            ):
                yield rotated


def _validate_layouts(search: LayoutSearch, layouts: Sequence[Layout], has_choices: bool) -> None:
    """Raise InputError unless the best of `layouts` is plausible and accounts for the figures."""
    options = search.options
    if not layouts or layouts[0].regularity < MIN_REGULARITY:
        expected = {"bongard": "two equal sides", "odd": "row or grid of panels"}.get(
            options.kind or "", "puzzle"
        )
        expected = "{}x{} matrix".format(*options.grid) if options.grid else expected
        raise InputError(
            f"found {len(search.evidence.figures)} figures or frames, but no {expected}; {ADVICE}"
        )
    best = layouts[0]
    choice_count = len(best.blocks[-1].cells) if best.kind == "matrix" and len(best.blocks) > 1 else 0
    unexplained = (
        []
        if has_choices or choice_count >= MIN_TYPICAL_CHOICE_COUNT
        else search.find_unexplained(best.blocks)
    )
    if len(unexplained) > (0 if choice_count else MAX_UNEXPLAINED_COUNT):
        raise InputError(
            f"found {best.describe()}, but also {len(unexplained)} figures that fit in no cell; {ADVICE}"
        )


def _resolve_ambiguity(
    layouts: Sequence[Layout],
    build_problem: Callable[[Layout], LoadedProblem],
    has_rule: Callable[[Problem], bool],
) -> LoadedProblem:
    """Return the best layout's problem, or a close alternative's if only that one has a rule."""
    best = layouts[0]
    other = next((layout for layout in layouts if layout.describe() != best.describe()), None)
    loaded = build_problem(best)
    if other is None or other.score < best.score - AMBIGUITY_MARGIN:
        return loaded
    is_selectable = other.option != best.option
    if not has_rule(loaded.problem):
        if has_rule((alternative := build_problem(other)).problem):
            loaded, best, other = alternative, other, best
        elif other.score > best.score - TIE_MARGIN:
            advice = f"give {best.option} or {other.option}" if is_selectable else ADVICE
            raise InputError(f"this may be {best.describe()} or {other.describe()}; {advice}")
    advice = f"give {other.option}" if is_selectable else "crop the image and give --choices"
    note = f"This is read as {best.describe()}; for {other.describe()}, {advice}."
    return replace(loaded, notes=[*loaded.notes, note])
