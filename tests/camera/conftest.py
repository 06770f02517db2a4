"""A server and mock ONVIF cameras, for the tests that ask and steer them."""

from contextlib import ExitStack

import pytest

from tests.conftest import start_server
from tests.support.odd_cameras import PASSWORD
from tests.support.onvif_camera import REPLIES, OnvifCamera


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    with ExitStack() as stack:
        started = start_server(stack, tmp_path_factory.mktemp("onvif"))
        yield started
        assert PASSWORD not in started.log


@pytest.fixture
def mock(require):
    require(REPLIES.is_dir(), f"the replies in {REPLIES}")
    with ExitStack() as stack:
        yield lambda **switches: stack.enter_context(OnvifCamera(**{"rate": 10} | switches))
