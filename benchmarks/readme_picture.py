"""Draws the READMEs' picture: what each line of chapter 5's layer norm costs.

Run: python benchmarks/readme_picture.py    (needs the test tools, and Chromium on the PATH)
"""

import io
import shutil

import torch
from PIL import Image
from playwright.sync_api import sync_playwright

import npulab
from npulab import language, views
from npulab.course import content, notebooks

FILES = {"en": "docs/result.png", "zh": "docs/result.zh.png"}
SHAPES = [(128, 512), (512,), (512,)]
WIDTH_PX, SCALE, COLOURS = 820, 1.5, 64


def drawing(lang: str) -> str:
    with language.speaking(lang):
        device = npulab.setup("cpu")
        chapter = notebooks.definitions("05_layer_norm")
        inputs = [torch.randn(shape, device=device) for shape in SHAPES]
        result = npulab.profile(chapter["layer_norm_int64"], *inputs)
        return f'<body lang="{lang}" style="margin:0">{views.lines(result).html}'


def main() -> None:
    drawings = {file: drawing(lang) for lang, file in FILES.items()}
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": WIDTH_PX, "height": 100}, device_scale_factor=SCALE
        )
        for file, html in drawings.items():
            page.set_content(html)
            picture = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
            path = content.root() / file
            picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(path, optimize=True)
            print(f"{file}: {path.stat().st_size // 1024} KiB")


if __name__ == "__main__":
    main()
