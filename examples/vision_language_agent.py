"""A vision-language model as an agent for Push. From the repository's root:

    moonyard evaluate Push-v0 --agent examples.vision_language_agent:Agent --episodes 10 --workers 1

The model is slow, so it is asked only what needs language: which landmark the instruction means.
Plain geometry finds the candidates and the crate, follows the choice, and steers. Set VLM to use
another model that `AutoModelForImageTextToText` loads, or rewrite `Judge` to call a hosted one.
"""

import os
from functools import cache
from typing import Any

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from transformers import AutoModelForImageTextToText, AutoProcessor

from moonyard.tasks.built_in.push.expert import pushing  # private: copy it into your own agent

MODEL = os.environ.get("VLM", "HuggingFaceTB/SmolVLM-256M-Instruct")
QUESTION = (
    'A rover is told: "{}". Does this picture show the place it must go to? Answer yes or no.'
)
ROWS = 96
PERIOD = 0.5
"""Seconds between decisions."""
EYE, HIGHEST, LOWEST = (0.25, 0, 0.7), 22, -76
"""The rover's surround camera, as docs/tasks/push.md describes it."""
ORBIT = 0.95
"""Metres from the crate at which the rover drives round it."""


class Judge:
    def __init__(self) -> None:
        self.processor = AutoProcessor.from_pretrained(MODEL, do_image_splitting=False)
        self.model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype=torch.float32)

    def __call__(self, picture: Image.Image, instruction: str) -> float:
        """How much likelier the model is to answer yes than no, as a logarithm."""
        content = [{"type": "image"}, {"type": "text", "text": QUESTION.format(instruction)}]
        prompt = self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        with torch.inference_mode():
            given = self.processor(text=prompt, images=[picture], return_tensors="pt")
            logits = self.model(**given).logits[0, -1]
        encode = self.processor.tokenizer.encode
        yes, no = (encode(word, add_special_tokens=False)[0] for word in (" Yes", " No"))
        return float(logits[yes] - logits[no])


class Agent:
    senses = {  # noqa: RUF012
        "observations": "visual",
        "cameras": ["surround"],
        "image_size": ROWS,
        "action_repeat": round(10 * PERIOD),
    }
    """What `moonyard evaluate` makes the environment with."""

    def __init__(self, judge: Any = None) -> None:
        self.judge = judge or Judge()

    def reset(self) -> None:
        self.target = self.crate = None
        """Metres from the rover, as x + iy along the world's axes."""

    def __call__(self, observation: dict[str, Any]) -> Any:
        rgb, depth = observation["surround_rgb"], observation["surround_depth"]
        x, y, z = np.moveaxis(EYE + rays(*depth.shape) * depth[..., None], -1, 0)
        heading = complex(*observation["state"][9:11])
        places = (x + 1j * y) * heading

        red, green, blue = np.moveaxis(rgb + 1.0, -1, 0)
        brown = (abs(green / red - 0.73) < 0.1) & (abs(blue / red - 0.5) < 0.12) & (z < 0.3)
        if (brown := brown & (depth < 3) & (abs(places) > 0.3)).any():
            # By the area that each pixel covers, or the near side would outweigh the far one.
            self.crate = np.average(places[brown], weights=depth[brown] ** 2)

        steep = abs(np.gradient(z, axis=0)) > 0.5 * abs(np.gradient(places, axis=0))
        things = landmark_masks(steep & (z > 0.25) & (depth > 0.5) & (depth < 8))
        centres = np.array([places[thing].mean() for thing in things])
        if things and self.target is None:
            scores = [self.judge(crop(rgb, one), observation["instruction"]) for one in things]
            self.target = centres[np.argmax(scores)]
        elif self.target is not None:
            self.target -= PERIOD * heading * complex(*observation["state"][:2])
            near = centres[abs(centres - self.target) < 1.2]
            self.target = near.mean() if len(near) else self.target
        if self.crate is None or self.target is None:
            return [0.0, 0.5]
        return np.clip(pushing(self.crate / heading, self.target / heading, ORBIT), -1, 1)


@cache
def rays(rows: int, columns: int) -> np.ndarray:
    """A unit vector through each pixel, in the rover's frame."""
    row, column = np.indices((rows, columns)) + 0.5
    around = np.pi * (1 - 2 * column / columns)
    up = np.radians(
        20 * np.sinh(np.interp(row, (0, rows), np.arcsinh([HIGHEST / 20, LOWEST / 20])))
    )
    return np.dstack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])


def landmark_masks(tall: np.ndarray) -> list[np.ndarray]:
    """A mask for each run of columns that hold something tall. One may span the picture's seam."""
    columns = ndimage.maximum_filter1d(tall.any(axis=0), 9, mode="wrap")
    runs, _ = ndimage.label(columns)
    if columns[0] and columns[-1]:
        runs[runs == runs[-1]] = runs[0]
    masks = (tall & (runs == run) for run in np.unique(runs[columns]))
    return [mask for mask in masks if mask.sum() > 15]


def crop(rgb: np.ndarray, thing: np.ndarray) -> Image.Image:
    """A square about a thing, enlarged."""
    rows, columns = np.nonzero(thing)
    turns = np.exp(2j * np.pi * columns / rgb.shape[1])
    middle = round(np.angle(turns.mean()) / (2 * np.pi) * rgb.shape[1])
    half = max(len(set(columns)), np.ptp(rows) + 6) * 3 // 4
    square = rgb[max(rows.min() - half // 3, 0) :][: 2 * half]
    square = square.take(range(middle - half, middle + half), axis=1, mode="wrap")
    return Image.fromarray(square).resize((512, 512), Image.Resampling.BICUBIC)
