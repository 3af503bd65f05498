"""The clip scripts that `descant install` copies into a DAW. They run there, and speak only the protocol.

lua/ is the code for Ardour and REAPER, entries/ the few lines that each of the two loads, and live/ is Ableton Live's.
"""
