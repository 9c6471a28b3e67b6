"""pandas and polars frames, and Parquet files. Only a column's distinct values become Python objects."""

from __future__ import annotations

import io
from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np

from kbl.logic.errors import InputError, Place, Source
from kbl.tables.arrays import each_column, number_column
from kbl.tables.records import object_column
from kbl.tables.table import Column, Form

if TYPE_CHECKING:
    import polars as pl

_A_DAY = {"d": 1, "ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}
_FIRST_DAY, _LAST_DAY = ((day - date(1970, 1, 1)).days for day in (date.min, date.max))


def frame_columns(frame: Any) -> list[Column]:
    """A pandas index counts as columns if it has names."""
    if hasattr(frame, "iloc"):
        levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
        series = [*((level, frame.index.get_level_values(level)) for level in levels), *frame.items()]
        return [_pandas_column(str(name), cells) for name, cells in series]
    frame = frame.lazy().collect()
    return each_column(polars_column, frame.get_columns(), frame.height)


def read_parquet(source: Source, data: bytes) -> list[Column]:
    from kbl.tables.isolation import isolated

    message = "this Parquet file is damaged, or too large to hold"
    return isolated(
        InputError.of("unreadable", message, Place(source), "export it again"), _parquet_columns, source, data
    )


def _parquet_columns(source: Source, data: bytes) -> list[Column]:
    import polars as pl

    try:
        return frame_columns(pl.read_parquet(io.BytesIO(data)))
    except (pl.exceptions.PolarsError, OSError) as error:
        message = f"this is not a whole Parquet file: {str(error).partition(chr(10))[0]}"
        raise InputError.of("unreadable", message, Place(source), "export it again") from None


def polars_column(series: pl.Series) -> Column:
    import polars as pl

    dtype = series.dtype
    if dtype.is_float() or (dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128)):
        empty = series.is_null().to_numpy() if series.has_nulls() else None
        return number_column(series.name, series.fill_null(0).to_numpy(), empty)
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        return polars_text(series.cast(pl.String), "objects")
    if dtype.is_nested() or dtype in (pl.Object, pl.Null):
        return object_column(series.name, series.to_list())
    if dtype in (pl.Date, pl.Datetime, pl.Duration):
        days = series.to_physical() // _A_DAY[getattr(dtype, "time_unit", "d")]
        if (beyond := ~days.is_between(_FIRST_DAY, _LAST_DAY)).any():  # polars would panic
            marked = beyond.fill_null(False).cast(pl.Int32).to_numpy() - 1
            return Column(series.name, [OverflowError("a time outside the years 1 to 9999")], marked, "objects")
    codes = series.rank("dense").cast(pl.Int32).fill_null(0).to_numpy() - 1
    return Column(series.name, series.drop_nulls().unique().sort().to_list(), codes, "objects")


def polars_text(series: pl.Series, form: Form) -> Column:
    import polars as pl

    distinct = series.drop_nulls().unique(maintain_order=True)
    if len(distinct) == len(series):
        codes = np.arange(len(series), dtype=np.int32)
    else:
        codes = series.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    return Column(series.name, distinct.to_list(), codes, form)


def _pandas_column(name: str, series: Any) -> Column:
    dtype = getattr(series.dtype, "numpy_dtype", series.dtype)
    if isinstance(dtype, np.dtype) and dtype.kind in "iuf":
        return number_column(name, series.to_numpy(dtype=dtype, na_value=0), np.asarray(series.isna()))
    if dtype.name == "object" and set(map(type, series.to_numpy())) != {str}:
        return object_column(name, [None if gap else cell for cell, gap in zip(series, series.isna(), strict=True)])
    codes, distinct = series.factorize()
    return Column(name, distinct.tolist(), codes.astype(np.int32), "objects")
