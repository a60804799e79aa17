"""Builds and inspects stand-in installers, with the command line of `tiger-setup`."""

import argparse
import json
import sys
from pathlib import Path

from standin_build import installer, winget
from standin_build.defects import DEFECTS
from standin_build.manifest import BuildError


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(description=__doc__)
    commands = root.add_subparsers(dest="command", required=True)

    build = commands.add_parser("build", help="build an installer from a manifest")
    build.add_argument("manifest", type=Path)
    build.add_argument("--version", required=True)
    build.add_argument("--output", type=Path, required=True)
    build.add_argument("--defect", action="append", default=[], choices=DEFECTS, metavar="NAME")

    inspect = commands.add_parser("inspect", help="describe and verify an installer")
    inspect.add_argument("installer", type=Path)
    inspect.add_argument("--json", action="store_true")
    inspect.add_argument("--output-zip", type=Path)

    commands.add_parser("defects", help="list the defects that `build` can plant")

    steps = commands.add_parser("winget", help="write WinGet manifests").add_subparsers(
        dest="step", required=True
    )
    prepare = steps.add_parser("prepare")
    prepare.add_argument("manifest", type=Path, nargs="?", help="ignored: the installer has it")
    prepare.add_argument("--installer", type=Path, required=True)
    prepare.add_argument("--output", type=Path, required=True)
    finalize = steps.add_parser("finalize")
    finalize.add_argument("manifests", type=Path)
    finalize.add_argument("--url", required=True)
    finalize.add_argument("--installer", type=Path, required=True)
    return root


def inspect(path: Path, as_json: bool, output_zip: Path | None) -> int:
    document = installer.inspect(path)
    status = document["verification"]["status"]
    if output_zip:
        if status != "ok":
            raise BuildError(f"export_refused: {path} fails verification")
        installer.export(path, output_zip)
    package = document["package"]
    summary = f"{package['name']} {package['version']} (TigerSetup stand-in): {status}"
    print(json.dumps(document, indent=2) if as_json else summary)
    return 0 if status == "ok" else 1


def main() -> int:
    arguments = parser().parse_args()
    try:
        if arguments.command == "inspect":
            return inspect(arguments.installer, arguments.json, arguments.output_zip)
        if arguments.command == "build":
            installer.build(
                arguments.manifest, arguments.version, arguments.output, arguments.defect
            )
        elif arguments.command == "defects":
            for name, effect in DEFECTS.items():
                print(f"{name:26}{effect}")
        elif arguments.step == "prepare":
            winget.prepare(arguments.installer, arguments.output)
        else:
            winget.finalize(arguments.manifests, arguments.url, arguments.installer)
    except (BuildError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
