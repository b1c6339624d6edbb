"""What a lab can set for its analysis, in analysis.toml. Every key is optional."""

from pathlib import Path

from pydantic import Field

from cuelock.config.toml_files import read_toml, validate
from tasks.settings import Probability, Section

DEFAULT_SETTINGS = Path("analysis.toml")


class Inclusion(Section):
    """What a run must have to enter the group's results."""

    min_trial_share: Probability = 0.5
    each_response: bool = True


class Groups(Section):
    """The column of participants.tsv that names the groups to compare."""

    column: str = ""


class AnalysisSettings(Section):
    groups: Groups = Field(default_factory=Groups)
    inclusion: Inclusion = Field(default_factory=Inclusion)


def load_settings(path: Path | None) -> AnalysisSettings:
    """Read `path`, or else analysis.toml if the working folder has one."""
    if path is None and not DEFAULT_SETTINGS.exists():
        return AnalysisSettings()
    path = path or DEFAULT_SETTINGS
    return validate(AnalysisSettings, read_toml(path), lambda _: str(path))
