import errno

import pytest

from imagery_solver import InputError
from imagery_solver.atomic_files import open_atomic, write_text_atomic


def test_failed_write_preserves_previous_content(tmp_path):
    write_text_atomic(path := tmp_path / "report.html", "previous")
    with pytest.raises(InputError, match="No space left"), open_atomic(path) as file:
        file.write(b"partial")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert path.read_text() == "previous"
    assert list(tmp_path.iterdir()) == [path]


def test_write_follows_symlink_and_preserves_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_text_atomic(link, ["a", "b"])
    assert (target.read_text(), target.stat().st_mode & 0o777, link.is_symlink()) == ("ab", 0o600, True)
