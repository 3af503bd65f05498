"""Requests and events as JSON, with no I/O. docs/protocol.md describes them."""
