"""A task's options as flags, for the command line and for lines typed while Descant plays."""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

from descant.options import declared_for


class _Gather(Action):
    """Lets a list be given in pieces: --role 1=bass --role 2=drums."""

    def __call__(self, parser: object, namespace: Namespace, values: object, _: str | None = None) -> None:
        setattr(namespace, self.dest, ",".join(filter(None, [getattr(namespace, self.dest), str(values)])))


def add_options(parser: ArgumentParser, task: str) -> None:
    for name, (_, metavar, _, about, default, _) in declared_for(task).items():
        flag = "--" + name.replace("_", "-")
        if metavar is None:
            parser.add_argument(flag, action="store_true", help=about)
        else:
            about += "" if default is None else f" (default: {default})"
            is_list = metavar == "LIST" or "=" in metavar or name == "style"
            parser.add_argument(flag, action=_Gather if is_list else "store", metavar=metavar, help=about)


def given_options(arguments: Namespace, task: str) -> dict[str, Any]:
    """As typed, for `parse_options`."""
    return {name: getattr(arguments, name) for name in declared_for(task)}
