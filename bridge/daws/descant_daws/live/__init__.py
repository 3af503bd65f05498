"""Descant's Remote Script for Ableton Live 11 and later. Not yet run in Live itself."""


def create_instance(c_instance: object) -> object:
    from .surface import Descant  # it imports modules that exist only inside Live

    return Descant(c_instance)
