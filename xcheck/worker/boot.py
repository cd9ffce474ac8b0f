"""Started by path in a framework's interpreter. It loads this package, and nothing that lies around it."""

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    spec = importlib.util.spec_from_file_location("xcheck_worker", folder / "__init__.py")
    assert spec is not None
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    getattr(importlib.import_module(f"{spec.name}.server"), sys.argv[2])(int(sys.argv[1]))
