"""Hatch build hook: a wheel carries the browser app's bundle and the templates inside the `circus` package."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        if shutil.which("npm") is None:
            raise SystemExit("Building Circus from source needs Node.js 20.19 or later, with npm on PATH.")
        static = Path(self.root, "static")
        installed = static / "node_modules/.package-lock.json"
        # After a pull, the packages that are there may be an earlier release's.
        if not installed.exists() or installed.stat().st_mtime < (static / "package-lock.json").stat().st_mtime:
            subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=static, check=True)
        # Built beside the checkout's own bundle, which a running server may be serving.
        subprocess.run(["npm", "run", "build", "--", "--outDir", "node_modules/.wheel"], cwd=static, check=True)
        build_data["force_include"] |= {
            "static/node_modules/.wheel": "circus/assets/static/dist",
            "templates": "circus/assets/templates",
        }
