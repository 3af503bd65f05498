"""Joins Descant to DAWs: a websocket server, an HTTP app and MIDI ports."""
