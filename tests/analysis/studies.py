"""Small studies to analyse."""

from cuelock.analysis.runs import Run
from cuelock.data.folder import DataFolder
from cuelock.data.journal_writer import create_journal
from cuelock.running import simulation
from tasks.steps import Ask

SHORT_CASINO, SHORT_GONOGO = ("blocks=1", "trials_per_block=30"), ("trials_per_condition=6",)


def pressing(*wanted):
    """Press the first of these keys that does anything, and otherwise nothing."""

    def script(step, part):
        if part.phase != "trial" or not isinstance(step, Ask):
            return None
        return [(key, 0.3) for key in wanted if key in step.options][:1]

    return script


def simulate(root, protocol, count, *changes, player=None, seed=1, **parameters):
    job = simulation.Simulation(protocol, changes, root, seed, player, parameters)
    list(simulation.simulate(job, simulation.assign_participants(job, count)))
    return root


def save(root, journal, events=None, **header):
    """Put a journal in a data folder, perhaps with other events or changes to its header."""
    header = journal.header | header
    path = DataFolder(root).journal_path(header["participant"], header["label"])
    create_journal(path, header, journal.events if events is None else events, sync=False)
    return path


def casino_row(number, casino=None, slot1=None, result1=None, slot2=None, result2=None, win=None):
    return {
        "trial": number,
        "status": "complete" if win is not None else "slot_timeout" if casino else "door_timeout",
        "casino": casino,
        "slot1": slot1,
        "slot1_result": result1,
        "slot2": slot2,
        "slot2_result": result2,
        "win": win,
    }


def gonogo_run(*trials):
    """Each trial is (condition, go, outcome)."""
    rows = [
        {"trial": n, "condition": name, "shape": name, "go": go, "outcome": outcome, "rt": None}
        | {"status": "complete", "correct": int(go == name.startswith("go"))}
        for n, (name, go, outcome) in enumerate(trials, 1)
    ]
    return Run("01", "gonogo", rows)
