"""vendor.py APP: lets pip install APP's requirements.txt with no index.

It makes wheels of this Python's own copies of the requirements, and of theirs.
"""

import importlib.metadata
import importlib.util
import re
import sys
import zipfile
from pathlib import Path


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement.strip())[0].lower().replace("-", "_")


def pack(name: str, folder: Path) -> None:
    """Write the wheels of a library whose module has its name, and of what it needs."""
    if name in sys.stdlib_module_names:
        return
    spec = importlib.util.find_spec(name)
    # What is not installed is for another platform, or else pip will say so.
    if not spec or not spec.origin or any(folder.glob(f"{name}-*")):
        return
    library = importlib.metadata.distribution(name)
    needs = [r for r in library.requires or [] if "extra" not in r]
    module = Path(spec.origin)
    if spec.submodule_search_locations:
        module = module.parent
    stem = f"{name}-{library.version}"
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for file in sorted(module.rglob("*")) if module.is_dir() else [module]:
            if file.is_file() and file.suffix != ".pyc":
                wheel.write(file, file.relative_to(module.parent))
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {library.version}\n"
        # Debian pairs some libraries with versions that they do not list.
        for need in needs:
            _, semicolon, marker = need.partition(";")
            metadata += f"Requires-Dist: {name_of(need)}{semicolon}{marker}\n"
        wheel.writestr(f"{stem}.dist-info/METADATA", metadata)
        wheel.writestr(
            f"{stem}.dist-info/WHEEL",
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        )
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    for need in needs:
        pack(name_of(need), folder)


def main(app: Path) -> None:
    wheels, requirements = app / "wheels", app / "requirements.txt"
    wheels.mkdir()
    listed = requirements.read_text()
    for name in filter(None, map(name_of, listed.splitlines())):
        pack(name, wheels)
    requirements.write_text(f"--no-index\n--find-links wheels\n{listed}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
