import threading

import pytest

from tests.simulations.learners.mock_endpoint import MockEndpoint


@pytest.fixture
def endpoint():
    with MockEndpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
