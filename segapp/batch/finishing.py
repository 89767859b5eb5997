"""The end of a run, at which its tables and all waiting masks take the places of the last run's."""

import csv
import shutil
from collections.abc import Sequence
from pathlib import Path

from segapp.batch.inputs import Tell
from segapp.batch.jobs import Job
from segapp.batch.ledger import Ledger, Written
from segapp.batch.planning import Planned
from segapp.batch.records import Record, rows_of
from segapp.core.layer import LayerSpec
from segapp.core.progress import checkpoint
from segapp.io.atomic import TEXT_BUFFER, make_folder, put_in_place, remove, reporting_refusal
from segapp.io.fingerprint import fingerprint
from segapp.io.methods import method_record, model_files
from segapp.io.models import save_model
from segapp.io.tables import open_table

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
    layers: Sequence[LayerSpec],
    has_lost_images: bool,
    tell: Tell,
) -> None:
    """`has_lost_images` says that some which the last run tabled have failed in this one."""
    stage = ledger.hidden / "staged" / "run"
    remove(stage)
    make_folder(stage)
    with reporting_refusal(ledger.folder):
        for table in dict.fromkeys(name for p in done if p.record for name in p.record.columns):
            ledger.check_free(table)
            _write_table(stage / table, done)
        _write_recipe(stage, ledger, layers, tell)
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
    for name in set(earlier) - {path.name for path in files}:
        ledger.withdraw(name)
    remove(stage.parent)
    ledger.tidy()


def _is_of_one_run(name: str) -> bool:
    """A model may be the only copy of what someone has taught, and is never withdrawn."""
    return name.endswith((".csv", ".toml"))


def _write_table(path: Path, done: Sequence[Planned]) -> None:
    """Only a little of one image's rows is held at a time."""
    parts = [
        (p, p.record.columns[path.name]) for p in done if p.record and path.name in p.record.columns
    ]
    columns = list(dict.fromkeys(name for _, own in parts for name in own))
    with open_table(path, columns) as table:
        for number, (planned, own) in enumerate(parts):
            checkpoint(f"Writing {path.name}", number / len(parts))
            job = planned.job
            record_path = job.staged_record_path if planned.is_staged else job.record_path
            with rows_of(record_path, path.name) as rows:
                if own == columns:
                    shutil.copyfileobj(rows, table, TEXT_BUFFER)
                else:
                    csv.DictWriter(table, columns).writerows(csv.DictReader(rows, own))


def _write_recipe(stage: Path, ledger: Ledger, layers: Sequence[LayerSpec], tell: Tell) -> None:
    for name, model in model_files(layers).items():
        if not (ledger.folder / name).exists():  # the name follows from the contents
            save_model(stage / name, model)
    name = "recipe.toml"
    while not ledger.is_free(name):
        name = name.replace(".toml", "_used.toml")
    if name != "recipe.toml":
        tell(f"{ledger.folder / 'recipe.toml'} is yours, and stays. This run's recipe is {name}.")
    (stage / name).write_text(method_record(layers), "utf-8")


def _keep_last_complete(stage: Path, ledger: Ledger, earlier: list[str], tell: Tell) -> None:
    """A table that lacks some images is no full successor."""
    if not any(_LAST_COMPLETE in name for name in earlier):
        for name in filter(ledger.is_ours, earlier):
            copy = Path(name).with_stem(Path(name).stem + _LAST_COMPLETE).name
            if ledger.is_free(copy):
                shutil.copyfile(ledger.folder / name, stage / copy)
    if earlier:
        tell(f"The tables lack the images that failed. The earlier ones end in {_LAST_COMPLETE}.")
