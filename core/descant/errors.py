"""The one exception that Descant raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager


class DescantError(ValueError):
    """A refusal. Its message is one line that names the cause, after the option or field at fault if there is one."""

    def __init__(self, cause: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {cause}" if field else cause)
        self.cause, self.field = cause, field


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Put refusals down to a field. Nested fields are joined with dots."""
    try:
        yield
    except DescantError as error:
        raise DescantError(error.cause, f"{field}.{error.field}" if error.field else field) from None
