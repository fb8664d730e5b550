"""cnnlab predict"""

import re
from pathlib import Path
from typing import Annotated

import typer

import cnnlab
from cnnlab.data.bundled import PRETRAINED


def predict(
    images: Annotated[
        list[Path], typer.Argument(help="Picture files, or folders of them.", readable=False)
    ],
    model: Annotated[
        str,
        typer.Option(help="A saved model's file, or a pretrained one, such as resnet18."),
    ] = "reader",
    show: Annotated[
        Path | None, typer.Option(help="Draw each step of reading the pictures in this PNG file.")
    ] = None,
) -> None:
    """Label pictures. Prints a line for each: path, tab, label, tab, confidence."""
    from cnnlab.data.datasets import pictures_in, read_picture
    from cnnlab.data.pictures import PictureError

    named = model in PRETRAINED and not Path(model).is_file()
    network = cnnlab.pretrained(model) if named else cnnlab.load_model(model)
    framing, symbols = network.preparation.framing, set(network.class_names) - set("0123456789")
    files = [f for path in images for f in (path.is_dir() and list(pictures_in(path))) or [path]]
    if show is not None:
        from cnnlab.plots import reading

        reading.check_destination(show, len(files))
    verdicts, failed = [], False
    for file in files:
        try:
            image = read_picture(file, framing, network.input_shape, any_symbol=bool(symbols))
        except (PictureError, OSError) as error:
            reason = error.reason if isinstance(error, PictureError) else f"{error.strerror}."
            typer.echo(f"{_one_line(file)}: {reason}", err=True)
            verdicts.append(reason)
            failed = True
        else:
            chances = network.probabilities(image[None] / 255).ravel()
            label, confidence = network.class_names[chances.argmax()], chances.max()
            typer.echo(f"{_one_line(file)}\t{_one_line(label)}\t{confidence:.3f}")
            verdicts.append(f"{label}, with confidence {confidence:.3f}")
    if show is not None:
        reading.save_steps(show, list(zip(files, verdicts)), network)
    raise typer.Exit(1 if failed else 0)


def _one_line(name: object) -> str:
    """A name whose tabs, line breaks and undecodable bytes cannot upset the table."""
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", lambda c: ascii(c[0])[1:-1], str(name))
