#!/usr/bin/env python3
"""Times a training step of the networks of neural_step.cpp in PyTorch.

usage: neural_peer.py THREADS SECONDS NETWORK...

The peer gets what helps it on a CPU: channels last, the fused optimiser, and a batch that lies ready.
"""

import math
import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

Case = tuple[nn.Module, Callable[[], Tensor], int]


def convolution(inputs: int, outputs: int, side: int) -> nn.Module:
    return nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=False)


def autoencoder(channels: int, filters: int, dropout: float, likelihood: bool) -> Case:
    widths = [2 * filters, filters, 2 * filters, 4 * filters]
    down = nn.ModuleList(convolution(widths[level], widths[level + 1], 3) for level in range(3))
    up = nn.ModuleList(convolution(widths[level + 1], widths[level], 3) for level in range(3))
    first = convolution(channels, widths[0], 1)
    gates = convolution(widths[0], channels, 1)
    variance = convolution(widths[0], 1, 1)
    model = nn.ModuleList([first, down, up, gates, variance]).to(memory_format=torch.channels_last)
    inputs = (torch.rand(16, channels, 32, 32) - 0.5).contiguous(memory_format=torch.channels_last)
    targets = torch.rand(16, 1, 32, 32) - 0.5
    scored = torch.ones_like(targets)

    def loss() -> Tensor:
        entry = first(inputs).relu_()
        skips: list[Tensor] = []
        for layer in down:
            maps = layer(functional.avg_pool2d(skips[-1], 2) if skips else entry).relu_()
            skips.append(functional.dropout2d(maps, dropout))
        maps = skips[-1]
        for level in (2, 1):
            maps = functional.interpolate(up[level](maps).relu_(), scale_factor=2).add_(skips[level - 1])
        maps = up[0](maps).add_(entry).relu_()
        mean = (gates(maps) * inputs).sum(1, keepdim=True) / math.sqrt(channels)
        terms = ((mean - targets) * scored).square()
        if likelihood:
            log_variance = variance(maps).clamp(-8, 8)
            terms = (terms * (-log_variance).exp() + log_variance) * ((log_variance.detach() / 2).exp() * scored)
        return terms.mean()

    return model, loss, len(inputs)


def recurrent(
    extras: int, steps: int, channels: int, hidden: int, layers: int, dense: int, dropout: float, batch: int
) -> Case:
    lstm = nn.LSTM(channels, hidden, layers, dropout=dropout)
    before_output = [nn.Linear(hidden + extras, dense), nn.ReLU(inplace=True)] if dense else []
    head = nn.Sequential(*before_output, nn.Linear(dense or hidden + extras, 1 + extras))
    sequences = torch.rand(steps, batch, channels) - 0.5
    side = torch.rand(batch, extras) - 0.5
    targets = torch.rand(batch) - 0.5

    def loss() -> Tensor:
        last = functional.dropout(lstm(sequences)[1][0][-1], dropout)
        outputs = head(torch.cat([last, side], 1))
        estimates = outputs[:, 0] + (outputs[:, 1:] * side).sum(1) / math.sqrt(max(1, extras))
        return functional.mse_loss(estimates, targets)

    return nn.ModuleList([lstm, head]), loss, batch


CASES: dict[str, Callable[[], Case]] = {
    "dincae": lambda: autoencoder(44, 16, 0, True),
    "dincae-study": lambda: autoencoder(18, 64, 0.1, False),
    "lstm": lambda: recurrent(41, 4, 3, 16, 1, 32, 0, 512),
    "lstm-study": lambda: recurrent(0, 24, 7, 384, 2, 0, 0.25, 256),
}


def time_steps(name: str, seconds: float) -> None:
    model, loss, batch = CASES[name]()
    weights = list(model.parameters())
    optimiser = torch.optim.AdamW(weights, lr=1e-4, fused=True)
    times: list[float] = []
    while sum(times[1:]) < seconds or len(times) < 4:
        start = time.perf_counter()
        optimiser.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_(weights, 5)
        optimiser.step()
        times.append(time.perf_counter() - start)
    median = statistics.median_low(times)
    print(
        f"{name:<13} PyTorch   1 x {torch.get_num_threads()} threads {sum(w.numel() for w in weights):>8} weights "
        f"{1e3 * median:8.2f} ms a step {batch / median:8.0f} examples/s"
    )


if __name__ == "__main__":
    torch.set_num_threads(int(sys.argv[1]))
    for network in sys.argv[3:]:
        time_steps(network, float(sys.argv[2]))
