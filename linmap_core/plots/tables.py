"""Tables as CSV, Parquet, xlsx and LaTeX, in which the users' text stays text."""

import io
import re
import textwrap
from collections.abc import Callable
from typing import Any

import pandas as pd

from linmap_core.errors import InputError

_SHEET_ROWS, _SHEET_CELL = 1_048_575, 32_767
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A signed score, an interval, or a score with its interval: nothing that a spreadsheet can run.
_SCORE = re.compile(r"N|N to N|N \(N to N\)".replace("N", r"[+-]?[0-9]+\.[0-9]+"))
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | dict.fromkeys([*range(32), 127], " ")
    | {"[": "{[}", "]": "{]}", "*": "{*}", "⟦": r"\textbf{[}", "⟧": r"\textbf{]}"}
    | {"→": r"$\rightarrow$", "³": "$^3$", "²": "$^2$", "λ": r"$\lambda$", "†": r"$\dagger$"}
    | {"−": "$-$", "ρ": r"$\rho$", "≥": r"$\geq$", "≤": r"$\leq$"}
    | {"Δ": r"$\Delta$", "↔": r"$\leftrightarrow$", "≈": r"$\approx$", "‡": r"$\ddagger$"}
)
# In characters, and in lines.
_HEADER_WIDTH, _CELL_WIDTH, _PAGE_LINES = 12, 45, 35
_SHRINK = r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_BEYOND_PDFLATEX = re.compile("[^\n -~À-ÏÑ-Ýß-ïñ-ýÿ–—‘’“”…±·°]")
NEXT_PART = "\n\\medskip\n"
_PACKAGES = "% Needs \\usepackage{booktabs,graphicx}\n"
_XELATEX = (
    "% Compile with XeLaTeX: this table has letters that pdfLaTeX lacks. It needs a font that has\n"
    "% them, such as this one for Bengali, Cyrillic and IPA:\n"
    "% \\usepackage{fontspec}\\setmainfont{FreeSerif}[Script=Bengali]\n"
)


def to_csv(table: pd.DataFrame, caveat: str = "") -> bytes:
    """UTF-8 with a BOM, for Excel. An apostrophe stops a spreadsheet from running a cell.

    A `caveat` fills a last column, so that it stays with any rows that are copied out.
    """
    if caveat and "caveat" not in table:
        table = table.assign(caveat=caveat)
    cells = table.astype(object).map(_csv_cell).rename(columns=_csv_cell)
    return cells.to_csv(index=False).encode("utf-8-sig")


def _csv_cell(cell: Any) -> str:
    if pd.isna(cell) is True:
        return ""
    if pd.api.types.is_float(cell):
        # Seven digits are what float32 holds.
        return f"{cell:.7g}" if abs(cell) < 1e7 else f"{cell:.0f}"
    if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) and not _SCORE.fullmatch(cell):
        return f"'{cell}"
    return str(cell)


def to_xlsx(table: pd.DataFrame) -> bytes:
    """Every text is a cell of text, whatever it starts with."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    if len(table) > _SHEET_ROWS:
        raise InputError(f"A sheet holds {_SHEET_ROWS:,} rows. Write CSV or Parquet.")
    try:
        with xlsxwriter.Workbook(file := io.BytesIO(), {"constant_memory": True}) as book:
            _fill_sheet(book.add_worksheet(), table)
    except (OSError, FileCreateError) as error:
        raise InputError(
            f"The workbook cannot be built in the folder for temporary files ({error}). Free some "
            "space there, or write CSV or Parquet."
        ) from error
    return file.getvalue()


def _fill_sheet(sheet: Any, table: pd.DataFrame) -> None:
    rows = [list(table.columns), *table.astype(object).to_numpy().tolist()]
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if pd.api.types.is_float(cell):
                sheet.write(row, column, None if pd.isna(cell) else float(_csv_cell(cell)))
            elif not isinstance(cell, str):
                sheet.write(row, column, None if pd.isna(cell) else cell)
            elif len(cell) <= _SHEET_CELL:
                sheet.write_string(row, column, cell)
            else:
                raise InputError(
                    f"Row {row + 1} has a text of over {_SHEET_CELL:,} characters, which a sheet "
                    "would cut. Write CSV or Parquet."
                )


# By the file's ending.
WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    "csv": to_csv,
    "xlsx": to_xlsx,
    "parquet": lambda table: table.to_parquet(index=False),
}


def to_latex(table: pd.DataFrame, caveat: str = "") -> str:
    """`booktabs` tables that fit the page, under a comment that says how to compile them.

    Long text wraps, a wide table shrinks to the line, and a long one is cut into page-high parts.
    A `caveat` is printed under each part. A heading that is a tuple is stacked.
    """
    sides = ["r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes]
    columns = [_cells(table.iloc[:, i]) for i in range(table.shape[1])]
    names = [_heading(name) for name in table.columns]
    parts: list[list[str]] = [[]]
    filled = 0
    for cells in zip(*columns, strict=True):
        wrapped = [textwrap.wrap(cell, _CELL_WIDTH) for cell in cells]
        height = max(1, *map(len, wrapped))
        if filled and filled + height > _PAGE_LINES:
            parts.append([])
            filled = 0
        parts[-1].append(_row(wrapped, sides, "t"))
        filled += height
    start = [_SHRINK, rf"\begin{{tabular}}{{{''.join(sides)}}}", r"\toprule"]
    start += [_row(names, sides, "b"), r"\midrule"]
    note = rf"\multicolumn{{{len(sides)}}}{{l}}{{\footnotesize {latex_text(caveat)}}} \\"
    end = [r"\bottomrule", *([note] if caveat else []), r"\end{tabular}}", ""]
    body = NEXT_PART.join("\n".join([*start, *rows, *end]) for rows in parts)
    return _PACKAGES + (_XELATEX if needs_xelatex(body) else "") + body


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it is typed."""
    return text.translate(_LATEX)


def needs_xelatex(latex: str) -> bool:
    """Whether it has letters that pdfLaTeX lacks, outside its comments."""
    return any(_BEYOND_PDFLATEX.search(line) for line in latex.split("\n") if line[:1] != "%")


def _heading(name: Any) -> list[str]:
    if isinstance(name, tuple):
        return list(name)
    return textwrap.wrap(str(name), _HEADER_WIDTH, break_long_words=False)


def _row(cells: list[list[str]], sides: list[str], anchor: str) -> str:
    """Each cell is a list of lines, which hang from the top (`t`) or stand on the bottom (`b`)."""

    def stacked(lines: list[str], side: str) -> str:
        text = r" \\ ".join(map(latex_text, lines))
        opening = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}"
        return rf"{opening}{text}\end{{tabular}}" if len(lines) > 1 else text

    return " & ".join(map(stacked, cells, sides)) + r" \\"


def decimals(column: pd.Series) -> int:
    """The fewest decimals that show a column of numbers exactly, or else 3."""
    known = column.dropna()
    return next((d for d in range(8) if (known.round(d) - known).abs().le(1e-12).all()), 3)


def _cells(column: pd.Series) -> list[str]:
    form = f"{{:.{decimals(column)}f}}" if pd.api.types.is_float_dtype(column) else "{}"
    return ["" if pd.isna(cell) is True else form.format(cell) for cell in column]
