# shellcheck shell=bash
# Shared by the scripts. Source it: it moves to the repository's root and installs nothing outside target/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
ROOT=$PWD
TARGET=${CARGO_TARGET_DIR:-$ROOT/target}
BIN=$TARGET/debug
export ROOT TARGET BIN

# Programs that follow this commit's manual must keep working.
export RELEASED=bfb505c0e183fe5c2388826122ac23565ad3fa00

# Cached lists, tokens and backups stay out of the user's own folders.
export STANDARD_TOOL_HOME=$TARGET/home

export DO_NOT_TRACK=1 MASTRA_TELEMETRY_DISABLED=1 MASTRA_OFFLINE=true GENKIT_ENV=prod OTEL_SDK_DISABLED=true
export LANGSMITH_TRACING=false LANGCHAIN_TRACING_V2=false
# Python compiles only the modules that are imported, and keeps them here.
export PYTHONPYCACHEPREFIX=$TARGET/pycache

# Ends the suite for want of a program: a named skip for a user, a failure when CI is set.
missing() {
    if [ -n "${CI:-}" ]; then
        echo "FAILED: $(basename "$0") needs $1" >&2
        exit 1
    fi
    echo "SKIPPED: $(basename "$0") needs $1" >&2
    exit 0
}

need() {
    command -v "$1" >/dev/null || missing "$1"
}

need_history() {
    git merge-base --is-ancestor "$RELEASED" HEAD 2>/dev/null || missing "a git clone with the history since $RELEASED"
}

node_is_recent() {
    node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 22 || (a === 22 && b >= 19) ? 0 : 1)' 2>/dev/null
}

# Puts Node 22.19 or later on PATH, from conda-forge where the system's is older.
need_node() {
    node_is_recent && return
    if [ ! -x "$TARGET/node/bin/node" ]; then
        command -v micromamba >/dev/null || missing "Node 22.19 or later, or micromamba to install it"
        micromamba create --quiet --yes --prefix "$TARGET/node" --channel conda-forge nodejs=22 >&2
    fi
    export PATH=$TARGET/node/bin:$PATH
}

# Sets LLAMA_SERVER to llama.cpp's server, from conda-forge. The rules of `llama-cpp` were tried on this build.
need_llama() {
    export LLAMA_SERVER=$TARGET/llama/bin/llama-server
    if [ ! -x "$LLAMA_SERVER" ]; then
        command -v micromamba >/dev/null || missing "micromamba, to install llama.cpp"
        micromamba create --quiet --yes --prefix "$TARGET/llama" --channel conda-forge 'llama.cpp=9222=cpu*' >&2
    fi
}

# Lets cargo build for WASM_TARGET. Where rustup has not installed it, RUSTC becomes conda-forge's, which has it.
need_wasm_target() {
    export WASM_TARGET=wasm32-unknown-unknown
    [ ! -d "$(rustc --print target-libdir --target "$WASM_TARGET")" ] || return 0
    if [ ! -x "$TARGET/wasm-rust/bin/rustc" ]; then
        command -v micromamba >/dev/null || missing "Rust's target $WASM_TARGET, or micromamba to install it"
        micromamba create --quiet --yes --prefix "$TARGET/wasm-rust" --channel conda-forge \
            rust=1.96.0 "rust-std-$WASM_TARGET=1.96.0" >&2
    fi
    export RUSTC=$TARGET/wasm-rust/bin/rustc
}

# wasm_bindgen MODULE DIR: writes DIR/glue.js and DIR/glue_bg.wasm.
wasm_bindgen() {
    cargo run --quiet --locked --manifest-path crates/standard-tool-wasm/bindgen/Cargo.toml \
        --target-dir "$TARGET/wasm" -- "$@"
}

# Puts actionlint on PATH, from conda-forge where the system has none.
need_actionlint() {
    command -v actionlint >/dev/null && return
    if [ ! -x "$TARGET/actionlint/bin/actionlint" ]; then
        command -v micromamba >/dev/null || missing "actionlint, or micromamba to install it"
        micromamba create --quiet --yes --prefix "$TARGET/actionlint" --channel conda-forge actionlint=1.7.12 >&2
    fi
    export PATH=$PATH:$TARGET/actionlint/bin
}

# npm_install DIR: installs DIR's lock file, unless that is already done.
npm_install() {
    need_node
    if ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed"; then
        (cd "$1" && npm ci --no-audit --no-fund --loglevel=error && cp package-lock.json node_modules/.installed) >&2
    fi
}

# need_python NAME REQUIREMENTS: sets PYTHON to the interpreter of target/venv/NAME, with REQUIREMENTS installed.
need_python() {
    local venv=$TARGET/venv/$1
    python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
        missing "Python 3.11 or later, with venv"
    if ! cmp -s "$2" "$venv/.installed"; then
        python3 -m venv "$venv"
        "$venv/bin/pip" install --quiet --no-compile --requirement "$2" >&2
        cp "$2" "$venv/.installed"
    fi
    export PYTHON=$venv/bin/python
}

# Sets PYTHON to an interpreter that has vLLM's grammar engines. xgrammar asks for torch, which compiling doesn't need.
need_grammars() {
    need_python grammars .ci/grammars.txt
    "$PYTHON" -m pip install --quiet --no-deps xgrammar==0.2.9 >&2
}

# Sets PYTHON to an interpreter that has the frameworks, and links the debug build into python/standard_tool.
need_python_package() {
    need_python python python/requirements.txt
    local library=$BIN/libstandard_tool_python.so
    [ "$(uname)" != Darwin ] || library=${library%.so}.dylib
    ln -sf "$library" python/standard_tool/_native.so
}

# Builds examples/orders-node. With the flags of scripts/test's own build, cargo has nothing left to compile.
build_addon() {
    npm --prefix examples/orders-node run --silent build -- --quiet --locked --workspace --all-features --all-targets
}
