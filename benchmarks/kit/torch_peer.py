"""Times PyTorch on the kit's problems, and compares its scores with ours.

torch_peer.py cuda|cpu FOLDER. Each file holds native doubles: the number of problems, n, d, the
length scale and lambda, then the points by row, and then our scores. The kernel is Matérn 3/2.
Lines that start with @ are figures for the kit's table of targets.
"""

import math
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

AGREEMENT = 1e-8
LEAF = 2048

Method = Callable[[Tensor, float], Tensor]


def textbook(x: Tensor, mu: float) -> Tensor:
    """The diagonal of (K + mu I)^-1 K, as the formula reads."""
    r = math.sqrt(3) * torch.cdist(x, x)
    k = (1 + r) * torch.exp(-r)
    del r
    factor = torch.linalg.cholesky(k + mu * torch.eye(len(x), dtype=x.dtype, device=x.device))
    return torch.cholesky_solve(k, factor).diagonal().clone()


def lower_triangle(x: Tensor, mu: float) -> Tensor:
    """K + mu I by blocks of columns, in place, with the layout that LAPACK and cuSOLVER want."""
    x = math.sqrt(3) * x
    a = x.new_zeros(len(x), len(x))
    for j in range(0, len(x), LEAF):
        r = torch.cdist(x[j : j + LEAF], x[j:])
        decay = r.neg().exp_()
        torch.addcmul(decay, decay, r, out=a[j : j + LEAF, j:])
    a.diagonal().fill_(1 + mu)
    return a.T


def cholesky(a: Tensor) -> Tensor:
    """The library's own factorisation, over its input and with no wait for a status."""
    info = torch.empty((), dtype=torch.int32, device=a.device)
    torch.linalg.cholesky_ex(a, out=(a, info))
    return a


def by_columns(x: Tensor, mu: float) -> Tensor:
    """1 - mu |L^-1 e_i|^2, solving only with the trailing triangle: 2 n^3 / 3 flops."""
    factor = cholesky(lower_triangle(x, mu))
    sums = []
    for j in range(0, len(x), LEAF):
        rest = len(x) - j
        unit = torch.eye(min(LEAF, rest), rest, dtype=x.dtype, device=x.device).T
        columns = torch.linalg.solve_triangular(factor[j:, j:], unit, upper=False)
        sums.append(torch.linalg.vector_norm(columns, dim=0).square_())
    return 1 - mu * torch.cat(sums)


def by_products(x: Tensor, mu: float) -> Tensor:
    """The same scores, with nearly all the flops of the factor and its inverse in products."""
    a = lower_triangle(x, mu)
    blocks = [slice(j, min(j + LEAF, len(x))) for j in range(0, len(x), LEAF)]
    for b in blocks:  # leaves L below the diagonal blocks, and the inverses of its own on them
        a[b.start :, b].addmm_(a[b.start :, : b.start], a[b, : b.start].T, alpha=-1)
        leaf = torch.linalg.cholesky_ex(a[b, b]).L
        unit = torch.eye(len(leaf), dtype=x.dtype, device=x.device)
        a[b, b] = torch.linalg.solve_triangular(leaf, unit, upper=False)
        a[b.stop :, b] = a[b.stop :, b] @ a[b, b].T
    for b in blocks:  # finishes this block of rows of L^-1, and adds its share to those below
        a[b, : b.start] = a[b, b] @ a[b, : b.start]
        a[b.stop :, : b.start].addmm_(a[b.stop :, b], a[b, : b.start], alpha=-1)
        a[b.stop :, b] = (a[b.stop :, b] @ a[b, b]).neg_()
    return 1 - mu * torch.linalg.vector_norm(a, dim=0).square_()


def batch_factors(x: Tensor, mu: float) -> Tensor:
    """The Cholesky factors of K + mu I for a batch of problems."""
    x = math.sqrt(3) * x
    a = torch.cdist(x, x)
    decay = a.neg().exp_()
    a = decay.addcmul_(decay, a)
    a.diagonal(dim1=1, dim2=2).fill_(1 + mu)
    factors: Tensor = torch.linalg.cholesky_ex(a).L
    return factors


