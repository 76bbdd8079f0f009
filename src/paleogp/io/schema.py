"""A job declares the columns that it reads; `match` finds them among a table's headers."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from paleogp.errors import InputError
from paleogp.io.headers import RELATIVE, Header, key, words


@dataclass(frozen=True)
class Column:
    """One column that a job reads."""

    name: str
    spellings: tuple[str, ...] = ()
    """Other headers, best first. Case, separators, units and anything in brackets never matter."""
    required: bool = False
    text: bool = False
    error_of: str | None = None
    """The column whose standard deviation this is. Its headers then follow from that column's."""
    first: bool = False
    """Of several headers that fit equally well take the first. Otherwise the reader asks."""
    beside_error: bool = False
    """If no header fits, take the one unknown column that has an uncertainty, such as `d7Li` before `2s`."""
    unit: str | None = None
    """The unit that the job works in. Another that the header states is converted, or else refused."""

    @cached_property
    def keys(self) -> list[str]:
        """The name and the spellings, as headers are compared."""
        return [key(spelling) for spelling in (self.name, *self.spellings)]


@dataclass
class Match:
    """Where a schema's columns are in one table."""

    positions: dict[str, int] = field(default_factory=dict)
    sigmas: dict[str, float] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    """Columns that are there but ambiguous, with the message to raise if the job uses them."""
    notes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


Family = Callable[[Sequence[Header], Match], None]
"""Adds to a match the columns that can only be told apart together. It leaves those already there."""


@dataclass(frozen=True)
class Schema:
    """The columns of one kind of table."""

    columns: tuple[Column, ...]
    families: tuple[Family, ...] = ()
    one_of: tuple[tuple[str, ...], ...] = ()
    """Groups of names. The table must hold at least one of each group."""
    headless: tuple[str, ...] = ()
    """The order of the columns in a table of bare numbers with no header."""
    legend: tuple[str, ...] = ()
    """Numbers that, all in one row under the header, label the columns and are no sample."""

    def __getitem__(self, name: str) -> Column:
        return next((column for column in self.columns if column.name == name), Column(name))


AGE = Column("age", ("age model", "calendar age", "sample age", "age calibrated", "time"), first=True)
EXCLUDE = Column("exclude", ("excluded",), text=True)


def locate(headers: Sequence[Header], wanted: str) -> int | None:
    """The position of the header that a user named: exactly, or else apart from case, punctuation and units."""
    readings: tuple[Callable[[Header], bool], ...] = (
        lambda header: header.text.strip() == wanted.strip(),
        lambda header: header.text.strip().lower() == wanted.strip().lower(),
        lambda header: bool(key(wanted)) and header.keys[0] == key(wanted),
        lambda header: bool(key(wanted)) and key(wanted) in header.keys and not header.is_uncertainty,
    )
    for fits in readings:
        if found := [position for position, header in enumerate(headers) if fits(header)]:
            return found[0]
    return None


def _two_sigma_name(name: str) -> str:
    return name.removesuffix("sd") + "2sd"


def _take_named(schema: Schema, headers: Sequence[Header], named: Mapping[str, str], found: Match) -> set[str]:
    """Apply `--column`, and return the names that it settles."""
    known = {key(column.name): (column, None) for column in schema.columns}
    twice = {key(_two_sigma_name(column.name)): (column, 2.0) for column in schema.columns if column.error_of}
    settled = set()
    for name, wanted in named.items():
        column, sigmas = (known | twice).get(key(name), (None, None))
        if column is None:
            names = ", ".join(column.name for column in schema.columns)
            raise InputError(f"--column: this job has no column {name!r}; it has {names}")
        settled.add(column.name)
        position = locate(headers, wanted) if wanted else None
        if position is not None:
            found.positions[column.name] = position
            if column.error_of:
                found.sigmas[column.name] = sigmas or headers[position].sigmas or 1.0
        elif wanted:
            found.missing.append(repr(wanted))
    return settled


def _choose(column: Column, ranks: Mapping[int, tuple[int, ...]], headers: Sequence[Header], found: Match) -> None:
    if not ranks:
        return
    best = [position for position, rank in ranks.items() if rank == min(ranks.values())]
    found.positions[column.name] = best[0]
    listed = " and ".join(repr(headers[position].text) for position in best[:4])
    advice = f"--column {column.name}=HEADER"
    if len(best) > 1 and column.first:
        found.notes.append(f"{listed} could each be {column.name}: took the first. Choose another with {advice}.")
    elif len(best) > 1:
        found.doubts[column.name] = f"{listed} could each be {column.name}; choose one with {advice}"


