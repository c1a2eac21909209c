"""Tables as CSV and LaTeX, in which the users' text stays text."""

from typing import Any

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "⟦": r"\textbf{[}", "⟧": r"\textbf{]}"}
    | {"→": r"$\rightarrow$", "³": "$^3$", "²": "$^2$", "λ": r"$\lambda$", "†": r"$\dagger$"}
    | {"−": "$-$", "ρ": r"$\rho$", "≥": r"$\geq$", "≤": r"$\leq$"}
)


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with a BOM, for Excel. An apostrophe stops a spreadsheet from running a cell."""

    def guarded(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell

    return table.map(guarded).rename(columns=guarded).to_csv(index=False).encode("utf-8-sig")


def to_latex(table: pd.DataFrame) -> str:
    """A `booktabs` table."""
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]
    columns = [_cells(table.iloc[:, i]) for i in range(table.shape[1])]
    header = [str(name).translate(_LATEX) for name in table.columns]
    first, *rows = (" & ".join(row) + r" \\" for row in [header, *zip(*columns, strict=True)])
    alignment = "".join("r" if is_number else "l" for is_number in numeric)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", first, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def decimals(column: pd.Series) -> int:
    """The fewest decimals that show a column of numbers exactly, or else 3."""
    known = column.dropna()
    return next((d for d in range(8) if (known.round(d) - known).abs().le(1e-12).all()), 3)


def _cells(column: pd.Series) -> list[str]:
    form = f"{{:.{decimals(column)}f}}" if pd.api.types.is_float_dtype(column) else "{}"
    return ["" if pd.isna(cell) is True else form.format(cell).translate(_LATEX) for cell in column]
