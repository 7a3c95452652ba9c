"""`moonyard run --view`, in a real browser."""

import io
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

QUIET = (
    "disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)
FLAGS = [f"--{flag}" for flag in (*QUIET.split(), "enable-unsafe-swiftshader")]


@pytest.fixture
def page():
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser and not os.environ.get("MOONYARD_CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=browser, args=FLAGS).new_page(
            viewport={"width": 900, "height": 500}
        )


def scene(page):
    """The colours of the part of the window that the panel leaves free."""
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": 500, "height": 500})
    return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), float)


def test_a_browser_shows_orbits_pauses_and_steps_an_episode(page):
    words = "run Navigate-v0 --engine mujoco --scenario mars_plains --agent zero --view"
    words += " --set task.time_limit=900"
    command = [sys.executable, "-c", "from moonyard.cli import main; main()", *words.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        try:
            url = next(
                found[0] for line in run.stderr if (found := re.search(r"http://[\d.:]+", line))
            )
            listening = {
                one.laddr.ip
                for one in psutil.Process(run.pid).net_connections()
                if one.status == "LISTEN"
            }
            assert listening == {"127.0.0.1"}
            page.goto(url)
            status = page.get_by_text(re.compile(r"Seed 0, [\d.]+ s"))
            expect(status).to_contain_text(re.compile(r", [1-9]"), timeout=120_000)
            page.get_by_role("checkbox").first.click()
            page.wait_for_timeout(3000)
            paused = float(status.inner_text().split()[2])
            page.get_by_role("button", name="Step").click()
            expect(status).to_contain_text(f"{paused + 0.1:.2f} s", timeout=60_000)

            before = scene(page)
            red, _, blue = before[400:].mean(axis=(0, 1))
            assert red > 1.5 * blue and before.std(axis=(0, 1)).min() > 5
            assert (
                page.locator("img[src^='blob:']").first.evaluate("image => image.naturalWidth")
                == 320
            )
            page.mouse.move(200, 250)
            page.mouse.down()
            page.mouse.move(400, 330, steps=4)
            page.mouse.up()
            assert any(abs(scene(page) - before).mean() > 3 for _ in range(100))
            expect(status).to_contain_text(f"{paused + 0.1:.2f} s")
        finally:
            run.terminate()
