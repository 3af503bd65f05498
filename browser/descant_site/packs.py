"""Files joined into one download, which the worker unpacks before Python can unzip."""

import json
from collections.abc import Mapping


def packed(files: Mapping[str, bytes]) -> bytes:
    """A line of JSON with each file's name and size, then the files."""
    index = json.dumps([(name, len(data)) for name, data in files.items()])
    return b"".join([index.encode(), b"\n", *files.values()])
