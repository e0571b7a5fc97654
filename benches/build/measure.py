"""What a user's own small program costs to build, in seconds of processor time."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def ours(name: str) -> str:
    return f'{name} = {{ path = "{ROOT / "crates" / name}" }}'


RMCP = ['rmcp = "3.16"', 'serde = { version = "1", features = ["derive"] }']
RMCP_SERVER = [
    'rmcp = { version = "3.16", features = ["transport-io"] }',
    RMCP[1],
    'tokio = { version = "1", features = ["macros", "rt-multi-thread"] }',
]


def create(folder: Path, source: str, dependencies: list[str]) -> Path:
    crate = folder / source
    (crate / "src").mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / f"{source}.rs", crate / "src/main.rs")
    # So that the versions are those that the workspace is tested with.
    shutil.copy(ROOT / "Cargo.lock", crate)
    lines = ["[workspace]", "[package]", f'name = "{source}"', 'edition = "2024"', "[dependencies]", *dependencies]
    (crate / "Cargo.toml").write_text("\n".join(lines))
    subprocess.run(["cargo", "fetch", "--quiet"], cwd=crate, check=True)
    return crate


def build(crate: Path, target: Path, *flags: str) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    environment = {**os.environ, "CARGO_TARGET_DIR": str(target)}
    subprocess.run(["cargo", "build", "--quiet", *flags], cwd=crate, env=environment, check=True)
    return spent() - before


def first_build(crate: Path) -> float:
    shutil.rmtree(crate / "target", ignore_errors=True)
    return build(crate, crate / "target")


def rebuild(crate: Path) -> float:
    target = crate.parent / "target"
    build(crate, target, "--release")
    main = crate / "src/main.rs"
    main.write_text(main.read_text().replace("a + b", "b + a"))
    return build(crate, target, "--release")


def row(label: str, own: float, peer: float) -> None:
    print(f"| {label} | {own:.1f} | {peer:.1f} | {own / peer:.2f} |", flush=True)


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    print("| Build | `standard-tool`, CPU s | rmcp, CPU s | Ratio |\n|---|--:|--:|--:|")
    row(
        "One tool: the first build, debug",
        first_build(create(folder, "tool", [ours("standard-tool")])),
        first_build(create(folder, "rmcp_tool", RMCP)),
    )
    row(
        "A server: after an edit, release",
        rebuild(create(folder, "commands", [ours("standard-tool"), ours("standard-tool-commands")])),
        rebuild(create(folder, "rmcp_server", RMCP_SERVER)),
    )


main()
