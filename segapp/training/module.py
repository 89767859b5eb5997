"""The architecture in PyTorch, with batch normalization that is folded in afterwards."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from segapp.core.arrays import Floats
from segapp.engine.evidence.objects.network.architecture import CONVOLUTIONS


class UNet(nn.Module):  # type: ignore[misc]
    def __init__(self, is_normalized: bool = True) -> None:
        """Stored weights have their normalization folded in, and are tuned without one."""
        super().__init__()
        self.convolutions, self.norms = nn.ModuleList(), nn.ModuleList()
        for step in CONVOLUTIONS:
            has_norm = is_normalized and step.has_relu
            self.convolutions.append(
                nn.Conv2d(
                    step.inputs,
                    step.outputs,
                    step.side,
                    step.stride,
                    step.padding,
                    bias=not has_norm,
                )
            )
            self.norms.append(
                nn.BatchNorm2d(step.outputs, momentum=0.02) if has_norm else nn.Identity()
            )
        self.to(memory_format=torch.channels_last)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        outputs = [image.contiguous(memory_format=torch.channels_last)]
        for step, convolve, norm in zip(CONVOLUTIONS, self.convolutions, self.norms, strict=True):
            values = norm(convolve(outputs[step.source]))
            if step.doubles:
                values = functional.interpolate(values, scale_factor=2)
            if step.skip is not None:
                values = values + outputs[step.skip]
            outputs.append(values.relu_() if step.has_relu else values)
        return outputs[-1]

    def take_weights(self, weights: tuple[Floats, ...], biases: tuple[Floats, ...]) -> None:
        """For a network without normalization."""
        for convolve, weight, bias in zip(self.convolutions, weights, biases, strict=True):
            convolve.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})

    def folded(self) -> tuple[tuple[Floats, ...], tuple[Floats, ...]]:
        """The weights and biases of plain convolutions that give the same answers."""
        weights, biases = [], []
        for convolve, norm in zip(self.convolutions, self.norms, strict=True):
            weight, bias = convolve.weight, convolve.bias
            if isinstance(norm, nn.BatchNorm2d):
                weight, bias = nn.utils.fuse_conv_bn_weights(
                    weight,
                    bias,
                    norm.running_mean,
                    norm.running_var,
                    norm.eps,
                    norm.weight,
                    norm.bias,
                )
            weights.append(np.array(weight.detach().numpy(), order="C"))
            biases.append(np.array(bias.detach().numpy()))
        return tuple(weights), tuple(biases)
