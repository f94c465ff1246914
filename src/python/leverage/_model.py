"""A fitted model in the JVM, which pickles as the bytes of its saved file."""

import os
import tempfile
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jpype

from . import _jvm
from ._calls import call
from ._jvm import Java


def java_path(path: str | os.PathLike[str]) -> Java:
    # The JVM does not follow os.chdir.
    return jpype.JClass("java.io.File")(str(Path(path).absolute())).toPath()


def save(
    model: Java, path: str | os.PathLike[str], columns: Sequence[str], attributes: Mapping[str, str]
) -> None:
    model.save(
        java_path(path),
        jpype.JClass("java.util.ArrayList")(list(columns)),
        jpype.JClass("java.util.TreeMap")(dict(attributes)),
    )


def load(engine: Java, path: str | os.PathLike[str]) -> Java:
    return engine.load(java_path(path), _jvm.api("Model"))


class Model:
    """One that was unpickled needs no JVM until it is first used."""

    def __init__(self, model: Java) -> None:
        self._lock = threading.Lock()
        self._saved: bytes | None = None
        self._own(model)

    def get(self, engine: Callable[[], Java]) -> Java:
        """The library's model. If that has yet to be loaded, it goes to this engine."""
        with self._lock:
            if self._saved is not None:
                with tempfile.TemporaryDirectory() as folder:
                    file = Path(folder, "model.zip")
                    file.write_bytes(self._saved)
                    self._own(load(engine(), file))
                self._saved = None
            return self._model

    def _own(self, model: Java) -> None:
        # Java's collector feels no shortage outside its heap, and would free the matrices late.
        self._model = model
        weakref.finalize(self, _close, model).atexit = False  # type: ignore[misc]

    def __getstate__(self) -> dict[str, Any]:
        saved = self._saved
        if saved is None:
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, "model.zip")
                call(lambda: save(self._model, file, [], {}))
                saved = file.read_bytes()
        return {"saved": saved}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._lock = threading.Lock()
        self._saved = state["saved"]


def _close(model: Java) -> None:
    if _jvm.is_running():
        model.close()
