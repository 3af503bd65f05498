import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser_rig import PATIENCE_MS, hosting, launch
from descant_site.build import build_site
from support import need

expect.set_options(timeout=PATIENCE_MS / 4)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The folder of a built site. Do not change it."""
    build_site(folder := tmp_path_factory.mktemp("site"))
    return folder


@pytest.fixture(scope="session")
def site_url(site):
    with hosting(site) as host:
        yield host.url


# Not for the session: while Playwright is open, no other test can start an event loop.
@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def browser(playwright):
    """It has no WebGPU."""
    with launch(playwright, need("chromium")) as chromium:
        yield chromium


@pytest.fixture
def context(browser):
    with browser.new_context() as fresh:
        fresh.set_default_timeout(PATIENCE_MS / 4)
        yield fresh


@pytest.fixture
def page(context):
    """An uncaught error in it fails the test."""
    errors = []
    context.on("weberror", lambda error: errors.append(error.error.stack))
    yield context.new_page()
    assert not errors
