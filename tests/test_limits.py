from pathlib import Path

from imagery_solver import limits


def test_every_limit_is_documented():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text()
    stated = {word.strip(",.") for word in page.split()}
    assert not [name for name, value in vars(limits).items() if name.isupper() and f"{value:,}" not in stated]
