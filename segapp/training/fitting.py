"""The training loop. It goes by the clock, and can be stopped and taken up again."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from segapp.core.progress import checkpoint
from segapp.engine.evidence.objects.network.descent import Descent
from segapp.engine.evidence.objects.network.targets import loss_gradient
from segapp.io.atomic import writing
from segapp.io.opening import reading
from segapp.training.module import UNet
from segapp.training.sets import Batches

_BATCH = 12
_RATE, _PLAIN_RATE, _DECAY = 0.012, 0.003, 0.02
_WARM_UP_STEPS = 40
_SECONDS_BETWEEN_SAVES = 60


def fit(
    network: UNet,
    batches: Batches,
    seconds: float,
    state_path: Path,
    on_save: Callable[[float, float], object],
    pace: float = 1,
) -> None:
    """Train for so long in all, counting what `state_path` already holds.

    The rates fall to 0 from `pace` times the usual. `on_save` gets the share done and the error.
    """
    spent = load_state(network, state_path) if state_path.exists() else 0.0
    parameters = list(network.parameters())
    head = network.convolutions[-1].weight
    is_hidden = [parameter.ndim == 4 and parameter is not head for parameter in parameters]
    descent = Descent([parameter.detach().numpy() for parameter in parameters], is_hidden)
    start, saved, errors, steps = time.monotonic() - spent, time.monotonic(), [], 0
    done = min(spent / seconds, 1)
    while True:
        inputs, answers, weights = batches.take(_BATCH)
        outputs = network(torch.from_numpy(inputs))
        error, gradient = loss_gradient(outputs.detach().numpy(), answers, weights)
        gradients = torch.autograd.grad(outputs, parameters, torch.from_numpy(gradient))
        steps += 1
        rate = pace * min(steps / _WARM_UP_STEPS, 1) * (1 - done)
        rates = [_RATE * rate] * len(parameters)
        descent.step([part.numpy() for part in gradients], rates, _PLAIN_RATE * rate, _DECAY)
        errors.append(error)
        done = min((time.monotonic() - start) / seconds, 1)
        checkpoint("Training", done)
        if done == 1 or time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
            with writing(state_path) as draft:
                state: dict[str, Any] = {n: v.numpy() for n, v in network.state_dict().items()}
                with draft.open("wb") as file:
                    np.savez(file, seconds=done * seconds, **state)
            on_save(done, sum(errors) / len(errors))
            saved, errors = time.monotonic(), []
        if done == 1:
            return


def load_state(network: UNet, path: Path) -> float:
    """Give a network the weights of a checkpoint, and return the seconds that they took."""
    with reading(path), np.load(path, allow_pickle=False) as state:
        network.load_state_dict(
            {name: torch.from_numpy(state[name]) for name in network.state_dict()}
        )
        return float(state["seconds"])
