"""The one exception that Descant raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST = 1000  # characters


class DescantError(ValueError):
    """A refusal. Its message is one line that names the cause, after the option or field at fault if there is one."""

    def __init__(self, cause: str, field: str | None = None) -> None:
        cause, field = _one_line(cause), field and _one_line(field)
        super().__init__(f"{field}: {cause}" if field else cause)
        self.cause, self.field = cause, field


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Put refusals down to a field. Nested fields are joined with dots."""
    try:
        yield
    except DescantError as error:
        raise DescantError(error.cause, f"{field}.{error.field}" if error.field else field) from None
    except RecursionError:
        raise DescantError("is nested too deeply", field) from None


def _one_line(text: str) -> str:
    """A refusal may quote any value. Of a long one it keeps both ends, since the advice comes last."""
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2 - 3]} ... {text[2 - _LONGEST // 2 :]}"
    return " ".join(text.splitlines())
