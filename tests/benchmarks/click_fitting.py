"""Fit the convolutions of `segapp.engine.editing.pointer`."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from segapp.engine.editing.pointer import DILATIONS
from segapp.engine.editing.rays import RADII

WIDTH, BATCH = 24, 24


class Pointer(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.first, self.last = nn.Conv2d(inputs, WIDTH, 1), nn.Conv2d(WIDTH, 1, 1)
        self.near = nn.ModuleList(
            nn.Conv2d(WIDTH, WIDTH, 3, padding=(0, gap), dilation=gap) for gap in DILATIONS
        )
        self.ring = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 1) for _ in DILATIONS)

    def forward(self, features):
        hidden = self.first(features).relu()
        for gap, near, ring in zip(DILATIONS, self.near, self.ring, strict=True):
            closed = torch.cat([hidden[:, :, -gap:], hidden, hidden[:, :, :gap]], 2)
            hidden = hidden + (near(closed) + ring(hidden.mean(2, keepdim=True))).relu()
        return self.last(hidden)[:, 0]


def fit_pointer(samples, steps):
    """The weights, by cross-entropy and a soft IoU in which each step counts by its area."""
    torch.manual_seed(0)
    features, targets = (torch.from_numpy(np.array(part)) for part in zip(*samples, strict=True))
    pointer = Pointer(features.shape[1]).to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(pointer.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, steps, pct_start=0.1)
    areas = torch.tensor(RADII**2, dtype=torch.float32)
    for step in range(steps):
        chosen = torch.randint(len(features), (BATCH,))
        shown, wanted = features[chosen].float(), targets[chosen].float()
        if step % 2:
            shown, wanted = shown.flip(2), wanted.flip(1)
        logits = pointer(shown.contiguous(memory_format=torch.channels_last))
        chances = logits.sigmoid()
        both = (chances * wanted * areas).sum((1, 2))
        either = ((chances + wanted) * areas).sum((1, 2)) - both
        loss = 3 * functional.binary_cross_entropy_with_logits(logits, wanted)
        optimizer.zero_grad()
        (loss - (both / (either + 1e-3)).mean()).backward()
        nn.utils.clip_grad_norm_(pointer.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return {name: values.numpy().astype("f2") for name, values in pointer.state_dict().items()}