def by_solves(x: Tensor, mu: float) -> Tensor:
    factors = batch_factors(x, mu)
    unit = torch.eye(x.shape[1], dtype=x.dtype, device=x.device).expand_as(factors)
    inverses = torch.linalg.solve_triangular(factors, unit, upper=False)
    return 1 - mu * torch.linalg.vector_norm(inverses, dim=1).square_()


def by_inverses(x: Tensor, mu: float) -> Tensor:
    return 1 - mu * torch.cholesky_inverse(batch_factors(x, mu)).diagonal(dim1=1, dim2=2)


def timed(method: Method, x: Tensor, mu: float, device: torch.device) -> tuple[float, Tensor]:
    """From points on the host to scores on the host, as ours is timed."""
    start = time.perf_counter()
    scores = method(x.to(device), mu).cpu()
    return time.perf_counter() - start, scores


def measure(
    name: str, run: Callable[[Tensor], tuple[float, Tensor]], x: Tensor, ours: Tensor
) -> tuple[float, bool]:
    """Prints and returns the best time, NaN if memory ran out, and whether the answers agree."""
    try:
        run(x[: 2 * LEAF])
        best, scores = run(x)
        for _ in range(20 if best < 0.1 else 2):
            if best < 5:
                best = min(best, run(x)[0])
    except torch.cuda.OutOfMemoryError:
        print(f"{name:<22} not measured: it does not fit on the device")
        return math.nan, True
    difference = float(((scores - ours) / ours).abs().max())
    agrees = difference <= AGREEMENT
    verdict = "" if agrees else f", more than {AGREEMENT}: THE ANSWERS DISAGREE"
    print(f"{name:<22} {best:8.4f} s, largest relative difference {difference:.1e}{verdict}")
    return (best if agrees else math.nan), agrees


def largest_gpu() -> torch.device:
    """The one that Leverage takes too."""
    count = torch.cuda.device_count()
    index = max(range(count), key=lambda i: torch.cuda.get_device_properties(i).total_memory)
    return torch.device("cuda", index)


def compare(path: Path, device: torch.device) -> bool:
    """Times every method that suits the file, and tells whether all agree with our scores."""
    values = torch.frombuffer(bytearray(path.read_bytes()), dtype=torch.float64)
    count, n, d = (int(value) for value in values[:3])
    scale, lam = float(values[3]), float(values[4])
    end = 5 + count * n * d
    x = (values[5:end].reshape(count, n, d) / scale).squeeze(0)
    ours = values[end:].reshape(count, n).squeeze(0)
    shape = f"{count}x{n}" if count > 1 else f"{n}"
    groups: dict[str, list[Method]] = (
        {"batched": [by_solves, by_inverses]}
        if count > 1
        else {"tuned": [by_columns, by_products], "textbook": [textbook]}
    )
    print(f"PyTorch {torch.__version__} on {device}, {shape} points")
    agreed = True
    for group, methods in groups.items():
        times = []
        for method in methods:
            name = group if len(methods) == 1 else f"{group}, {method.__name__}"
            seconds, agrees = measure(
                name, partial(timed, method, mu=n * lam, device=device), x, ours
            )
            agreed &= agrees
            if not math.isnan(seconds):
                times.append(seconds)
            torch.cuda.empty_cache()
        if times:
            print(f"@{group}.{shape} {min(times)}")
    return agreed


def main() -> int:
    kind, folder = sys.argv[1:]
    if kind == "cuda" and not torch.cuda.is_available():
        print(f"not measured: PyTorch {torch.__version__} cannot use the GPU")
        return 0
    device = largest_gpu() if kind == "cuda" else torch.device("cpu")
    agreed = [compare(path, device) for path in sorted(Path(folder).iterdir(), reverse=True)]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
