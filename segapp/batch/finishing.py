"""The end of a run, at which its tables and all waiting masks take the places of the last run's."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from segapp.batch.assembling import Assembler
from segapp.batch.conditions import Conditions
from segapp.batch.inputs import Tell
from segapp.batch.jobs import Job
from segapp.batch.ledger import Ledger, Written
from segapp.batch.planning import Planned
from segapp.batch.records import Record
from segapp.batch.run_gates import with_settled_gates
from segapp.core.project import Project
from segapp.io.atomic import make_folder, put_in_place, remove, reporting_refusal
from segapp.io.fingerprint import fingerprint
from segapp.io.methods import method_record, model_files
from segapp.io.models import save_model

_LAST_COMPLETE = "_last_complete"


def drafts_of(job: Job, record: Record) -> dict[Path, Written]:
    return {job.stage / name: Written(name, f, job.origin) for name, f in record.files.items()}


def file_record(job: Job) -> None:
    """Once a job's files are in place."""
    make_folder(job.record_path.parent)
    put_in_place(job.staged_record_path, job.record_path)
    remove(job.stage)


def finish(
    ledger: Ledger,
    done: Sequence[Planned],
    conditions: Sequence[Conditions],
    project: Project,
    has_lost_images: bool,
    tell: Tell,
) -> None:
    """`has_lost_images` says that some which the last run tabled have failed in this one."""
    stage = ledger.hidden / "staged" / "run"
    remove(stage)
    make_folder(stage)
    with reporting_refusal(ledger.folder):
        layers = with_settled_gates(project.layers, done, tell)
        assembler = Assembler(done, conditions, layers, tell)
        for table in assembler.tables:
            ledger.check_free(table)
            assembler.write(stage / table)
        _write_recipe(stage, ledger, replace(project, layers=tuple(layers)), tell)
        earlier = [w.name for w in ledger.present() if not w.origin and _is_of_one_run(w.name)]
        if has_lost_images:
            _keep_last_complete(stage, ledger, earlier, tell)
            earlier = [name for name in earlier if _LAST_COMPLETE not in name]

    # Tables go first: they are what another program is likeliest to hold open.
    files = sorted(stage.iterdir(), key=lambda path: path.suffix != ".csv")
    drafts = {path: Written(path.name, fingerprint(path)) for path in files}
    waiting = [(p.job, p.record) for p in done if p.is_staged and p.record]
    for job, record in waiting:
        drafts |= drafts_of(job, record)
    ledger.publish(drafts)
    for job, _ in waiting:
        file_record(job)
    outdated = set(earlier) - {path.name for path in files}
    for planned in done:  # the tracks of a layer that no longer has any
        if planned.record:
            outdated |= set(planned.job.outputs.tracks.values()) - set(planned.record.files)
    for name in outdated:
        ledger.withdraw(name)
    remove(stage.parent)
    ledger.tidy()


def _is_of_one_run(name: str) -> bool:
    """A model may be the only copy of what someone has taught, and is never withdrawn."""
    return name.endswith((".csv", ".toml"))


def _write_recipe(stage: Path, ledger: Ledger, project: Project, tell: Tell) -> None:
    for name, model in model_files(project.layers).items():
        if not (ledger.folder / name).exists():  # the name follows from the contents
            save_model(stage / name, model)
    name = "recipe.toml"
    while not ledger.is_free(name):
        name = name.replace(".toml", "_used.toml")
    if name != "recipe.toml":
        tell(f"{ledger.folder / 'recipe.toml'} is yours, and stays. This run's recipe is {name}.")
    (stage / name).write_text(method_record(project.layers, project.channel_names), "utf-8")


def _keep_last_complete(stage: Path, ledger: Ledger, earlier: list[str], tell: Tell) -> None:
    """A table that lacks some images is no full successor."""
    if not any(_LAST_COMPLETE in name for name in earlier):
        for name in filter(ledger.is_ours, earlier):
            copy = Path(name).with_stem(Path(name).stem + _LAST_COMPLETE).name
            if ledger.is_free(copy):
                shutil.copyfile(ledger.folder / name, stage / copy)
    if earlier:
        tell(f"The tables lack the images that failed. The earlier ones end in {_LAST_COMPLETE}.")
