import pytest

from cuelock.cli.main import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder with no display. Return its status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cuelock.running.equipment.has_display", lambda: False)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in arguments])
        return stop.value.code, "".join(capsys.readouterr())

    return run
