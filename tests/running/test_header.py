import platform

import pytest

from cuelock.running.header import software


@pytest.mark.parametrize(
    ("system", "release", "version", "recorded"),
    [
        ("Windows", "10", "10.0.19045", "Windows 10"),
        ("Windows", "10", "10.0.22000", "Windows 11"),
        ("Linux", "6.1.0", "#1 SMP", "Linux 6.1.0"),
    ],
)
def test_windows_11_is_told_from_10_by_its_build(monkeypatch, system, release, version, recorded):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "release", lambda: release)
    monkeypatch.setattr(platform, "version", lambda: version)
    assert software.__wrapped__()["system"] == recorded
