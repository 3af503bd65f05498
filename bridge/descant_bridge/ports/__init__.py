"""MIDI ports, the way into any DAW.

`clocks`, `player`, `capture` and `stage` have no I/O and no clock of their own: messages and times go in, messages come
out. `process` runs them on real ports, apart from the server, where `link` and `service` speak to it.
"""
