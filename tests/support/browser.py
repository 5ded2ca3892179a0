"""Headless Chromium, for testing the report and taking its screenshot."""

import os
import shutil
import subprocess
from tempfile import TemporaryDirectory

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
HEADLESS_OPTIONS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
)


def run_browser(url: str, *options: str) -> subprocess.CompletedProcess[str]:
    assert CHROMIUM
    sandbox_options = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile_directory:
        command = [
            CHROMIUM,
            *HEADLESS_OPTIONS.split(),
            *sandbox_options,
            f"--user-data-dir={profile_directory}",
            *options,
            url,
        ]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
