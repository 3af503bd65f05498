"""MIDI ports, the way into any DAW.

`clocks`, `player`, `capture`, `stage` and `jam` have no I/O and no clock of their own: messages and times go in, and
messages come out. `process` runs them on real ports, apart from the command, where `link` and `service` speak to it.
"""
