"""Converts the graphs that Descant ships, so that no user needs TensorFlow: `python -m descant_training.recurrent`."""

from descant_training.backend import start


def main() -> None:
    start("tensorflow", "float32")
    from descant_exporters.onnx.recurrent import graph_file
    from descant_training.architectures import ARCHITECTURES
    from descant_training.recurrent.conversion import converted
    from descant_training.recurrent.models import Lstm

    for recipe in ARCHITECTURES.values():
        if issubclass(recipe.model, Lstm):
            model = recipe.model(recipe.width, recipe.layers)
            graph_file(model.architecture).write_bytes(converted(model))


if __name__ == "__main__":
    main()