def _rank(column: Column, header: Header) -> tuple[int, ...] | None:
    fits = [(column.keys.index(name), level // 2) for level, name in enumerate(header.keys) if name in column.keys]
    return min(fits, default=None)


def _take_value(column: Column, schema: Schema, headers: Sequence[Header], found: Match) -> None:
    ranks = {}
    for at, header in enumerate(headers):
        rank = _rank(column, header)
        if not rank or at in found.positions.values() or (header.is_uncertainty and header.keys[0] != column.keys[0]):
            continue
        # Brackets are dropped only if they do not make the header another column's, as in `d11B (borate)`.
        if not (rank[1] and any(header.keys[1] in other.keys for other in schema.columns if other != column)):
            ranks[at] = rank
    _choose(column, ranks, headers, found)


def _owner(headers: Sequence[Header], position: int, schema: Schema, found: Match) -> int | None:
    """The position of the column whose uncertainty the header at `position` is."""
    header = headers[position]
    values = [index for index, other in enumerate(headers) if other.text and not other.is_uncertainty]
    if not header.keys[3]:
        return max((index for index in values if index < position), default=None)
    for level in (1, 3):
        if same := [index for index in values if headers[index].keys[level] == header.keys[level]]:
            return next((index for index in same if index in found.positions.values()), same[0])
    stem = Header(header.keys[3])
    return next((index for name, index in found.positions.items() if _rank(schema[name], stem)), None)


def _take_beside_error(column: Column, schema: Schema, headers: Sequence[Header], found: Match) -> None:
    owners = {_owner(headers, at, schema, found) for at, header in enumerate(headers) if header.is_uncertainty}
    unknown = [at for at in owners - set(found.positions.values()) if at is not None]
    describing = {"depth", "sample", "sampleid", "id", "site", "n", "latitude", "longitude", "notes", "reference"}
    _choose(column, {at: (0,) for at in sorted(unknown) if headers[at].keys[3] not in describing}, headers, found)


def _original(header: Header) -> str:
    """A header without the number that marks a repeat, here or in pandas."""
    return re.sub(r" \(\d+\)$|(?<=\D)\.\d+$", "", header.text) if header.text[:5].upper() != "GDGT." else header.text


def _mind_repeats(schema: Schema, headers: Sequence[Header], settled: set[str], found: Match) -> None:
    """Ask which of two blocks side by side is meant, and otherwise say which repeated headers were not read."""
    unread = {_original(one): one for at, one in enumerate(headers) if at not in found.positions.values()}
    twins = {
        name: (headers[at].text, twin.text)
        for name, at in found.positions.items()
        if (twin := unread.get(_original(headers[at]))) and twin.text != headers[at].text
        if not schema[name].error_of and not schema[name].text
    }
    if "age" in twins and len(twins) > 1:
        chosen = Header(next((twins[name][0] for name in twins if name in settled), ""))
        block = chosen.text.removeprefix(_original(chosen))
        advice = " ".join(f'--column "{name}={_original(Header(two[0]))}{block}"' for name, two in twins.items())
        doubt = (
            f"{twins['age'][0]!r} and other headers come twice, as in blocks side by side; "
            f"put the blocks one under the other, or choose one with {advice}"
        )
        found.doubts |= dict.fromkeys(twins.keys() - settled, doubt)
    if twins:
        found.notes.append(f"Repeated headers that were not read: {', '.join(repr(two[1]) for two in twins.values())}.")


def _take_error(column: Column, schema: Schema, headers: Sequence[Header], found: Match) -> None:
    literal = [key(name) for name in (column.name, _two_sigma_name(column.name), *column.spellings)]
    errors = [at for at, header in enumerate(headers) if header.is_uncertainty]
    bare = [at for at in errors if not headers[at].keys[3]]
    ranks: dict[int, tuple[int, ...]] = {}
    for at in set(errors) - set(found.positions.values()):
        header = headers[at]
        owned = _owner(headers, at, schema, found) == found.positions.get(column.error_of or "", -1)
        named = bool({header.keys[0], header.keys[2]} & set(literal)) and (at not in bare or len(bare) == 1)
        if owned or named:
            relative = "%" in header.text or bool(RELATIVE.search(words(header.text)))
            ranks[at] = (header.sigmas is None, not named, not owned, relative, header.sigmas != 1)
    _choose(column, dict(sorted(ranks.items())), headers, found)
    if ranks:
        header = headers[found.positions[column.name]]
        # In `σ (2)` the number may be a width, unless it only tells this header from an earlier `σ`.
        numbered = header.text.endswith(("(2)", "(3)")) and all(one.text != _original(header) for one in headers)
        if header.sigmas and not (numbered and header.sigmas == 1):
            found.sigmas[column.name] = header.sigmas
        else:
            found.doubts[column.name] = (
                f"the header {header.text!r} does not say whether it is 1σ or 2σ; say which with --column "
                f'"{column.name}={header.text}" or --column "{_two_sigma_name(column.name)}={header.text}"'
            )


def match(schema: Schema, headers: Sequence[Header], named: Mapping[str, str]) -> Match:
    """Find the schema's columns. `named` is the user's own mapping from names to headers."""
    found = Match()
    settled = _take_named(schema, headers, named, found)
    given = set(found.positions)
    for family in schema.families:
        family(headers, found)
    for name in settled - given:
        found.positions.pop(name, None)
    wanted = [column for column in schema.columns if column.name not in settled | set(found.positions)]
    for column in wanted:
        if not column.error_of:
            _take_value(column, schema, headers, found)
    for column in wanted:
        if column.beside_error and column.name not in found.positions:
            _take_beside_error(column, schema, headers, found)
    # The shortest name, `sd`, goes first, so that a lone bare error column is the value's wherever it stands.
    for column in sorted((column for column in wanted if column.error_of), key=lambda column: len(column.name)):
        _take_error(column, schema, headers, found)
    _mind_repeats(schema, headers, settled, found)
    groups = [(column.name,) for column in schema.columns if column.required] + list(schema.one_of)
    found.missing += [" or ".join(group) for group in groups if not set(group) & set(found.positions)]
    return found
