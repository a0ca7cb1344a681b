"""Groups of options, declared once and handed to a command as one value.

A command's parameter is an option or an argument if it is `Annotated` with one, as in Typer. Any other parameter is a
group: a class, whose constructor's parameters are read in the same way. A group that asks for another shares the
command's, which may be of a subclass.

>>> from dataclasses import dataclass
>>> from typer import Option
>>> @dataclass
... class Size:
...     width: Annotated[int, Option()] = 2
...     height: Annotated[int, Option()] = 3
>>> def area(size: Size, unit: Annotated[str, Option()] = "m²") -> None:
...     print(size.width * size.height, unit)
>>> list(signature(flattened(area)).parameters)
['width', 'height', 'unit']
>>> flattened(area)(width=4, height=5, unit="cm²")
20 cm²
"""

from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, NewType, get_origin

InputPaths = NewType("InputPaths", list[Path])
"""A parameter of this type is given every path on the command line, but for that of the parameter named `output`."""


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """Return the function that Typer calls, with a parameter for each option of the command and of its groups."""
    groups = _groups(command)
    shared = {group: next(last for last in groups if _is_most_specific(last, group, groups)) for group in groups}
    options = _options(command, shared, set())

    def call(**values: Any) -> None:
        given = [value if isinstance(value, list) else [value] for name, value in values.items() if name != "output"]
        paths = [path for value in given for path in value if isinstance(path, Path)]

        @cache
        def make(function: Callable[..., Any]) -> Any:
            return function(**{parameter.name: value_of(parameter) for parameter in _parameters(function)})

        def value_of(parameter: Parameter) -> Any:
            if parameter.annotation is InputPaths:
                return paths
            return make(shared[parameter.annotation]) if _is_group(parameter) else values[parameter.name]

        make(command)

    # A signature refuses two parameters of one name, so no option is ever taken for another.
    call.__signature__ = Signature(options)  # type: ignore[attr-defined]
    call.__annotations__ = {option.name: option.annotation for option in options}
    return call


@cache
def _parameters(function: Callable[..., Any]) -> list[Parameter]:
    return list(signature(function, eval_str=True).parameters.values())


def _is_group(parameter: Parameter) -> bool:
    return get_origin(parameter.annotation) is not Annotated and parameter.annotation is not InputPaths


def _groups(function: Callable[..., Any]) -> list[type]:
    direct = [parameter.annotation for parameter in _parameters(function) if _is_group(parameter)]
    return direct + [inner for group in direct for inner in _groups(group)]


def _is_most_specific(candidate: type, wanted: type, groups: list[type]) -> bool:
    return issubclass(candidate, wanted) and not any(candidate in other.__mro__[1:] for other in groups)


def _options(function: Callable[..., Any], shared: dict[type, type], seen: set[type]) -> list[Parameter]:
    options = []
    for parameter in _parameters(function):
        if get_origin(parameter.annotation) is Annotated:
            options.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))
        elif _is_group(parameter) and shared[parameter.annotation] not in seen:
            seen.add(shared[parameter.annotation])
            options += _options(shared[parameter.annotation], shared, seen)
    return options
