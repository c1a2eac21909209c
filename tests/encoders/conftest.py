import pytest


@pytest.fixture
def passes(monkeypatch):
    """The windows that the model really reads."""
    from linmap_core.encoders.transformer import Runner

    read, forward = [], Runner._forward

    def counting(self, windows):
        read.extend(windows)
        return forward(self, windows)

    monkeypatch.setattr(Runner, "_forward", counting)
    return read
