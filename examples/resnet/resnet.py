"""Export a pretrained ResNet-18 as StableHLO, and turn photos into its input.

python resnet.py export resnet18.mlirbc labels.txt
python resnet.py prepare photo.jpg photo.npy
"""

# The libraries of this example need not be installed where types are checked.
# mypy: disable-error-code="import-not-found"

import argparse
import json
from collections.abc import Mapping
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from huggingface_hub import hf_hub_download
from jax import Array, lax
from numpy.typing import NDArray
from PIL import Image, ImageOps
from safetensors.numpy import load_file

Weights = Mapping[str, NDArray[np.float32]]

WEIGHTS_REPOSITORY = "timm/resnet18.a1_in1k"
# Its configuration names the same thousand ImageNet classes.
LABELS_REPOSITORY = "microsoft/resnet-50"
SIDE = 224
# The share of the photo's shorter side that is kept, and the statistics that the network was trained with.
CROP = 0.95
MEAN = (0.485, 0.456, 0.406)
DEVIATION = (0.229, 0.224, 0.225)


def convolve(weights: Weights, kernel_name: str, norm_name: str, x: Array, stride: int) -> Array:
    """A convolution of an NHWC batch, and the batch normalisation after it."""
    kernel = weights[f"{kernel_name}.weight"]
    margin = kernel.shape[-1] // 2
    x = lax.conv_general_dilated(
        x, jnp.asarray(kernel), (stride, stride), [(margin, margin)] * 2, dimension_numbers=("NHWC", "OIHW", "NHWC")
    )
    scale = weights[f"{norm_name}.weight"] / np.sqrt(weights[f"{norm_name}.running_var"] + 1e-5)
    return x * scale + (weights[f"{norm_name}.bias"] - weights[f"{norm_name}.running_mean"] * scale)


def residual_block(weights: Weights, name: str, x: Array) -> Array:
    shrinks = f"{name}.downsample.0.weight" in weights
    y = jax.nn.relu(convolve(weights, f"{name}.conv1", f"{name}.bn1", x, 2 if shrinks else 1))
    y = convolve(weights, f"{name}.conv2", f"{name}.bn2", y, 1)
    if shrinks:
        x = convolve(weights, f"{name}.downsample.0", f"{name}.downsample.1", x, 2)
    return jax.nn.relu(x + y)


def logits(weights: Weights, images: Array) -> Array:
    x = jax.nn.relu(convolve(weights, "conv1", "bn1", images, 2))
    x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), [(0, 0), (1, 1), (1, 1), (0, 0)])
    for name in (f"layer{layer}.{block}" for layer in range(1, 5) for block in range(2)):
        x = residual_block(weights, name, x)
    return x.mean(axis=(1, 2)) @ weights["fc.weight"].T + weights["fc.bias"]


def export(model: Path, labels: Path) -> None:
    weights = load_file(hf_hub_download(WEIGHTS_REPOSITORY, "model.safetensors"))
    function = jax.jit(lambda images: logits(weights, images))
    exported = jax.export.export(function)(jax.ShapeDtypeStruct((1, SIDE, SIDE, 3), jnp.float32))
    model.write_bytes(exported.mlir_module_serialized)
    names = json.loads(Path(hf_hub_download(LABELS_REPOSITORY, "config.json")).read_text())["id2label"]
    labels.write_text("".join(f"{names[str(number)]}\n" for number in range(len(names))))


def prepare(photo: Path, array: Path) -> None:
    with Image.open(photo) as opened:
        upright = ImageOps.exif_transpose(opened).convert("RGB")
    square = ImageOps.fit(upright, (SIDE, SIDE), Image.Resampling.BICUBIC, bleed=(1 - CROP) / 2)
    pixels = (np.asarray(square) / 255 - MEAN) / DEVIATION
    np.save(array, pixels[None].astype(np.float32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["export", "prepare"])
    parser.add_argument("files", type=Path, nargs=2, metavar="FILE")
    arguments = parser.parse_args()
    (export if arguments.action == "export" else prepare)(*arguments.files)


if __name__ == "__main__":
    main()
