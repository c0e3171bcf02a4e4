"""Makes Python import a project from Coldstart's copy, however the project was installed."""
import importlib.machinery
import importlib.util
import os
import sys

CHECKOUTS = list(filter(None, os.environ.get("COLDSTART_CHECKOUT", "").split(os.pathsep)))
COPY = os.environ.get("COLDSTART_COPY")


def inside(folder, path):
    return (path + os.sep).startswith(folder + os.sep)


def moved(path):
    """Returns the copy's path for one in the checkout. Python's own environment stays where it is."""
    real, prefix = os.path.realpath(path), os.path.realpath(sys.prefix)
    for checkout in CHECKOUTS:
        if inside(checkout, real) and not (inside(checkout, prefix) and inside(prefix, real)):
            return COPY + real[len(checkout):]
    return path


def source_of(name, installed):
    """Returns the checkout's file of which a top-level module is a copy, as after `pip install .`."""
    tail = os.path.join(name, "__init__.py") if installed.endswith("__init__.py") else name + ".py"
    for source in (os.path.join(checkout, folder, tail) for checkout in CHECKOUTS for folder in ("", "src")):
        if os.path.isfile(source) and os.path.isfile(installed):
            with open(source, "rb") as one, open(installed, "rb") as other:
                if one.read() == other.read():
                    return source
    return installed


class CopyFinder:
    """Asks the other finders, such as an editable install's, and corrects their answer."""

    def find_spec(self, name, path=None, target=None):
        if path is not None:  # a submodule is found through its package
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1:]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or not spec.has_location or inside(COPY, spec.origin):
            return spec
        origin = moved(source_of(name, spec.origin))
        if origin == spec.origin:
            return spec
        if not os.path.exists(origin):
            raise ModuleNotFoundError("No module named %r" % name, name=name)
        return importlib.util.spec_from_file_location(name, origin)


def run_hidden_sitecustomize():
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


# Every hook of this kind leaves the path, so that two of them cannot call each other.
sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
if CHECKOUTS and COPY:
    sys.path[:] = [moved(path) for path in sys.path]
    sys.meta_path.insert(0, CopyFinder())
run_hidden_sitecustomize()
