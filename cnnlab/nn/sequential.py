"""A network as a list of layers, each feeding the next."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

import numpy as np
from numpy.typing import ArrayLike

from cnnlab import ops
from cnnlab.fast.threads import infer
from cnnlab.nn import files
from cnnlab.nn.base import Layer, Parameters
from cnnlab.nn.blocks import Block, NamedArrays, backpropagate, inferred
from cnnlab.nn.layers import Flatten
from cnnlab.nn.preparation import Preparation, image_batch
from cnnlab.nn.summary import Summary, summarise
from cnnlab.ops.arrays import Array
from cnnlab.ops.losses import class_labels
from cnnlab.shapes import whole


class Sequential:
    """Layers in order, for images of `input_shape` = (C, H, W). Every method here infers.

    New layers get random parameters from `seed`; a layer that already has some keeps them.
    `forward`, `activations` and `backward` work on prepared input. `scores`, `probabilities`,
    `predict` and `accuracy` take images as they are stored and prepare them.
    """

    def __init__(
        self,
        layers: Iterable[Layer],
        input_shape: Sequence[int] = (1, 28, 28),
        seed: int = 0,
        preparation: Preparation | None = None,
        class_names: Sequence[str] | None = None,
    ) -> None:
        self.layers = list(layers)
        if not self.layers:
            raise TypeError("A Sequential needs a list of layers, such as [Conv(6, 5), ReLU()].")
        self.input_shape = tuple(whole(size, "input_shape") for size in input_shape)
        self.preparation = preparation or Preparation()
        if self.preparation.framing == "auto":
            framing = "digit" if self.input_shape == (1, 28, 28) else "whole"
            self.preparation = replace(self.preparation, framing=framing)
        Block(self.layers).name_layers()
        first = self.preparation.output_shape(self.input_shape)
        #: The shape that enters each layer, then the output's.
        self.shapes = Block(self.layers).trace(first, np.random.default_rng(seed))
        self._slides = not any(isinstance(layer, Flatten) for layer in Block(self.layers).walk())
        classes = self.shapes[-1][0]
        self.class_names = list(map(str, range(classes) if class_names is None else class_names))
        self._not_chosen = list(map(str, range(classes)))  # names that a data set may replace
        if len(self.class_names) != classes:
            raise ValueError(f"{len(self.class_names)} class names, but {classes} outputs.")

    def __getitem__(self, name: str | int) -> Layer:
        """A layer by its name or its position."""
        names = [layer.name for layer in self.layers]
        if isinstance(name, str) and name not in names:
            raise KeyError(f"No layer is called {name!r}. The layers are {', '.join(names)}.")
        return self.layers[names.index(name) if isinstance(name, str) else name]

    def __repr__(self) -> str:
        names = ", ".join(layer.name for layer in self.layers)
        return f"<Sequential with {self.num_parameters:,} parameters: {names}>"

    @property
    def parameters(self) -> Parameters:
        """Every trainable array, under a name such as "C1.weight". They are not copies."""
        return NamedArrays(self.layers, "params")

    @property
    def state(self) -> Parameters:
        """The arrays that are saved but have no gradient, such as "batchnorm1.running_mean"."""
        return NamedArrays(self.layers, "state")

    @property
    def num_parameters(self) -> int:
        return sum(layer.num_parameters for layer in self.layers)

    @property
    def frozen(self) -> bool:
        """Is nothing left to train? Setting it sets every layer, inside the blocks too."""
        return not Block(self.layers).trainable

    @frozen.setter
    def frozen(self, frozen: bool) -> None:
        for layer in Block(self.layers).walk():
            layer.frozen = frozen and not isinstance(layer, Block)

    def split(self, name: str | int) -> tuple["Sequential", "Sequential"]:
        """The layers before `name`, and the rest, which take the first part's `scores` as input.

        Both share this model's layers, so training either trains the model.
        """
        at, as_given = self.layers.index(self[name]), Preparation(framing="features")
        body = Sequential(self.layers[:at], self.input_shape, 0, self.preparation)
        head = Sequential(self.layers[at:], self.shapes[at], 0, as_given)
        head.class_names = self.class_names
        return body, head

    def take_over(self, framing: str, class_names: Sequence[str] = ()) -> None:
        """Frame picture files as the training set was, and take its names unless you gave some."""
        if "features" not in (framing, self.preparation.framing):
            self.preparation = replace(self.preparation, framing=framing)
        if len(class_names) == len(self.class_names) and self.class_names == self._not_chosen:
            self.class_names[:] = self._not_chosen = list(class_names)

    def batch(self, images: ArrayLike) -> Array:
        """One image or many as (N, C, H, W). With no Flatten, a network takes any size."""
        return image_batch(images, self.input_shape, self._slides, self.preparation.framing)

    def prepare(self, images: ArrayLike) -> Array:
        """Images as the first layer wants them: (N, C, H, W) float32, bordered and scaled."""
        return self.preparation(self.batch(images))

    def forward(self, x: Array) -> Array:
        """The last layer's output for prepared input."""
        return Block(self.layers).forward(x)

    def activations(self, x: Array) -> list[Array]:
        """x, followed by every layer's output."""
        return Block(self.layers).activations(x)

    def backward(self, grad: Array, activations: list[Array]) -> Parameters:
        """Backpropagate `grad` from the output; return gradients named as `parameters` are."""
        return backpropagate(inferred(self.layers, activations), grad, to_input=False)[1]

    def as_scores(self, output: Array) -> Array:
        """The output with the largest winning: LeNet-5's distances change sign."""
        return -output if self.layers[-1].smallest_wins else output

    def scores(self, images: ArrayLike) -> Array:
        """Class scores (N, classes); (N, classes, OH, OW) if the network ends in a volume."""
        output = infer(self, self.batch(images), Block)
        if np.isnan(output).any():
            self.check_arrays()
            raise FloatingPointError("The scores are NaN: a layer overflows, or divides by zero.")
        return self.as_scores(output)

    def probabilities(self, images: ArrayLike) -> Array:
        """The softmax of `scores` over the classes, softened by an RBF output's temperature."""
        scores = self.scores(images) / getattr(self.layers[-1], "temperature", 1)
        return ops.softmax(scores.swapaxes(1, -1)).swapaxes(1, -1)

    def predict(self, images: ArrayLike) -> Array:
        """The best class of each image, (N,), as an index into `class_names`."""
        return np.asarray(self.scores(images).argmax(axis=1))

    def accuracy(self, images: ArrayLike, labels: ArrayLike) -> float:
        """The fraction of images whose best class is their label: a number, or a class's name."""
        predicted = self.predict(images)
        if predicted.size != len(predicted):
            raise ValueError(f"Each image got a {predicted.shape[1:]} map of labels, not one.")
        return float(np.mean(predicted.ravel() == self.class_numbers(labels, len(predicted))))

    def class_numbers(self, labels: ArrayLike, count: int) -> Array:
        """The labels of `count` images as numbers, though they may be given as `class_names`."""
        labels = np.asarray(labels)
        if labels.dtype.kind in "OSUT":
            names, which = np.unique(np.array(labels.tolist(), str), return_inverse=True)
            if unknown := [name for name in names.tolist() if name not in self.class_names]:
                raise ValueError(
                    f"The label {unknown[0]!r} is not among the model's {len(self.class_names)} "
                    f"classes. These labels have {len(names)}: end the model with "
                    f"Dense({len(names)}), and give it class_names=sorted(set(labels))."
                )
            labels = np.array([self.class_names.index(name) for name in names])[which]
        return class_labels(labels, count, len(self.class_names))

    def summary(self) -> Summary:
        """A table of each layer's output shape, parameters, connections and receptive field."""
        return summarise(self.layers, self.shapes)

    def save(self, path: files.File) -> None:
        """Write the model to one file, for `cnnlab.load_model` or `load_weights`."""
        own = sorted({type(layer).__name__ for layer in Block(self.layers).walk() if layer.own})
        about = {key: getattr(self, key) for key in ("layers", "input_shape", "class_names")}
        about |= {"preparation": asdict(self.preparation), "own": own, "trial": self._trial()}
        files.write(path, about, self._arrays())

    def load_weights(self, path: files.File) -> None:
        """Take the arrays, class names and framing that `save` wrote for the same layers."""
        about, arrays = files.read(path)
        try:
            self.set_arrays(arrays)
        except ValueError as error:
            raise ValueError(f"{path} is for a model with other layers: {error}") from None
        self.class_names = about.get("class_names", self.class_names)
        self.take_over(about.get("preparation", {}).get("framing", self.preparation.framing))
        comparable = about.get("trial") and tuple(about["input_shape"]) == self.input_shape
        if comparable and not np.allclose(self._trial(), about["trial"], 1e-2, 1e-3, True):
            warnings.warn(
                f"This model's outputs differ from those of the one saved in {path}. Build it in "
                "the same way, and keep what a layer learns in its `params` or `state`.",
                stacklevel=2,
            )

    def set_arrays(self, arrays: Parameters) -> None:
        """Replace all of `parameters` and `state`, or none."""
        has, given = ({k: v.shape for k, v in p.items()} for p in (self._arrays(), arrays))
        for name in has | given:
            if has.get(name) != given.get(name):
                theirs, ours = given.get(name, "missing"), has.get(name, "missing")
                raise ValueError(f"{name} is {theirs} there, and {ours} in the model.")
        for held in self.parameters, self.state:
            held.update({name: arrays[name] for name in held})

    def check_arrays(self) -> None:
        for name, array in self._arrays().items():
            if not np.isfinite(array).all():
                raise FloatingPointError(
                    f"{name} holds NaN or infinity. If training did this, start again from a new "
                    "model, with a smaller learning rate."
                )

    def _arrays(self) -> Parameters:
        return self.parameters | self.state

    @np.errstate(all="ignore")
    def _trial(self) -> Array:
        """A few outputs for one fixed input, which show if loading has brought everything back."""
        noise = np.random.default_rng(0).random((1, *self.input_shape))
        return np.resize(self.forward(self.preparation(noise)), 100)
