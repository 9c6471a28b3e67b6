"""Dataclasses for what is made by the million, or defined by the dozen at start-up."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


def _repr(self: Any) -> str:
    shown = ", ".join(f"{own.name}={getattr(self, own.name)!r}" for own in fields(self) if own.repr)
    return f"{type(self).__name__}({shown})"


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(plain: type[T]) -> type[T]:
    """Like `@dataclass(frozen=True, slots=True)`, but a third of the cost to define and to instantiate.

    Only `__init__` is compiled, and it is the type checker that refuses assignments.
    """
    plain.__doc__ = plain.__doc__ or plain.__name__  # or one is made from the signature, slowly
    cls: Any = dataclass(plain, slots=True, eq=False, repr=False)
    key = attrgetter(*[own.name for own in fields(cls) if own.compare] or ["__class__"])
    methods = {
        "__eq__": lambda self, other: key(self) == key(other) if type(other) is type(self) else NotImplemented,
        "__hash__": lambda self: hash(key(self)),
        "__repr__": _repr,
    }
    for name, method in methods.items():
        if name not in vars(cls):
            setattr(cls, name, method)
    return cls  # type: ignore[no-any-return]
