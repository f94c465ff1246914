"""Checks the user's arrays and frames, and turns them into float64."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, column_or_1d

Array = NDArray[np.float64]

Unchecked: TypeAlias = Any
"""What the user gave. It may come from pandas, which the package does not import."""


class NotNumbers(ValueError, TypeError):
    """Bad input, for which scikit-learn's checks expect a TypeError."""


def table(values: ArrayLike, *, line: bool = False) -> Array:
    """Finite rows. With `line`, a vector is one column."""
    array = _real(values, "X", ensure_2d=not line)
    array = array[:, np.newaxis] if array.ndim == 1 else array
    if not (finite := np.isfinite(array)).all():
        row, column = (int(i) for i in np.unravel_index(finite.argmin(), array.shape))
        names = getattr(values, "column_names", getattr(values, "columns", None))
        name = column if names is None else list(names)[column]
        raise ValueError(
            f"X has {_describe(array[row, column])} in column {name!r}, row {row} (counted from 0)"
        )
    return array


def vector(values: ArrayLike, name: str, size: int) -> Array:
    """One finite value for each row."""
    array = _real(values, name, ensure_2d=False)
    if name == "y":
        array = column_or_1d(array, warn=True)
    if array.shape != (size,):
        raise ValueError(f"{name} has the shape {array.shape}, but X has {size} rows")
    if not (finite := np.isfinite(array)).all():
        row = finite.argmin()
        raise ValueError(f"{name} has {_describe(array[row])} in row {row} (counted from 0)")
    return array


def weights(values: ArrayLike | None, size: int) -> Array | None:
    if values is None:
        return None
    array = vector(values, "sample_weight", size)
    if array.min() < 0:
        raise ValueError(f"sample_weight is negative in row {array.argmin()} (counted from 0)")
    if not array.any():
        raise ValueError("every sample_weight is zero")
    return array


def _describe(value: float) -> str:
    return "a missing value (NaN)" if np.isnan(value) else "infinity"


def _real(values: Unchecked, name: str, *, ensure_2d: bool) -> Array:
    """NumPy would parse text and count the days in dates, so they are refused first."""
    if hasattr(values, "iloc"):
        values = _from_pandas(values, name)
    elif np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values, which are missing")
    elif not hasattr(values, "tocsr"):  # check_array has the advice for a sparse matrix
        values = np.asarray(values)
        if values.ndim == 0:
            raise ValueError(f"{name} must be an array, not {values.item()!r}")
        _require_real(values, name)
        try:
            values = values.astype(np.float64, copy=False)
        except TypeError as error:
            raise NotNumbers(f"{name} holds something other than numbers: {error}") from None
    array: Array = check_array(
        values, dtype=np.float64, ensure_all_finite=False, ensure_2d=ensure_2d, input_name=name
    )
    return array


def _from_pandas(values: Unchecked, name: str) -> Array:
    if values.ndim == 1:
        return _from_series(values, name)
    array = np.empty(values.shape, order="F")
    for j, (label, column) in enumerate(values.items()):
        array[:, j] = _from_series(column, f"column {label!r} of {name}")
    return array


def _from_series(series: Unchecked, where: str) -> Array:
    if series.dtype.name == "category":
        raise ValueError(f"{where} holds categories. Drop it or encode it, as OneHotEncoder does")
    _require_real(series.to_numpy() if series.dtype.kind == "O" else series, where)
    try:
        array: Array = series.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{where} holds something other than numbers: {error}") from None
    return array


def _require_real(values: Unchecked, where: str) -> None:
    kinds = {values.dtype.kind}
    if kinds == {"O"}:
        kinds = {np.dtype(each).kind for each in set(map(type, values.flat))}
    if "c" in kinds:
        raise ValueError(f"Complex data not supported: {where} holds complex numbers")
    if kinds & set("SUT"):
        raise ValueError(f"{where} holds text. Drop it, convert it to numbers or encode it")
    if not kinds <= set("biufO"):
        raise ValueError(f"{where} has the type {values.dtype}, which is not a type of numbers")
