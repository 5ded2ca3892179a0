"""`imagery-solver describe`: print the figures or strokes perceived in one image."""

import json
from pathlib import Path

import click

from ..text import escape_control_characters
from .options import measurements_option, rules_option
from .outputs import FILE_PATH, check_suffix, validate_output_paths, write_image

MIN_OVERLAY_SIDE = 768  # pixels, so that labels fit beside short strokes


@click.command(epilog="\b\nExample:\n  imagery-solver describe panel.png --overlay overlay.png")
@click.argument("image", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
@click.option("--overlay", type=FILE_PATH, metavar="F.png", help="Trace the figures over the image.")
@rules_option
@measurements_option
def command(image: Path, as_json: bool, overlay: Path | None, rules: tuple[str, ...]) -> None:
    """List the figures or strokes perceived in one image.

    A pen drawing is printed as a turtle program, and any other image as a list of figures. Each
    figure is listed with the concepts that it satisfies.
    """
    from ..engine.rule_files import load_vocabulary
    from ..explain.description import describe_scene
    from ..explain.overlay import draw_marks
    from ..images.normalization import normalize_panel
    from ..perceiving import perceive

    check_suffix("--overlay", overlay, ".png")
    validate_output_paths([image], [overlay])
    pixels = normalize_panel(image)
    description = describe_scene(perceive(pixels, rules), load_vocabulary(rules))
    height, width = pixels.shape[:2]
    fields = {"width": width, "height": height, **description.fields}
    click.echo(
        json.dumps(fields)
        if as_json
        else "\n".join(map(escape_control_characters, description.text.split("\n")))
    )
    if overlay:
        overlay_image = draw_marks(
            pixels, description.marks, max(MIN_OVERLAY_SIDE, width, height), is_numbered=True
        )
        write_image(overlay_image, overlay)
