"""`cuelock new`. Each system tests its own shortcut, read as that system's desktop reads it."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cuelock.installing import shortcuts
from cuelock.installing.study_folder import place_warning
from cuelock.launcher.protocol_list import listed_protocols
from tests.lab import need, wait_for

NAMES = ["study", "Zoë's étude 実験", "100% of $HOME & `id`; %f", "[a] (2)"]
if sys.platform != "win32":
    NAMES += ['say "hi" \\s \\']


@pytest.fixture(autouse=True)
def desktop(tmp_path, monkeypatch):
    monkeypatch.setattr(shortcuts, "user_desktop_path", lambda: tmp_path / "Bureau é")
    return tmp_path / "Bureau é"


@pytest.fixture
def arguments_of(tmp_path, monkeypatch):
    """Return a function that gives the arguments with which a shortcut starts Python."""
    if sys.platform == "win32":
        return windows_arguments
    python, seen = tmp_path / "my $env é" / "python", tmp_path / "seen.json"
    python.parent.mkdir()
    python.write_text(
        f"#!{sys.executable}\nimport json, sys\njson.dump(sys.argv[1:], open({str(seen)!r}, 'w'))"
    )
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))

    def start(shortcut):
        assert os.access(shortcut, os.X_OK)
        opener = ["gio", "launch"] if shortcut.suffix == ".desktop" else []
        need(*opener[:1])
        seen.write_text("")
        subprocess.run([*opener, shortcut], check=True)
        return json.loads(wait_for(seen.read_text, 10))

    return start


def windows_arguments(shortcut):
    import pythoncom
    from win32api import CommandLineToArgv
    from win32com.shell import shell

    link = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    link.QueryInterface(pythoncom.IID_IPersistFile).Load(str(shortcut))
    assert Path(link.GetPath(0)[0]).samefile(Path(sys.executable).with_name("pythonw.exe"))
    return CommandLineToArgv(f"pythonw {link.GetArguments()}")[1:]


def opens(folder):
    return ["-P", "-m", "cuelock", "--study", str(folder.resolve())]


@pytest.mark.parametrize("name", NAMES)
def test_the_shortcut_names_its_study_and_is_not_made_twice(command, desktop, arguments_of, name):
    assert [command("new", name)[0] for _ in range(2)] == [0, 0]
    (shortcut,) = desktop.iterdir()
    assert shortcut.stem == f"cuelock {name}" and arguments_of(shortcut) == opens(Path(name))


def test_the_example_is_listed_and_runs(command, monkeypatch):
    assert command("new", "a/b")[0] == 0
    monkeypatch.chdir("a/b")
    assert [path.name for path in Path().iterdir()] == listed_protocols()[:1] == ["example.toml"]
    assert command("simulate", "example.toml", "-n", 1)[0] == 0


@pytest.mark.parametrize("name", ["example.toml", "rig.toml"])
def test_an_existing_study_only_gets_the_shortcut(command, tmp_path, desktop, name):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / name).write_text("the lab's")
    status, output = command("new", "old")
    assert status == 0 and "unchanged" in output and len(list(desktop.iterdir())) == 1
    assert {path.name: path.read_text() for path in (tmp_path / "old").iterdir()} == {name: "the lab's"}


def test_studies_with_one_name_or_a_longer_one_get_a_shortcut_each(command, desktop, arguments_of):
    for folder in ("a/pilot2", "a/pilot", "b/pilot", "a/pilot", "b/pilot"):
        assert command("new", folder)[0] == 0
    assert {path.stem: arguments_of(path) for path in desktop.iterdir()} == {
        "cuelock pilot2": opens(Path("a/pilot2")),
        "cuelock pilot": opens(Path("a/pilot")),
        "cuelock pilot (2)": opens(Path("b/pilot")),
    }


def test_a_labs_own_file_on_the_desktop_stays(command, desktop):
    command("new", "study")
    (theirs,) = desktop.iterdir()
    theirs.write_bytes(b"\xff the lab's")
    assert command("new", "study")[0] == 0
    assert theirs.read_bytes() == b"\xff the lab's" and len(list(desktop.iterdir())) == 2


def test_after_another_install_the_shortcut_is_renewed(command, desktop, arguments_of, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr(sys, "executable", str(desktop.parent / "removed" / "python"))
        assert command("new", "study")[0] == 0
    assert command("new", "study")[0] == 0
    assert [arguments_of(path) for path in desktop.iterdir()] == [opens(Path("study"))]


@pytest.mark.parametrize(
    ("name", "words"), [("file", "is a file"), ("file/study", "file"), ("two\nlines", "Use another name")]
)
def test_what_cannot_be_a_folder_is_refused(command, tmp_path, desktop, name, words):
    (tmp_path / "file").write_text("the lab's")
    status, output = command("new", name)
    assert status == 2 and words in output and not desktop.exists()


def test_an_existing_folder_that_cannot_be_written_is_refused(command, tmp_path, desktop, monkeypatch):
    def deny(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    (tmp_path / "rig.toml").touch()
    # Permissions would not stop root, who runs CI.
    monkeypatch.setattr("cuelock.installing.study_folder.write_whole", deny)
    status, output = command("new", ".")
    assert status == 2 and "cannot be written: Permission denied" in output and not desktop.exists()


def test_a_desktop_that_cannot_be_written_is_named(command, desktop):
    desktop.touch()
    status, output = command("new", "study")
    assert status == 2 and f"No shortcut can be written to {desktop}" in output


@pytest.mark.parametrize(("above", "warned"), [("OneDrive - Uni Köln", True), ("OneDrive study", False)])
def test_a_synchronised_folder_gets_a_warning(command, above, warned):
    status, output = command("new", f"{above}/study")
    assert (status, f"Warning: This folder is in {above}" in output) == (0, warned)


def test_a_network_drive_gets_a_warning(tmp_path, monkeypatch):
    share = SimpleNamespace(fstype="cifs", mountpoint=str(tmp_path / "share"))
    monkeypatch.setattr("psutil.disk_partitions", lambda all: [share])
    assert "network drive" in place_warning(tmp_path / "share/study")
    assert place_warning(tmp_path / "shared") == ""


def test_study_is_refused_with_a_command_that_would_ignore_it(command):
    status, output = command("--study", "elsewhere", "codes", "casino")
    assert status == 2 and "only for the launcher" in output


if sys.platform == "win32":

    def test_a_name_that_windows_would_expand_is_refused(tmp_path, desktop):
        with pytest.raises(shortcuts.BadInput, match="variable"):
            shortcuts.add_shortcut(tmp_path / "%PATH%")
        assert not list(desktop.iterdir())

else:

    @pytest.mark.parametrize("name", NAMES)
    def test_the_macos_script_names_its_study(tmp_path, desktop, arguments_of, name):
        (script,) = {shortcuts.TerminalScript(tmp_path.resolve() / name).add_to(desktop) for _ in range(2)}
        assert arguments_of(script) == opens(tmp_path / name)
