"""Where the SQL and the dbt project are: beside the package in a clone, inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE if (_PACKAGE / "dbt_project").is_dir() else _PACKAGE.parent

DBT_PROJECT = _ROOT / "dbt_project"
SQL = _ROOT / "sql"


def dbt_files() -> list[Path]:
    inner = (file for name in ("macros", "models") for file in (DBT_PROJECT / name).rglob("*.*"))
    return sorted([*DBT_PROJECT.glob("[!.]*.yml"), *inner])


def read_sql(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return (SQL / f"{name}.sql").read_text(encoding="utf-8")
