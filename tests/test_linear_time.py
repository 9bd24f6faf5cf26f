"""No page may stall a cycle: whatever reads page text takes time in proportion to its length.

A pattern is slow on texts that nearly match it, with one part repeated. So each pattern is asked for texts that it
matches, and a random part of each is repeated. The slowest of those are then read at full length, under a cap.
"""

import ast
import inspect
import pkgutil
import random
import re
import signal
import time
from collections import defaultdict, deque
from importlib import import_module
from re import _parser

import pytest

from pages.edits.find import find_edits
from pages.values import find_values
from tests.support.pages import page

PURE_PACKAGES = ("pages", "constraints", "segmentation", "discovery")
TRIAL_LENGTH, FULL_LENGTH = 1000, 100_000  # characters
MANY_VALUES = 15_000  # characters; such a text can hold thousands of values, each of which costs Python's time
CAP = 5  # seconds of CPU; at full length, a linear pattern takes hundredths, and a quadratic one a minute
CHARACTERS = "10a Z.,-:/\n_(<&é月\0"
ANCHORED = {"match", "fullmatch"}


def within_cap(read, *texts):
    """Whether reading ends in time. The clock is this process's CPU time, so a busy machine does not matter."""

    def interrupt(*_):
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, CAP)
    try:
        read(*texts)
    except TimeoutError:
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    return True


def slow_texts(read, shapes, full_length=FULL_LENGTH):
    """The shapes that `read` cannot finish at full length. A shape is a start, a part to repeat and an end."""
    seconds = {}

    def written(shape, length):
        start, part, end = shape
        return start + part * (length // len(part)) + end

    for shape in shapes:
        began = time.process_time()
        if not within_cap(read, written(shape, TRIAL_LENGTH)):
            return [shape]
        seconds[shape] = time.process_time() - began
    slowest = sorted(seconds, key=seconds.get)[-3:]
    return next(([shape] for shape in slowest[::-1] if not within_cap(read, written(shape, full_length))), [])


def example(nodes, chance):
    """A text that is close to matching a parsed pattern."""
    text = ""
    for kind, value in nodes:
        match kind.name:
            case "LITERAL":
                text += chr(value)
            case "RANGE":
                text += chr(chance.choice(value))
            case "CATEGORY":
                text += chance.choice({"CATEGORY_DIGIT": "10", "CATEGORY_SPACE": " "}.get(value.name, CHARACTERS))
            case "IN" if value[0][0].name != "NEGATE":
                text += example([chance.choice(value)], chance)
            case "IN" | "ANY" | "NOT_LITERAL":
                text += chance.choice(CHARACTERS)
            case "BRANCH":
                text += example(chance.choice(value[1]), chance)
            case "SUBPATTERN":
                text += example(value[-1], chance)
            case "ATOMIC_GROUP":
                text += example(value, chance)
            case "ASSERT" | "ASSERT_NOT" if chance.random() < 0.3:
                text += example(value[1], chance)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, part = value
                text += "".join(example(part, chance) for _ in range(chance.randint(least, min(most, least + 2))))
    return text


def shapes_for(pattern, count):
    chance, nodes = random.Random(0), _parser.parse(pattern.pattern, pattern.flags)
    for _ in range(count):
        text = example(nodes, chance) or chance.choice(CHARACTERS)
        at = chance.choice([0, chance.randrange(len(text)), chance.randrange(len(text))])
        part = text[at : at + chance.choice([1, 1, 2, 3, chance.randint(1, len(text))])]
        yield text[:at], part, chance.choice(CHARACTERS) + chance.choice(["", "a!"])


def compiled_in(value):
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from compiled_in(each)


def global_at(node, module):
    """The object that a name such as `vocabulary.PRICE` stands for in a module, or None."""
    if isinstance(node, ast.Attribute):
        return getattr(global_at(node.value, module), node.attr, None)
    return vars(module).get(node.id) if isinstance(node, ast.Name) else None


def find_patterns():
    """Yields the name of each pattern of the pure packages, the pattern, and the methods by which it is used."""
    folders = {name: import_module(name).__path__ for name in PURE_PACKAGES}
    names = [found.name for name, path in folders.items() for found in pkgutil.walk_packages(path, f"{name}.")]
    trees = {module: list(ast.walk(ast.parse(inspect.getsource(module)))) for module in map(import_module, names)}
    uses = defaultdict(set)  # by the identity of a global, the attributes of it that any module reads
    for module, nodes in trees.items():
        for node in nodes:
            if isinstance(node, ast.Attribute):
                uses[id(global_at(node.value, module))].add(node.attr)
    for module, nodes in trees.items():
        assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        for name in assigned & vars(module).keys():
            for at, pattern in enumerate(compiled_in(vars(module)[name])):
                methods = uses[id(pattern)] - {"pattern", "groups"}
                yield f"{module.__name__}.{name}" + (f"[{at}]" if at else ""), pattern, methods
        for call in (node for node in nodes if isinstance(node, ast.Call) and node.args):
            owner, _, method = ast.unparse(call.func).partition(".")
            written = call.args[0]
            if owner == "re" and method not in ("compile", "escape") and isinstance(written, ast.Constant):
                yield f"{module.__name__} {written.value!r}", re.compile(written.value), {method}


def reader(pattern, methods):
    """Reads a text as the code does. Unless the pattern is only matched in place, it is tried at every position."""

    def read(text):
        text = text.encode() if isinstance(pattern.pattern, bytes) else text
        for method in methods & ANCHORED:
            getattr(pattern, method)(text)
        if not methods or methods - ANCHORED:
            deque(pattern.finditer(text), 0)

    return read


PATTERNS = {name: (pattern, methods) for name, pattern, methods in find_patterns()}


@pytest.mark.parametrize("name", sorted(PATTERNS))
def test_a_pattern_takes_linear_time(name):
    pattern, methods = PATTERNS[name]
    assert not slow_texts(reader(pattern, methods), shapes_for(pattern, 100 + len(pattern.pattern) // 2))


def test_the_search_for_slow_texts_finds_a_quadratic_pattern(monkeypatch):
    monkeypatch.setitem(globals(), "CAP", 0.5)
    pattern = re.compile(r"views: \d|\d[\d,]* views")
    assert slow_texts(reader(pattern, {"search"}), shapes_for(pattern, 100))
    assert {"pages.force._WITH_VALUE", "pages.values.dates._NAMED[3]"} <= PATTERNS.keys()


def shapes_of_values(count):
    patterns = [pattern for name, (pattern, _) in sorted(PATTERNS.items()) if name.startswith("pages.v")]
    shapes = [shape for pattern in patterns for shape in shapes_for(pattern, 10)]
    return [("", "7", ""), *random.Random(0).sample(shapes, count)]


def test_finding_values_takes_linear_time():
    assert not slow_texts(lambda text: find_values(text, "en"), shapes_of_values(300), MANY_VALUES)


@pytest.mark.parametrize("shape", [("", "7", ""), ("", "1,", "1"), ("", "1.", "1"), ("1", "a7", ""), ("", "7万", "")])
def test_an_edit_to_one_huge_value_is_found_in_linear_time(shape):
    assert not slow_texts(edit_in, [shape])


def test_finding_an_edit_takes_linear_time():
    assert not slow_texts(edit_in, shapes_of_values(100), MANY_VALUES)


def edit_in(text):
    return find_edits(page(f"<p>The fee is 1{text}1 a year"), page(f"<p>The fee is 2{text}2 a year"))
