import os
from dataclasses import replace

from segapp.analysis.parallel import Workers
from segapp.batch.processes import Processes
from segapp.core.project import Project
from segapp.io.models import digest, preset

SEEN = []


def meet(model):
    SEEN.append(model)  # so that no later model can have its address
    return os.getpid(), id(model), digest(model)


def test_a_worker_keeps_one_copy_of_the_projects_model_and_takes_any_other():
    own, other, (layer,) = preset("nuclei"), preset("cells"), Project().layers
    project = Project(layers=(replace(layer, model=own),))
    with Processes(Workers(2), project) as processes:
        assert processes.for_images(3) == Workers(2)
        *met, last = processes.for_images(500).map(meet, [own] * 9 + [other])
    assert len(set(met)) == len({process for process, *_ in met} - {os.getpid()})
    assert (met[0][2], last[2]) == (digest(own), digest(other))
