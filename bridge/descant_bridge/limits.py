"""What one client may ask of the bridge. docs/bridge.md lists these."""

MESSAGE_BYTES = 16_000_000  # holds the largest MIDI file in base64
TOO_LARGE = f"the message is larger than the limit of {MESSAGE_BYTES:,} bytes"
MESSAGES_A_SECOND = 200
MESSAGES_AT_ONCE = 1_000
MEGABYTES_A_SECOND = 20
OPEN_REQUESTS = 64
OPEN_BYTES = 2 * MESSAGE_BYTES
RUNNING_REQUESTS = 4  # the other open ones wait in line
CLIENTS = 64
SILENT_SECONDS = 60  # a client that reads nothing or answers no ping for this long is dropped
DAW_SECONDS = 15
PHRASE_NOTES = 20_000
CAPTURED_BARS = 256
CAPTURED_NOTES = 5_000
